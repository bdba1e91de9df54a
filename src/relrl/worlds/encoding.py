"""Problems as the engine's words, in an order that does not depend on names or on the order of facts in a file."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from relrl.kernels import Words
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
        kinds, values = _serials(()), _serials(objects)
        declared = len(values)
        sizes = list(map(len, facts))
        filled = np.arange(max(sizes, default=1)) < np.array(sizes, np.int32)[:, None]
        rows = np.zeros(filled.shape, np.int32)
        rows[:, 0] = list(map(kinds.__getitem__, zip(map(itemgetter(0), facts), sizes, strict=True)))
        arguments = itertools.chain.from_iterable(map(itemgetter(slice(1, None)), facts))
        rows[:, 1:][filled[:, 1:]] = np.fromiter(map(values.__getitem__, arguments), np.int32)
        rows[:, 0] += len(values)
        # Both tables have the values and then the predicates.
        others = sorted(itertools.islice(values, declared, None), key=repr)
        place = dict(zip(others, itertools.count(declared)))
        ranks = [-place.get(value, index) for value, index in values.items()]
        ranks += [self.signature.names[name] for name, _ in kinds]
        words = [*map(self.symbols.__getitem__, values), *(self.symbols.tag(name, size - 1) for name, size in kinds)]
        order = np.lexsort(np.array(ranks, np.int32)[rows].T[::-1])
        keys: Words = np.array(words, np.int64)[rows[order][filled[order]]]
        return keys


def _serials(first: Iterable[Any]) -> defaultdict[Any, int]:
    """Numbers things as they are first looked up, after the given ones."""
    serial = itertools.count()
    return defaultdict(serial.__next__, zip(first, serial, strict=False))
