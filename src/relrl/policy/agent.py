"""A policy inside someone else's control loop, with no world object."""

import random
import typing
from collections.abc import Iterable, Mapping

import numpy as np

from relrl.logic.engine import Database, Program, Query
from relrl.logic.engine.store import grown
from relrl.logic.terms import Body, Rule, Term
from relrl.policy import acting
from relrl.policy.diagnosis import some_of, unachieved
from relrl.policy.observations import Fact, Goal, Observations, read_goal
from relrl.policy.player import compile_rules, with_preconditions
from relrl.policy.policy import Policy
from relrl.worlds.goals import companion_rules, goal_test

Reason = typing.Literal["goal holds", "no legal action", "no rule fires"]

# Growing the heap derives everything anew, which would make one call of `act` slow.
_ROOM = 2**14


class NoAction(Exception):  # noqa: N818 (like StopIteration, it need not be an error)
    """The agent has no action to offer. The message says more than `reason`."""

    def __init__(self, reason: Reason, details: str = "") -> None:
        super().__init__(reason, details)
        self.reason, self.details = reason, details

    def __str__(self) -> str:
        return f"{'the goal already holds' if self.reason == 'goal holds' else self.reason}.{self.details}"


class _Episode(typing.NamedTuple):
    observations: Observations
    state: Database
    goal: Body
    goal_test: Query


class Agent:
    """Chooses an action for each state that it is shown. With a seed, it breaks ties at random."""

    def __init__(self, policy: Policy, seed: int | None = None) -> None:
        self.policy = policy
        self._random = random.Random(seed)
        self._ties = acting.FIRST_MATCH if seed is None else acting.RANDOM_MATCH
        self._program = Program([*policy.axioms, *companion_rules(policy.signature), *policy.background])
        self._rules = compile_rules(self._program, with_preconditions(policy.rules, policy.preconditions))
        self._legal = compile_rules(self._program, list(policy.preconditions))
        self._goal_tests: dict[Body, Query] = {}
        self._episode: _Episode | None = None
        _load_kernels()

    def reset(self, facts: Iterable[Fact], goal: Goal = (), objects: Mapping[str, str] | None = None) -> None:
        """Begin an episode. The goal is facts or a query; with none, the agent acts for as long as a rule fires.

        `objects` gives the types of objects. It is needed only for what the facts and the goal do not imply.
        """
        self._episode = None
        body = read_goal(self.policy, goal)
        observations = Observations(self.policy, body, objects or {})
        observations.observe(facts)
        test = self._compile_goal(body)
        state = Database(self._program, self._program.symbols.encode(observations.facts), room=_ROOM)
        state.seed(self._random.getrandbits(31))
        state.holds(test)  # Derives all that follows from the facts, so that the first `act` need not.
        self._episode = _Episode(observations, state, body, test)

    def act(self, facts: Iterable[Fact]) -> Term:
        """The action for a state, given whole. It need not be the state that the last action should have led to."""
        if self._episode is None:
            raise RuntimeError("call reset(facts, goal) before act(facts).")
        observations, state, goal, test = self._episode
        state.update(*observations.observe(facts))
        if goal and state.holds(test):
            raise NoAction("goal holds")
        if action := state.run(acting.choose, self._rules, self._ties):
            return state.terms(np.array([action], np.int32))[0]
        raise self._no_action(self._episode)

    def _compile_goal(self, goal: Body) -> Query:
        test = goal_test(self.policy.signature, goal)
        if test not in self._goal_tests:
            self._goal_tests[test] = self._program.compile([Rule(Term("goal"), test)])
        return self._goal_tests[test]

    def _no_action(self, episode: _Episode) -> NoAction:
        signature, state = self.policy.signature, episode.state
        details = unachieved(signature, episode.goal, state) or " No goal was given to reset()."
        if untyped := episode.observations.untyped():
            details += f" The exact type of {some_of(untyped)} is unknown: give it in reset(objects=...)."
        elif unseen := episode.observations.empty_types():
            details += f" No object of type {some_of(unseen)} is known: give any in reset(objects=...)."
        all_known = len(self._legal) == len(signature.actions)
        if all_known and not state.run(acting.choose, self._legal, acting.FIRST_MATCH):
            return NoAction("no legal action", details)
        return NoAction("no rule fires", details)


def _load_kernels() -> None:
    """Use once each kernel that `act` may need. Loading one takes far longer than a decision."""
    scratch = Database(Program())
    scratch.terms(scratch.atoms([("fact",)]))
    scratch.run(acting.choose, np.empty(0, np.int32), acting.FIRST_MATCH)
    scratch.copy()
    grown(scratch.heap)
