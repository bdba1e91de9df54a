"""Learning rule lists on one set of examples."""

import math
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relrl.learners.rules.budget import Budget
from relrl.learners.rules.covering import Coverer
from relrl.learners.rules.example import Example
from relrl.learners.rules.graph import Graph
from relrl.learners.rules.language import RuleList
from relrl.learners.rules.questions import Matcher
from relrl.learners.rules.search import Taste
from relrl.learners.rules.simplifying import Simplifier
from relrl.learners.rules.vocabulary import Vocabulary
from relrl.worlds.space import UNSOLVABLE

_REWRITES = 2
_POLISHING_REWRITES = 4


class Approach(NamedTuple):
    """How to go about learning. No one approach suits all domains."""

    vocabulary: Vocabulary
    depth: int
    all_states: bool
    """Whether a list must work from all solvable states of an example, or just from its start."""
    thrift: float
    """The size that it is worth to save plans the length of an optimal one."""


class Round:
    """Covers and simplifies, each time with another taste."""

    def __init__(self, examples: list[Example], approach: Approach, budget: Budget, rng: random.Random) -> None:
        graph = Graph(examples)
        matcher, starts = Matcher(graph, approach.vocabulary), graph.alive if approach.all_states else graph.starts
        self._matcher, self._starts = matcher, starts
        self._coverer = Coverer(matcher, starts, approach.depth, np.random.default_rng(rng.getrandbits(64)), budget)
        self._simplifier, self._rng = Simplifier(matcher, starts, approach.thrift, budget), rng
        self._most_rules = 14 + 2 * len(approach.vocabulary.domain.schemas)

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
            if other != clauses and self._simplifier.stretch(other) < math.inf:
                yield other

    def proof(self, clauses: RuleList) -> tuple[int, int]:
        """The numbers of problems, and of states in them, from which a list surely reaches the goal."""
        _, verdict = self._matcher.check(clauses, self._starts, Budget(), partial=False, whole=True)
        graph, sure = self._matcher.graph, verdict.steps < UNSOLVABLE
        return int(np.count_nonzero(sure & graph.starts)), int(np.count_nonzero(sure & graph.alive))

    def _cover(self, taste: Taste, earlier: RuleList) -> RuleList:
        clauses, complete = self._coverer.cover(taste, earlier, self._most_rules + len(earlier) // 2)
        return self._simplifier.simplify(clauses) if complete else clauses

    def _taste(self) -> Taste:
        return Taste(self._rng.uniform(0.25, 0.8), self._rng.uniform(1.5, 8))

    def _some_of(self, clauses: RuleList) -> RuleList:
        return tuple(clause for clause in clauses if self._rng.random() < 0.7)
