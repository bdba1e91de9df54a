"""Making a complete list shorter and its plans quicker, by small changes that keep it safe."""

import functools
from collections.abc import Callable, Iterator

from relrl.learners.rules import variations
from relrl.learners.rules.language import RuleList, list_size
from relrl.learners.rules.vocabulary import Vocabulary

_Variation = Callable[[RuleList, int, Vocabulary], Iterator[RuleList]]

_SLACK = 2  # in loss: tiny examples rank plans only roughly


class Simplifier:
    """Minimises a list's size plus its `waste`, which is infinite for a list that is not safe, or not complete."""

    def __init__(self, waste: Callable[[RuleList], float], vocabulary: Vocabulary) -> None:
        self.waste, self._vocabulary = functools.cache(waste), vocabulary

    def loss(self, clauses: RuleList) -> float:
        return round(list_size(clauses) + self.waste(clauses), 6)

    def simplify(self, clauses: RuleList) -> RuleList:
        """Cheap changes are tried until none helps, and then those that reorder the list."""
        while True:
            for variation in (variations.simpler_in_place, variations.reordered):
                if (better := self._improve(clauses, variation)) != clauses:
                    clauses = better
                    break
            else:
                return clauses

    def neighbours(self, clauses: RuleList) -> list[RuleList]:
        """Safe lists, one change away, that may do better on large problems. The most promising come first."""
        vocabulary, found = self._vocabulary, {}
        for index in range(len(clauses)):
            for other in variations.stricter(clauses, index, vocabulary):
                if self.waste(other) < self.waste(clauses):
                    found[self.loss(other)] = other
            for variation in (variations.reordered, variations.simpler_in_place):
                found |= {self.loss(other): other for other in variation(clauses, index, vocabulary)}
        near = [other for loss, other in found.items() if loss < self.loss(clauses) + _SLACK]
        return sorted(near, key=lambda other: (self.waste(other), self.loss(other)))

    def _improve(self, clauses: RuleList, variation: _Variation) -> RuleList:
        """One pass from the last clause to the first, which takes the first change to each that helps."""
        for index in reversed(range(len(clauses))):
            loss, others = self.loss(clauses), variation(clauses, index, self._vocabulary)
            clauses = next((other for other in others if self.loss(other) < loss), clauses)
        return clauses
