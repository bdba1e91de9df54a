"""Problems as the engine's words, in an order that does not depend on names or on the order of facts in a file."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from relrl.kernels import Indices, Words
from relrl.logic.engine import Symbols
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Term
from relrl.worlds.goals import goal_facts, goal_test
from relrl.worlds.model import Problem


class Encoded(NamedTuple):
    keys: Words
    goal_test: Body


class Encoder:
    """Problems as words, kept for as long as each problem lives. Programs that share an encoder share that work."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.symbols = Symbols()
        self._known: WeakKeyDictionary[Problem, Encoded] = WeakKeyDictionary()
        self._types = cache(lambda type_: tuple(map(signature.type_predicate, signature.supertypes(type_))))

    def __call__(self, problem: Problem) -> Encoded:
        if (encoded := self._known.get(problem)) is None:
            facts = [*self.facts(problem), *goal_facts(self.signature, problem.goal)]
            keys = self._keys(facts, problem.objects)
            encoded = self._known[problem] = Encoded(keys, goal_test(self.signature, problem.goal))
        return encoded

    def facts(self, problem: Problem) -> list[Term]:
        """The start state as a world shows it: with the functions' values, and a fact for each type of each object."""
        types = [(predicate, name) for name, type_ in problem.objects.items() for predicate in self._types(type_)]
        return [*problem.facts, *problem.numbers, *map(tuple.__new__, itertools.repeat(Term), types)]

    def _keys(self, facts: Sequence[Term], objects: Iterable[str]) -> Words:
        """Ties go to the fact added last, so facts are sorted by the order of declaration, with no step for each."""
        declared, keys = self.symbols.words([tuple(objects)]), self.symbols.encode(facts)
        sizes = np.fromiter(map(len, facts), np.int32, len(facts))
        filled = np.arange(sizes.max(initial=1)) < sizes[:, None]
        words, places = np.unique(keys, return_inverse=True)
        rows = np.zeros(filled.shape, np.int32)
        rows[filled] = places
        order = np.lexsort(self._ranks(words, declared, np.unique(rows[:, 0]))[rows].T[::-1])
        ordered: Words = words[rows[order][filled[order]]]
        return ordered

    def _ranks(self, words: Words, declared: Words, tags: Indices) -> Indices:
        """For some sorted words: predicates rise in order of declaration, and objects, then other values, fall."""
        symbols, objects = self.symbols, np.searchsorted(words, declared)
        is_other = np.ones(len(words), np.bool_)
        is_other[objects] = is_other[tags] = False
        others = sorted(np.flatnonzero(is_other).tolist(), key=lambda place: repr(symbols.value(words.item(place))))
        ranks = np.empty(len(words), np.int32)
        ranks[[*objects.tolist(), *others]] = -np.arange(len(objects) + len(others))
        ranks[tags] = [self.signature.names[symbols.name(tag)] for tag in words[tags].tolist()]
        return ranks
