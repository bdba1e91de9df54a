"""A policy compiled together with a domain, to play whole episodes without leaving the engine."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from relrl.kernels import Indices, wall_seconds
from relrl.logic.engine import STEPS_PER_SECOND, Database, Program, TooMuchWorkError
from relrl.logic.terms import Argument, Compare, Rule, Term, Var, substitute, variables
from relrl.policy import acting
from relrl.policy.policy import Policy
from relrl.worlds.dynamics import ACTION, Dynamics, Encoder
from relrl.worlds.model import Domain, Problem

Status = Literal["solved", "loop", "stuck", "timeout"]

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
        self.dynamics = Dynamics(domain, policy.background if policy else (), encoder)
        preconditions = [schema.rule for schema in domain.schemas]
        self._random = None if policy else acting.UNIFORM if uniform else acting.RANDOM_RULE
        rules = preconditions if policy is None else with_preconditions(policy.rules, preconditions)
        self.rules = compile_rules(self.dynamics.program, rules, distinct=self._random == acting.UNIFORM)

    def play(
        self,
        problem: Problem,
        max_steps: int,
        *,
        seed: int | None = None,
        visits: int | None = None,
        time_limit: float = math.inf,
        work: float = math.inf,
        start: Database | None = None,
    ) -> Episode:
        """One episode, within limits on its steps, its seconds and the engine's `work`.

        With a seed, ties are broken at random. `start` is the problem's database, to be used up.
        """
        deadline = wall_seconds() + time_limit
        state = start or self.dynamics.start(problem)
        state.seed(seed or 0)
        if self._random:
            ties, visits = self._random, 0
        elif seed is None:
            ties, visits = acting.FIRST_MATCH, 1
        else:
            ties, visits = acting.RANDOM_MATCH, visits or RANDOM_VISITS
        setting = acting.Setting(self.dynamics.schemas, self.dynamics.goal(problem).address, ties, visits)
        status, trace = self._run(state, setting, max_steps, deadline, work)
        steps, loop_start = trace.marks.tolist()
        return Episode(_STATUSES[status], state, trace.actions[:steps], float(trace.costs[:steps].sum()), loop_start)

    def _run(
        self, state: Database, setting: acting.Setting, max_steps: int, deadline: float, work: float
    ) -> tuple[int, acting.Trace]:
        trace, until = acting.Trace(np.empty(256, np.int32), np.empty(256), np.zeros(2, np.int64)), 0
        while True:
            until = min(max_steps, until + _STEPS_BETWEEN_CLOCK_READINGS)
            if until > len(trace.actions):
                trace = acting.Trace(np.tile(trace.actions, 2), np.tile(trace.costs, 2), trace.marks)
            # One slow query must not outlast the deadline by much, and must not be cut off before it.
            state.allow(min(work - state.work, 2 * STEPS_PER_SECOND * (deadline - wall_seconds())))
            try:
                status = state.run(acting.play, setting, self.rules, trace, until)
            except TooMuchWorkError:
                return acting.PAUSED, trace
            finally:
                state.allow(math.inf)
            if status != acting.PAUSED or until == max_steps or wall_seconds() > deadline:
                return status, trace


def with_preconditions(rules: tuple[Rule, ...], preconditions: list[Rule] | tuple[Rule, ...]) -> list[Rule]:
    """Each rule as one query for its legal matches, so that the legal actions are never listed."""
    legal = {rule.head.key: rule for rule in preconditions}
    return [_join(rule, legal[rule.head.key]) if rule.head.key in legal else rule for rule in rules]


def compile_rules(program: Program, rules: list[Rule], *, distinct: bool = False) -> Indices:
    """The addresses of the rules' queries, whose solutions are actions."""
    return np.array([program.compile([rule], distinct=distinct, space=ACTION).address for rule in rules], np.int32)


def _join(rule: Rule, precondition: Rule) -> Rule:
    # No written name has a prime. A '#' would mark the variable as one that aggregates do not count.
    renaming: dict[Var, Argument] = {
        var: Var(f"{var.name}'") for var in variables(precondition.head, precondition.body)
    }
    equalities, seen = [], set()
    for parameter, argument in zip(precondition.head.args, rule.head.args, strict=True):
        if isinstance(parameter, Var) and parameter not in seen:
            renaming[parameter] = argument
            seen.add(parameter)
        else:
            equalities.append(Compare("=", argument, substitute(parameter, renaming)))
    return Rule(rule.head, (*rule.body, *equalities, *substitute(precondition.body, renaming)), rule.where)
