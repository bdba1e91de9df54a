"""The experiments that the learner runs on a model, each charged to its budget."""

import dataclasses
import functools
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from relrl.learners.rules.budget import SECOND, Budget
from relrl.logic.engine import STEPS_PER_SECOND, Database
from relrl.logic.terms import Term
from relrl.policy.player import Episode, Player
from relrl.policy.policy import Policy
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.encoding import Encoder
from relrl.worlds.model import Domain, Problem, step_limit
from relrl.worlds.relaxation import Relaxation
from relrl.worlds.space import UNSOLVABLE, StateSpace, explore

_STEP = SECOND // STEPS_PER_SECOND
_PROOF_ROOM = 30
_SEEDS_TO_SHRINK = (None, 1, 2, 3)


class Failure(NamedTuple):
    """An episode that did not reach the goal. Without a seed, ties went to the first match."""

    problem: Problem
    seed: int | None
    steps: int
    unlucky: bool = False
    """Whether it ended in a dead end that, for all that is known, no policy is sure to avoid."""
    share: float = 0
    """For a call, the share of its episode's calls that came before it."""


class Laboratory:
    """Explores a domain's problems, up to a number of states, and rules out those that plainly have no plan."""

    def __init__(
        self, domain: Domain, states: int, max_steps: int | None, budget: Budget, encoder: Encoder | None = None
    ) -> None:
        self.domain, self.max_steps, self.budget = domain, max_steps, budget
        self.encoder = encoder or Encoder(domain.signature)
        self.states = states
        self._dynamics = Dynamics(domain, (), self.encoder)
        self._relaxation = Relaxation(domain, self.encoder)
        self.has_no_plan = functools.cache(self._prove_no_plan)
        self.fits = functools.cache(lambda problem, room: self.explore(problem, room) is not None)
        self.has_dead_ends = False
        """Whether a problem with a plan has been found to have a state with none."""

    def explore(self, problem: Problem, room: int = 1, dynamics: Dynamics | None = None) -> StateSpace | None:
        """A problem's state space, unless it has more than `room` times the usual limit."""
        return self._explore(problem, room, dynamics, ())

    def _explore(
        self, problem: Problem, room: int, dynamics: Dynamics | None, bystanders: Collection[str]
    ) -> StateSpace | None:
        limit = room * self.states
        space = explore(dynamics or self._dynamics, problem, limit, bystanders=bystanders)
        self.budget.spend(200_000 + (_STEP * space.database.work + 1_000 * len(space) if space else 4_000 * limit))
        if space and self.domain.has_chance and space.solvable:
            self.has_dead_ends |= bool(space.distances.max() == UNSOLVABLE)
        return space

    def as_it_stands(self, problem: Problem) -> StateSpace | None:
        """A problem's space, if it makes a better example than anything that it could be shrunk to."""
        return None

    def charge(self, steps: int) -> None:
        """Spend the work of so many of the engine's steps."""
        self.budget.spend(_STEP * steps)

    def finds_plan(self, problem: Problem) -> bool:
        """Whether a short search shows that it has one."""
        return not self.rules_out(problem) and (space := self.explore(problem)) is not None and space.solvable

    def rules_out(self, problem: Problem) -> bool:
        self.budget.spend(50_000 + 4_000 * len(problem.facts))
        return self._relaxation.rules_out(problem)

    def _prove_no_plan(self, problem: Problem) -> bool:
        if self.rules_out(problem):
            return True
        space = self.explore(problem, _PROOF_ROOM)
        return space is not None and not space.solvable


class Examiner:
    """Plays one policy, or random moves. For a policy, coming back to a state is a failure, whatever the ties."""

    def __init__(self, policy: Policy | None, lab: Laboratory) -> None:
        self._lab, self._player = lab, Player(policy, lab.domain, lab.encoder, uniform=False)
        lab.budget.spend(3_000_000 + 300_000 * len(self._player.rules))

    def attempt(self, problem: Problem, seeds: Iterable[int | None]) -> Failure | float:
        """The first episode that fails, or else the mean cost."""
        costs = []
        for outcome in self.outcomes(problem, seeds):
            if isinstance(outcome, Failure):
                return outcome
            costs.append(outcome)
        return sum(costs) / len(costs)

    def outcomes(self, problem: Problem, seeds: Iterable[int | None]) -> Iterator[Failure | float]:
        """The failure or the cost of each episode."""
        start, limit = self.start(problem), step_limit(problem, self._lab.max_steps)
        for seed in seeds:
            episode = self._play(problem, limit, seed, start.copy())
            yield episode.cost if episode.status == "solved" else Failure(problem, seed, len(episode.actions))

    def start(self, problem: Problem) -> Database:
        self._lab.budget.spend(80_000 + 2_000 * len(problem.facts))
        return self._player.dynamics.start(problem)

    def call(self, state: Database, call: Term, *, shuffled: bool, visits: int = 1) -> Episode:
        """Go on from a state with one call of a subroutine."""
        budget, work = self._lab.budget, state.work
        episode = self._player.call(state, call, shuffled=shuffled, visits=visits, time_limit=budget.seconds_left)
        budget.spend(100_000 + _STEP * (state.work - work))
        return episode

    def headway(self, failure: Failure) -> float:
        """The share of its goals that a failed episode met."""
        problem = self.after(*failure[:3])
        return len(set(problem.facts).intersection(problem.goal)) / len(problem.goal)

    def solves(self, problem: Problem) -> bool:
        return not isinstance(self.attempt(problem, [None]), Failure)

    def fails(self, problem: Problem) -> bool:
        """Whether one of a few episodes fails."""
        return isinstance(self.attempt(problem, _SEEDS_TO_SHRINK), Failure)

    def is_refuted_by(self, space: StateSpace) -> bool:
        """Whether the policy is to blame for failing on a problem."""
        return space.solvable

    def after(self, problem: Problem, seed: int | None, steps: int) -> Problem:
        """The problem that is left after some steps of an episode."""
        state = self._play(problem, steps, seed, self._player.dynamics.start(problem)).state
        return self._left(problem, state.facts(*self._lab.domain.fluents))

    def _left(self, problem: Problem, changed: list[Term]) -> Problem:
        static = [fact for fact in problem.facts if fact.key not in self._lab.domain.fluents]
        return dataclasses.replace(problem, facts=(*static, *changed))

    def _play(self, problem: Problem, steps: int, seed: int | None, start: Database) -> Episode:
        budget = self._lab.budget
        seconds, work = budget.seconds_left, (budget.limit - budget.spent) / _STEP + 1
        episode = self._player.play(problem, steps, time_limit=seconds, work=work, start=start, **self._manner(seed))
        budget.spend(50_000 + _STEP * episode.state.work)
        return episode

    def _manner(self, seed: int | None) -> dict[str, Any]:
        return {"seed": seed, "visits": 1}
