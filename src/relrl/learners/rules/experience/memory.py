"""All that has been experienced: each state once, and the outcomes of each action that was tried in it."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field

import numpy as np

from relrl.logic.terms import Body, Predicate, Term

SOLVED, ENDED = -2, -1
"""The outcomes that end an episode: at the goal, or in some other way."""

_MANY = 100

Key = tuple[Body, int]
"""A goal and a set of facts, with a bit for each."""


@dataclass(slots=True)
class Tries:
    """How often an action was taken in a state, the sum of its rewards, and how often it led to each outcome."""

    count: int = 0
    reward: float = 0.0
    outcomes: dict[int, int] = field(default_factory=dict)


@dataclass(slots=True)
class State:
    key: Key
    legal: Sequence[Term]
    tries: dict[Term, Tries] = field(default_factory=dict)
    cut_off_after: float = math.inf
    """The fewest steps after which an episode was truncated here."""


class Memory:
    """States are numbered as they are first seen. Those with the same goal and static facts make one problem."""

    def __init__(self, ignored: Collection[Predicate] = (), rounded: Collection[Predicate] = ()) -> None:
        """Facts whose numbers never recur would fill the memory, so they can be left out or rounded."""
        self.ignored, self._rounded = ignored, rounded
        self.states: list[State] = []
        self.seeds: dict[int, int] = {}
        """For each start state, a seed that gave it."""
        self.fluents: dict[Predicate, None] = {}
        """The predicates that have been seen to change."""
        self.has_chance = False
        """Whether an action has been seen to have two outcomes."""
        self._numbers: dict[Key, int] = {}
        self._facts: list[Term] = []
        self._places: dict[Term, int] = {}
        self._masks: dict[Predicate, int] = defaultdict(int)
        self._lists: dict[tuple[Term, ...], tuple[Term, ...]] = {}

    def bits(self, facts: Set[Term]) -> int:
        if self.ignored or self._rounded:
            kept = (fact for fact in facts if fact.key not in self.ignored)
            once = Counter(_roughly(fact) if fact.key in self._rounded else fact for fact in kept)
            # A change from one number to another that is rounded alike is none.
            facts = {fact for fact, count in once.items() if count % 2}
        # The order of a set differs between processes.
        for fact in sorted((fact for fact in facts if fact not in self._places), key=repr):
            self._masks[fact.key] |= 1 << len(self._facts)
            self._places[fact] = len(self._facts)
            self._facts.append(fact)
        return sum(1 << place for place in map(self._places.__getitem__, facts))

    def facts(self, bits: int) -> list[Term]:
        packed = np.frombuffer(bits.to_bytes(bits.bit_length() // 8 + 1, "little"), np.uint8)
        return [self._facts[place] for place in np.unpackbits(packed, bitorder="little").nonzero()[0].tolist()]

    def mask(self, predicates: Iterable[Predicate]) -> int:
        """All the facts of some predicates."""
        return sum(self._masks[predicate] for predicate in predicates)

    def number(self, key: Key, legal: Sequence[Term]) -> int:
        """A state's number. Its legal actions are those of its latest visit, should the facts not settle them."""
        number, actions = self._numbers.setdefault(key, len(self.states)), tuple(legal)
        if number == len(self.states):
            self.states.append(State(key, self._lists.setdefault(actions, actions)))
        elif self.states[number].legal != actions:
            self.states[number].legal = actions
        return number

    def changed(self, state: int, changes: Set[Term]) -> Key:
        """A state with some facts gained or lost."""
        if new := {fact.key for fact in changes}.difference(self.fluents):
            self.fluents |= dict.fromkeys(sorted(new))
        goal, bits = self.states[state].key
        return goal, bits ^ self.bits(changes)

    def record(self, state: int, action: Term, reward: float, outcome: int) -> None:
        tries = self.states[state].tries.setdefault(action, Tries())
        tries.count, tries.reward = tries.count + 1, tries.reward + reward
        tries.outcomes[outcome] = tries.outcomes.get(outcome, 0) + 1
        self.has_chance |= len(tries.outcomes) > 1

    def continuous(self) -> list[Predicate]:
        """The predicates that have changed to many different fractions."""
        counts = Counter(fact.key for fact in self._facts if any(isinstance(a, float) and a % 1 for a in fact))
        return [predicate for predicate in self.fluents if counts[predicate] > _MANY]

    def problem(self, state: int) -> Key:
        """A state's goal and static facts."""
        goal, bits = self.states[state].key
        return goal, bits & ~self.mask(self.fluents)

    def problems(self) -> list[list[int]]:
        """The start states of each problem. Those with the fewest facts come first."""
        starts = defaultdict(list)
        for state in self.seeds:
            if self.states[state].legal:
                starts[self.problem(state)].append(state)
        return sorted(starts.values(), key=lambda own: self.states[own[0]].key[1].bit_count())

    def reach(self, starts: Iterable[int]) -> Iterator[tuple[int, tuple[int, Term] | None]]:
        """The states that experience leads to, nearest first, each with the state and action before it."""
        queue: list[tuple[int, tuple[int, Term] | None]] = [(state, None) for state in starts]
        seen = {SOLVED, ENDED, *(state for state, _ in queue)}
        for state, before in queue:
            yield state, before
            own = self.states[state]
            for action in own.legal:
                for outcome in own.tries[action].outcomes if action in own.tries else ():
                    if outcome not in seen:
                        seen.add(outcome)
                        queue.append((outcome, (state, action)))


def _roughly(fact: Term) -> Term:
    return Term(fact.name, *(float(f"{arg:.3g}") if isinstance(arg, float) else arg for arg in fact.args))
