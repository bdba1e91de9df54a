"""The start state of a PDDL problem, which PPDDL may leave to chance."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import itemgetter

from relrl.logic.terms import Term
from relrl.worlds.model import Domain, Problem
from relrl.worlds.pddl.formulas import Formulas
from relrl.worlds.pddl.numbers import REWARD, TOTAL_COST, alternatives
from relrl.worlds.pddl.syntax import FlawError, Node, expect_items, names

Choice = tuple[tuple[float, tuple[Term, ...]], ...]
"""Sets of facts, each with its probability. What is left of 1 goes to no facts."""

_KEPT_SAMPLES = 1000


@dataclass(frozen=True, eq=False)
class RandomStart(Problem):
    """A problem whose `facts` are only those that are certain. Each choice adds more, independently."""

    choices: tuple[Choice, ...] = ()
    _samples: dict[tuple[Term, ...], Problem] = field(default_factory=dict, init=False, repr=False)

    @property
    def has_chance(self) -> bool:
        return True

    def sample(self, rng: random.Random) -> Problem:
        """The problem with a start that is drawn at random. One that comes up again is mostly the same object."""
        drawn = tuple(fact for choice in self.choices for fact in _drawn(choice, rng.random()))
        if drawn not in self._samples:
            if len(self._samples) == _KEPT_SAMPLES:
                self._samples.popitem()
            values = {part.name: getattr(self, part.name) for part in fields(Problem)}
            self._samples[drawn] = Problem(**{**values, "facts": tuple(dict.fromkeys(self.facts + drawn))})
        return self._samples[drawn]


def _drawn(choice: Choice, number: float) -> tuple[Term, ...]:
    ends = itertools.accumulate(probability for probability, _ in choice)
    return next((facts for end, (_, facts) in zip(ends, choice, strict=True) if number < end), ())


class StartReader:
    """Reads the facts of a start state, and the values of its functions."""

    def __init__(self, domain: Domain, formulas: Formulas, value: Callable[[Node, int], float]) -> None:
        self._formulas, self._value = formulas, value
        self._derived = {axiom.head.name for axiom in domain.axioms}
        self._denied: list[Node] = []
        self.facts: dict[Term, None] = {}
        self.numbers: dict[tuple[object, ...], Term] = {}
        self.choices: list[Choice] = []

    def read(self, sections: list[Node]) -> None:
        for section in sections:
            self._read_section(section)
        for node in self._denied:
            if self._formulas.atom(node, {}) in self.facts:
                raise FlawError(f"({' '.join(node)}) is stated to be both true and false.", node)

    def _read_section(self, section: Node) -> None:
        """If it can, it reads all but the functions' values together. Otherwise the first flaw is found in turn."""
        facts = self._formulas.ground_atoms([node for node in section[1:] if "=" not in node]) or []
        if not self._derived.isdisjoint(map(itemgetter(0), facts)):
            facts = []
        self.facts.update(zip(facts, itertools.repeat(None)))
        for index in range(1, len(section)) if len(facts) < len(section) - 1 else ():
            if not facts or "=" in section[index]:
                self._read_compound(self._formulas.part(section, index, "a fact"))

    def _fact(self, node: Node) -> Term:
        if (fact := self._formulas.atom(node, {})).name in self._derived:
            raise FlawError(f"'{node[0]}' is a derived predicate, so it cannot be a fact.", node, 0)
        return fact

    def _read_compound(self, node: Node) -> None:
        match node:
            case ["=", *_]:
                self._assign(node)
            case ["and", *_]:
                self._read_section(node)
            case ["not", *_]:
                expect_items(node, 1)
                self._denied.append(self._formulas.part(node, 1, "a fact"))
            case ["probabilistic", *_]:
                self.choices.append(tuple((chance, self._facts(node, index)) for chance, index in alternatives(node)))
            case ["at", str() as time, list()] if time[0].isdigit():
                raise FlawError("timed literals are not supported.", node, 0)
            case _:
                self.facts[self._fact(node)] = None

    def _facts(self, parent: Node, index: int) -> tuple[Term, ...]:
        match node := self._formulas.part(parent, index, "a fact"):
            case ["and", *_] | []:
                return tuple(fact for place in range(1, len(node)) for fact in self._facts(node, place))
            case ["=" | "not" | "probabilistic", *_]:
                raise FlawError("only facts can be left to chance in the start state.", node, 0)
        return (self._fact(node),)

    def _assign(self, node: Node) -> None:
        expect_items(node, 2)
        if not (names(node, 1, TOTAL_COST) or names(node, 1, REWARD)):
            fact = self._formulas.function(node, 1, {}, self._value(node, 2))
            if (earlier := self.numbers.setdefault(fact[:-1], fact)) != fact:
                raise FlawError(f"'{fact.name}' already has the value {earlier[-1]} here.", node, 2)
