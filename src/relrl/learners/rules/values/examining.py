"""How a policy does on a problem with chance: exactly if the problem can be explored, and else by episodes."""

import functools
from typing import Any, NamedTuple

import numpy as np

from relrl.learners.rules.laboratory import Examiner, Failure, Laboratory
from relrl.learners.rules.matches import match_rules, picks
from relrl.learners.rules.values.process import NEGLIGIBLE, Process, first_matches
from relrl.policy.policy import Policy
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Problem
from relrl.worlds.space import StateSpace

_VISITS = 200  # to one state before it counts as a loop; an action may well fail some dozens of times
_SEEDS_TO_SHRINK = range(12)
_FEW_EPISODES = 6
_FAILURES_EXAMINED = 3
_EPISODES_TO_DOUBT = 16
_ROOM = 2
_NEAR = 0.05


class Appraisal(NamedTuple):
    """The probability of reaching the goal, the mean cost, and an episode that fails, if one is worth a look."""

    chance: float
    cost: float
    best: float | None
    """The highest probability that any policy has. If it is known, the other figures are exact, for the worst ties."""
    failure: Failure | None

    @property
    def passes(self) -> bool:
        """Whether the policy is near the optimum, or at least never gives up."""
        if self.best is not None:
            return self.chance > 0 and self.chance >= self.best - _NEAR * (self.best < 1 - NEGLIGIBLE) - NEGLIGIBLE
        return self.chance > 0 and (self.failure is None or self.failure.unlucky)


class ChanceExaminer(Examiner):
    """An even seed breaks ties by the first match, and an odd one at random."""

    def __init__(self, policy: Policy, lab: Laboratory) -> None:
        super().__init__(policy, lab)
        self._policy = policy

    def fails(self, problem: Problem) -> bool:
        return isinstance(self.attempt(problem, _SEEDS_TO_SHRINK), Failure)

    def solves(self, problem: Problem) -> bool:
        return self.appraise(problem, 100).passes

    def is_refuted_by(self, space: StateSpace) -> bool:
        """A failure may be bad luck. It shows a fault only if another policy is likelier to succeed."""
        own = self._lab.explore(space.problem, len(space) // self._lab.states + 1, self._dynamics)
        return own is not None and self._exactly(own).failure is not None

    def appraise(self, problem: Problem, episodes: int) -> Appraisal:
        """So many episodes are played only if some end in a dead end."""
        space = self._lab.explore(problem, _ROOM, self._dynamics) if self._lab.fits(problem, _ROOM) else None
        return self._exactly(space) if space else self._by_episodes(problem, episodes)

    def glance(self, problem: Problem) -> Appraisal:
        """By a few episodes. A failure is kept if it is known to be avoidable, or if none of them succeeds."""
        appraisal = self._by_episodes(problem, _EPISODES_TO_DOUBT)
        if not (appraisal.failure and appraisal.failure.unlucky):
            return appraisal
        if self._lab.fits(problem, 1) and (space := self._lab.explore(problem, 1, self._dynamics)):
            return self._exactly(space)
        return appraisal._replace(failure=None) if appraisal.chance else appraisal

    @functools.cached_property
    def _dynamics(self) -> Dynamics:
        domain, policy = self._lab.domain, self._policy
        matches = match_rules(policy.rules, [schema.rule for schema in domain.schemas])
        return Dynamics(domain, (*policy.background, *matches), self._lab.encoder)

    def _exactly(self, space: StateSpace) -> Appraisal:
        if space.is_goal[0] or not space.solvable:
            return Appraisal(float(space.solvable), 0, float(space.solvable), None)
        process, work = Process(space, None, self._lab.budget), space.database.work
        matches = [np.flatnonzero(picked[process.kept]).astype(np.int32) for picked in picks(space, self._policy.rules)]
        self._lab.charge(space.database.work - work + 20_000 * (1 + len(matches)))
        values = process.values(first_matches(matches, process.source, process.size)[0], np.ones(process.size, bool))
        chance, best = 1 - float(values.risk[0]), 1 - float(process.optimum.risk[0])
        failure = Failure(space.problem, 0, 0) if chance < best - NEGLIGIBLE else None
        return Appraisal(round(chance, 7), round(float(values.cost[0]), 3), round(best, 7), failure)

    def _by_episodes(self, problem: Problem, most: int) -> Appraisal:
        costs: list[float] = []
        failure, played = None, 0
        for played, outcome in enumerate(self.outcomes(problem, range(most)), 1):
            if not isinstance(outcome, Failure):
                costs.append(outcome)
            elif played - len(costs) > _FAILURES_EXAMINED or self._may_be_dead_end(outcome):
                failure = failure or outcome._replace(unlucky=True)
            else:
                return Appraisal(0, 0, None, outcome)
            if played == _FEW_EPISODES and not failure and not self._lab.has_dead_ends:
                break
        return Appraisal(len(costs) / played, sum(costs) / max(1, len(costs)), None, failure)

    def _may_be_dead_end(self, failure: Failure) -> bool:
        return self._lab.has_dead_ends and not self._lab.finds_plan(self.after(*failure[:3]))

    def _manner(self, seed: int | None) -> dict[str, Any]:
        return {"seed": seed if seed and seed % 2 else None, "luck": seed or 0, "visits": _VISITS}
