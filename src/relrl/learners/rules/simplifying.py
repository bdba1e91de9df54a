"""Making a complete list shorter and its plans quicker, by small changes that keep it safe."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from relrl.kernels import Flags
from relrl.learners.rules import variations
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.language import RuleList, list_size
from relrl.learners.rules.questions import Matcher
from relrl.learners.rules.vocabulary import Vocabulary

_Variation = Callable[[RuleList, int, Vocabulary], Iterator[RuleList]]

_SLACK = 2  # in loss: tiny examples rank plans only roughly


class Simplifier:
    """Minimises a list's size plus `thrift` times its stretch: the mean of its longest plans over the optimum."""

    def __init__(self, matcher: Matcher, starts: Flags, thrift: float, budget: Budget) -> None:
        self._matcher, self._starts, self._thrift, self._budget = matcher, starts, thrift, budget
        graph = matcher.graph
        self._states = np.flatnonzero(starts)
        example = graph.example_of[self._states]
        # Whole weights keep the sums exact, and so the same on every machine.
        self._weights = np.rint(1000 / np.sqrt(np.bincount(example)[example])).astype(np.int64)
        self._optimum = int(self._weights @ graph.optimum[self._states])
        self._stretches: dict[RuleList, float] = {}

    def stretch(self, clauses: RuleList) -> float:
        """Infinite for a list that is not safe, or not complete."""
        if clauses not in self._stretches:
            safe, verdict = self._matcher.check(clauses, self._starts, self._budget, partial=False)
            steps = int(self._weights @ verdict.steps[self._states]) if safe else math.inf
            self._stretches[clauses] = steps / self._optimum
        return self._stretches[clauses]

    def loss(self, clauses: RuleList) -> float:
        return round(list_size(clauses) + self._thrift * self.stretch(clauses), 6)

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
        vocabulary, found = self._matcher.vocabulary, {}
        for index in range(len(clauses)):
            for other in variations.stricter(clauses, index, vocabulary):
                if self.stretch(other) < self.stretch(clauses):
                    found[self.loss(other)] = other
            for variation in (variations.reordered, variations.simpler_in_place):
                found |= {self.loss(other): other for other in variation(clauses, index, vocabulary)}
        near = [other for loss, other in found.items() if loss < self.loss(clauses) + _SLACK]
        return sorted(near, key=lambda other: (self.stretch(other), self.loss(other)))

    def _improve(self, clauses: RuleList, variation: _Variation) -> RuleList:
        """One pass from the last clause to the first, which takes the first change to each that helps."""
        for index in reversed(range(len(clauses))):
            loss, others = self.loss(clauses), variation(clauses, index, self._matcher.vocabulary)
            clauses = next((other for other in others if self.loss(other) < loss), clauses)
        return clauses
