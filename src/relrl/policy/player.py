"""A policy compiled together with a domain, to play whole episodes without leaving the engine."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from relrl.kernels import Indices, Reals, wall_seconds
from relrl.logic.engine import STEPS_PER_SECOND, Database, TooMuchWorkError
from relrl.logic.terms import Term
from relrl.policy import acting, calling
from relrl.policy.calling import Routines
from relrl.policy.choosing import Chooser, Frame, compile_rules, definitions, stack_of, without_calls
from relrl.policy.indexing import LARGE, Indexer
from relrl.policy.policy import Policy
from relrl.worlds.dynamics import Dynamics, Encoder
from relrl.worlds.model import Domain, Problem, step_limit

Status = Literal["solved", "loop", "stuck", "timeout"]
Watch = Callable[[Database, int, float, Sequence[Frame]], None]
"""Is shown the state after each step, with the action, its cost and the calls that chose it. It must run no query."""

_STATUSES: dict[int, Status] = {
    acting.PAUSED: "timeout",
    acting.SOLVED: "solved",
    acting.LOOP: "loop",
    acting.STUCK: "stuck",
}
_STEPS_BETWEEN_CLOCK_READINGS = 128

# With random ties, coming back to a state is not yet a loop: the next choice may differ.
RANDOM_VISITS = 32


@dataclass(frozen=True)
class Episode:
    """How a policy fared on a problem. `state` is the last one."""

    status: Status
    state: Database
    actions: Indices
    cost: float
    loop_start: int
    return_: float
    """The discounted sum of the rewards, the goal's included."""

    @property
    def plan(self) -> list[Term]:
        return self.state.terms(self.actions)


class Player:
    """Plays a policy on a domain's problems.

    No policy stands for random legal actions. If they need not be `uniform`, they are found without being listed.
    """

    def __init__(
        self, policy: Policy | None, domain: Domain, encoder: Encoder | None = None, *, uniform: bool = True
    ) -> None:
        self.dynamics = Dynamics(domain, definitions(policy) if policy else (), encoder)
        program, legal = self.dynamics.program, [schema.rule for schema in domain.schemas]
        self._random = None if policy else acting.UNIFORM if uniform else acting.RANDOM_RULE
        self.chooser = chooser = Chooser(program, policy, legal) if policy else None
        self.rules = chooser.rules() if chooser else compile_rules(program, legal, distinct=uniform)
        self._routines = chooser.routines if chooser else without_calls(self.rules)

    def play(
        self,
        problem: Problem,
        max_steps: int,
        *,
        seed: int | None = None,
        luck: int = 0,
        visits: int | None = None,
        time_limit: float = math.inf,
        work: float = math.inf,
        start: Database | None = None,
        watch: Watch | None = None,
    ) -> Episode:
        """One episode, within limits on its steps, its seconds and the engine's `work`.

        With a seed, ties are broken at random; without one, `luck` seeds the world's outcomes. It is a loop when a
        state comes up more than `visits` times, which by default is never under chance or without a goal.
        `start` is the problem's database, to be used up.
        """
        deadline = wall_seconds() + time_limit
        state = start or self.dynamics.start(problem)
        state.seed(luck if seed is None else seed)
        ties = self._random or (acting.FIRST_MATCH if seed is None else acting.RANDOM_MATCH)
        if self._random:
            visits = 0
        elif self.dynamics.domain.has_chance or not problem.has_goal:
            visits = visits or 0
        else:
            visits = 1 if seed is None else visits or RANDOM_VISITS
        setting = acting.Setting(self.dynamics.schemas, self.dynamics.goal(problem).address, ties, visits)
        indexer = self._indexer if len(problem.objects) >= LARGE else None
        routines = indexer.routines(state) if indexer else self._routines
        status, trace = self._run(state, setting, routines, max_steps, deadline, work, watch)
        steps, loop_start = trace.marks.tolist()
        costs = trace.costs[:steps]
        return_ = _return(problem, costs, solved=status == acting.SOLVED)
        return Episode(_STATUSES[status], state, trace.actions[:steps], float(costs.sum()), loop_start, return_)

    def call(self, state: Database, call: Term, *, shuffled: bool, visits: int, time_limit: float) -> Episode:
        """Go on from a state with one call of a subroutine that calls no other, until that call ends."""
        assert self.chooser
        part, ties = self.chooser.calls[call.name], acting.RANDOM_MATCH if shuffled else acting.FIRST_MATCH
        setting = acting.Setting(self.dynamics.schemas, int(self._routines.parts[part, calling.ACHIEVED]), ties, visits)
        routines, limit = without_calls(self.chooser.rules(part)), self.chooser.push(state, call)
        status, trace = self._run(state, setting, routines, limit, wall_seconds() + time_limit)
        self.chooser.pop(state)
        steps, loop_start = trace.marks.tolist()
        cost = float(trace.costs[:steps].sum())
        return Episode(_STATUSES[status], state, trace.actions[:steps], cost, loop_start, -cost)

    def solves(self, problem: Problem, max_steps: int | None, deadline: float) -> bool:
        """Whether an episode reaches the goal before a time on the wall clock. Past that, none is begun."""
        left = deadline - wall_seconds()
        return left > 0 and self.play(problem, step_limit(problem, max_steps), time_limit=left).status == "solved"

    @cached_property
    def _indexer(self) -> Indexer | None:
        return Indexer(self.dynamics, self.chooser) if self.chooser else None

    def _run(
        self,
        state: Database,
        setting: acting.Setting,
        routines: Routines,
        max_steps: int,
        deadline: float,
        work: float = math.inf,
        watch: Watch | None = None,
    ) -> tuple[int, acting.Trace]:
        trace, until = acting.Trace(np.empty(256, np.int32), np.empty(256), np.zeros(2, np.int64)), 0
        while True:
            until = min(max_steps, until + (1 if watch else _STEPS_BETWEEN_CLOCK_READINGS))
            if until > len(trace.actions):
                trace = acting.Trace(np.tile(trace.actions, 2), np.tile(trace.costs, 2), trace.marks)
            # One slow query must not outlast the deadline by much, and must not be cut off before it.
            state.allow(min(work - state.work, 2 * STEPS_PER_SECOND * (deadline - wall_seconds())))
            try:
                status = state.run(acting.play, setting, routines, trace, until)
            except TooMuchWorkError:
                return acting.PAUSED, trace
            finally:
                state.allow(math.inf)
            if watch and trace.marks[0] == until:
                watch(state, int(trace.actions[until - 1]), float(trace.costs[until - 1]), stack_of(state))
            if status != acting.PAUSED or until == max_steps or wall_seconds() > deadline:
                return status, trace


def _return(problem: Problem, costs: Reals, *, solved: bool) -> float:
    weights = 1.0 if problem.discount == 1 else problem.discount ** np.arange(len(costs))
    bonus = problem.goal_reward * problem.discount ** (len(costs) - 1) if solved and len(costs) else 0
    return bonus - float((costs * weights).sum())
