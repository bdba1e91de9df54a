"""Learning rule lists on one set of examples."""

import math
import random
from collections.abc import Iterator
from typing import Any

from relrl.learners.rules.covering import Coverer
from relrl.learners.rules.language import RuleList
from relrl.learners.rules.search import Taste
from relrl.learners.rules.simplifying import Simplifier

_REWRITES = 2
_POLISHING_REWRITES = 4


class Round:
    """Covers and simplifies, each time with another taste."""

    def __init__(self, coverer: Coverer[Any], rng: random.Random) -> None:
        self._coverer, self._rng = coverer, rng
        self._simplifier = Simplifier(coverer.waste, coverer.vocabulary)
        self._most_rules = 14 + 2 * len(coverer.vocabulary.domain.schemas)
        self.proof = coverer.proof

    def learn(self, latest: RuleList) -> list[RuleList]:
        """The best two of a list from scratch, one that keeps what it can of the latest, and some rewrites."""
        lists = [self._cover(self._taste(), earlier) for earlier in ((), latest)]
        for _ in range(_REWRITES if len(set(map(self._simplifier.loss, lists))) > 1 else 1):
            lists.append(self._cover(self._taste(), self._some_of(min(lists, key=self._simplifier.loss))))
        return sorted(dict.fromkeys(lists), key=self._simplifier.loss)[:2]

    def alternatives(self, clauses: RuleList) -> Iterator[RuleList]:
        """Safe lists near one: small changes, then rewrites with a taste for rules that waste no step."""
        yield from self._simplifier.neighbours(clauses)
        for _ in range(_POLISHING_REWRITES):
            other = self._cover(Taste(self._rng.uniform(0.1, 0.5), self._rng.uniform(4, 30)), self._some_of(clauses))
            if other != clauses and self._simplifier.waste(other) < math.inf:
                yield other

    def _cover(self, taste: Taste, earlier: RuleList) -> RuleList:
        clauses, complete = self._coverer.cover(taste, earlier, self._most_rules + len(earlier) // 2)
        return self._simplifier.simplify(clauses) if complete else clauses

    def _taste(self) -> Taste:
        return Taste(self._rng.uniform(0.25, 0.8), self._rng.uniform(1.5, 8))

    def _some_of(self, clauses: RuleList) -> RuleList:
        return tuple(clause for clause in clauses if self._rng.random() < 0.7)
