"""A policy inside someone else's control loop, with no world object."""

import random
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from relrl.errors import InputError
from relrl.logic.engine import Database, Program, Query
from relrl.logic.engine.store import grown
from relrl.logic.terms import Body, Rule, Term
from relrl.policy import acting
from relrl.policy.choosing import Chooser, Frame, compile_rules, definitions, stack_of, without_calls
from relrl.policy.diagnosis import some_of, unachieved
from relrl.policy.policy import Policy
from relrl.worlds.blackbox.facts import Fact, Goal, as_set, read_action
from relrl.worlds.blackbox.legality import legal_fact, legality
from relrl.worlds.blackbox.memo import Memo
from relrl.worlds.blackbox.mirror import Mirror
from relrl.worlds.blackbox.observations import Observations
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


@dataclass
class _Episode:
    goal_test: Query
    legal: set[Term] = field(default_factory=set)
    """The engine's facts for the legal actions last given."""
    actions: dict[int, Term] = field(default_factory=dict)
    """Those chosen so far, by address."""
    steps: int = 0


class Agent:
    """Chooses an action for each state that it is shown. With a seed, it breaks ties at random."""

    def __init__(self, policy: Policy, seed: int | None = None) -> None:
        self.policy = policy
        self._random = random.Random(seed)
        self._ties = acting.FIRST_MATCH if seed is None else acting.RANDOM_MATCH
        self._program = Program([*policy.axioms, *companion_rules(policy.signature), *definitions(policy)])
        self._observations = Observations(policy.signature, policy.axioms, policy.background)
        self._legal_facts = Memo(self._legal_fact)
        self._choosers = Memo(self._compile_chooser)
        self._choosers[not policy.preconditions]  # The first `act` need not wait for the likelier of the two.
        self._legal = compile_rules(self._program, list(policy.preconditions))
        self._mirror = Mirror(self._program)
        self._goal_tests = Memo(self._compile_goal)
        self._episode: _Episode | None = None
        _load_kernels()

    def reset(self, facts: Iterable[Fact], goal: Goal = (), objects: Mapping[str, str] | None = None) -> None:
        """Begin an episode. The goal is facts or a query; with none, the agent acts for as long as a rule fires.

        `objects` gives the types of objects. It is needed only for what the facts and the goal do not imply.
        """
        self._episode, seen = None, self._observations
        seen.begin(facts, goal, objects)
        test = self._goal_tests[goal_test(self.policy.signature, seen.goal)]
        self._mirror.load(seen.ordered(seen.facts), room=_ROOM)
        state = self._mirror.state
        state.seed(self._random.getrandbits(31))
        state.holds(test)  # Derives all that follows from the facts, so that the first `act` need not.
        self._episode = _Episode(test)

    def act(self, facts: Iterable[Fact], legal: Iterable[Fact] | None = None) -> Term:
        """The action for a state, given whole. It need not be the state that the last action should have led to.

        With `legal`, the action is one of those, and the policy's preconditions are not consulted.
        """
        if self._episode is None:
            raise RuntimeError("call reset(facts, goal) before act(facts).")
        episode, state = self._episode, self._mirror.state
        chooser = self._choosers[legal is not None]
        self._observe(episode, facts, () if legal is None else legal)
        if self._observations.goal and state.holds(episode.goal_test):
            raise NoAction("goal holds")
        if action := chooser.choose(state, episode.steps, self._ties):
            episode.steps += 1
            if action not in episode.actions:
                [episode.actions[action]] = state.terms(np.array([action], np.int32))
            return episode.actions[action]
        raise self._no_action(state, self._may_act(state) if legal is None else bool(episode.legal))

    def _calls(self, *, stuck: bool) -> list[Frame]:
        """The calls behind the last answer, for a subclass that keeps a record."""
        return stack_of(self._mirror.state, abandoned=stuck)

    def _compile_chooser(self, told_legal: bool) -> Chooser:
        """When the legal actions are not told, one without a precondition counts as legal."""
        policy = self.policy
        try:
            return Chooser(self._program, policy, legality(policy.signature) if told_legal else policy.preconditions)
        except InputError as error:
            if told_legal or policy.preconditions:
                raise
            cause = "the policy does not know when actions are legal. Call act(facts, legal=...)."
            raise InputError(cause, error.where) from None

    def _observe(self, episode: _Episode, facts: Iterable[Fact], legal: Iterable[Fact]) -> None:
        seen, before = self._observations, episode.legal
        now = set(map(self._legal_facts.__getitem__, as_set(legal, "action")))
        gained, lost = seen.observe(facts)
        episode.legal = now
        self._mirror.change(seen.ordered(gained | (now - before)), seen.ordered(lost | (before - now)))

    def _legal_fact(self, action: object) -> Term:
        return legal_fact(read_action(action, self.policy.signature))

    def _compile_goal(self, test: Body) -> Query:
        return self._program.compile([Rule(Term("goal"), test)])

    def _may_act(self, state: Database) -> bool:
        all_known = len(self._legal) == len(self.policy.signature.actions)
        return not all_known or bool(state.run(acting.choose, self._legal, acting.FIRST_MATCH))

    def _no_action(self, state: Database, may_act: bool) -> NoAction:
        seen = self._observations
        details = unachieved(self.policy.signature, seen.goal, state) or " No goal was given to reset()."
        if untyped := seen.untyped():
            details += f" The exact type of {some_of(untyped)} is unknown: give it in reset(objects=...)."
        elif unseen := seen.empty_types():
            details += f" No object of type {some_of(unseen)} is known: give any in reset(objects=...)."
        return NoAction("no rule fires" if may_act else "no legal action", details)


def _load_kernels() -> None:
    """Use once each kernel that `act` may need. Loading one takes far longer than a decision."""
    scratch = Database(Program())
    scratch.terms(scratch.atoms([("fact",)]))
    scratch.run(acting.decide, without_calls(np.empty(0, np.int32)), 0, acting.FIRST_MATCH, True)
    scratch.copy()
    grown(scratch.heap)
