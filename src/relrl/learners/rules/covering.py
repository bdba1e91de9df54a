"""Sequential covering, in which a rule is added only if a check of the whole list allows it."""

import random
from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from relrl.kernels import Flags
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.graph import Layout
from relrl.learners.rules.language import Clause, RuleList
from relrl.learners.rules.pool import Columns, build_pool
from relrl.learners.rules.questions import Matcher
from relrl.learners.rules.scene import Scene
from relrl.learners.rules.search import Taste
from relrl.learners.rules.vocabulary import Vocabulary

SEARCHES = 4
CHECKS = 10

_SAMPLE = 1200
_FEWEST_SAMPLED = 60

_Verdict = TypeVar("_Verdict")


class Approach(NamedTuple):
    """How to go about learning. No one approach suits all domains."""

    vocabulary: Vocabulary
    depth: int
    all_states: bool
    """Whether a list must work from all solvable states of an example, or just from its start."""
    thrift: float
    """The size that it is worth to save plans the length of an optimal one."""
    by_cost: bool = False
    """Whether plans are measured by their cost, and not by their steps."""


class Coverer(ABC, Generic[_Verdict]):
    """Finds rule lists that are safe on some examples. A subclass says what is safe, and what a list wastes."""

    def __init__(self, layout: Layout, approach: Approach, budget: Budget, rng: random.Random) -> None:
        self.vocabulary, self.matcher = approach.vocabulary, Matcher(layout, approach.vocabulary)
        self._approach, self._budget, self._rng = approach, budget, np.random.default_rng(rng.getrandbits(64))
        self._first: tuple[Flags, list[Columns]] | None = None

    def cover(self, taste: Taste, earlier: RuleList, most: int) -> tuple[RuleList, bool]:
        """A safe list that starts with what is still safe of an earlier one, and whether it covers every state."""
        clauses: RuleList = ()
        for clause in earlier:
            if self._may_keep(clauses, clause):
                clauses = (*clauses, clause)
        verdict = self._check(clauses)
        sampled, pool = self._first or (np.zeros(self.matcher.graph.size, np.bool_), [])
        while verdict and len(clauses) < most:
            open_states = self._open_states(clauses, verdict)
            if not open_states.any():
                return clauses, True
            resampled = np.count_nonzero(open_states & sampled) < min(_FEWEST_SAMPLED, 0.3 * open_states.sum())
            if resampled:
                sampled, pool = self._sample(open_states)
                if not clauses:
                    self._first = sampled, pool
            found = self._next_rule(clauses, verdict, open_states, pool, taste)
            if found:
                clauses, verdict = (*clauses, found[0]), found[1]
            elif resampled or not (open_states & ~sampled).any():
                break
            else:
                sampled = np.zeros_like(sampled)
        return clauses, False

    @abstractmethod
    def waste(self, clauses: RuleList) -> float:
        """How far a list falls short of the optimum, as a size. It is infinite unless the list is safe and complete."""

    def proof(self, clauses: RuleList) -> tuple[int, int]:
        """The numbers of problems, and of states in them, from which a list is proved to reach the goal."""
        return 0, 0

    @abstractmethod
    def _check(self, clauses: RuleList) -> _Verdict | None:
        """A safe list's values, with the best action in the states that it does not cover."""

    @abstractmethod
    def _may_keep(self, clauses: RuleList, clause: Clause) -> bool:
        """Whether an earlier list's rule may come next."""

    @abstractmethod
    def _open_states(self, clauses: RuleList, verdict: _Verdict) -> Flags:
        """The states that still need a rule."""

    @abstractmethod
    def _next_rule(
        self, clauses: RuleList, verdict: _Verdict, open_states: Flags, pool: list[Columns], taste: Taste
    ) -> tuple[Clause, _Verdict] | None:
        """The best rule that is safe. A rule that is not teaches the search which edges to avoid."""

    def _sample(self, open_states: Flags) -> tuple[Flags, list[Columns]]:
        """Small examples get more than their share, as each was added for what it shows."""
        layout, states = self.matcher.graph, np.flatnonzero(open_states).astype(np.int32)
        example = layout.example_of[states]
        waits = self._rng.exponential(size=len(states)) * np.bincount(example)[example] ** 0.7
        states = np.sort(states[np.argsort(waits)[:_SAMPLE]])
        sampled = np.zeros_like(open_states)
        sampled[states] = True
        scene = Scene(layout, self.vocabulary, states)
        return sampled, build_pool(scene, self._approach.depth, self._rng, self._budget)
