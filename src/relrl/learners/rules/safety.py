"""Covering where there is no chance: a list is safe if it reaches the goal, however ties are broken."""

import math
import random
from collections.abc import Sequence

import numpy as np

from relrl.kernels import Flags
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.covering import CHECKS, SEARCHES, Approach, Coverer
from relrl.learners.rules.example import Example
from relrl.learners.rules.graph import NO_RULE, Graph, Verdict
from relrl.learners.rules.language import Clause, RuleList
from relrl.learners.rules.pool import Columns
from relrl.learners.rules.search import Labels, Taste, candidates
from relrl.worlds.space import UNSOLVABLE


class SureCoverer(Coverer[Verdict]):
    """A list wastes `thrift` times its stretch: the mean of its longest plans over the optimum."""

    def __init__(self, examples: Sequence[Example], approach: Approach, budget: Budget, rng: random.Random) -> None:
        self._graph = graph = Graph(examples, by_cost=approach.by_cost)
        super().__init__(graph, approach, budget, rng)
        self._starts = graph.alive if approach.all_states else graph.starts
        self._states = np.flatnonzero(self._starts).astype(np.int32)
        self._weights = graph.weights(self._states)
        self._notable = np.minimum(graph.weight, int(np.median(graph.weight)))
        self._optimum = int(self._weights @ graph.optimum[self._states])

    def waste(self, clauses: RuleList) -> float:
        safe, verdict = self._sweep(clauses, partial=False)
        steps = int(self._weights @ verdict.steps[self._states]) if safe else math.inf
        return self._approach.thrift * (steps / self._optimum)

    def proof(self, clauses: RuleList) -> tuple[int, int]:
        graph = self._graph
        sure = graph.check(self.matcher(clauses), self._starts, partial=False, whole=True)[1].steps < UNSOLVABLE
        return int(np.count_nonzero(sure & graph.starts)), int(np.count_nonzero(sure & graph.alive))

    def _check(self, clauses: RuleList) -> Verdict | None:
        safe, verdict = self._sweep(clauses, partial=True)
        return verdict if safe else None

    def _may_keep(self, clauses: RuleList, clause: Clause) -> bool:
        return bool(self._check((*clauses, clause)))

    def _open_states(self, clauses: RuleList, verdict: Verdict) -> Flags:
        uncovered: Flags = verdict.rule == NO_RULE
        return self._graph.reached(self.matcher(clauses), self._starts, verdict) & uncovered

    def _next_rule(
        self, clauses: RuleList, verdict: Verdict, open_states: Flags, pool: list[Columns], taste: Taste
    ) -> tuple[Clause, Verdict] | None:
        graph = self._graph
        after = verdict.steps[graph.target]
        bad = after + graph.weight - verdict.steps[graph.source] >= self._notable
        fatal = (after == UNSOLVABLE) | (graph.source == graph.target)
        for search in range(SEARCHES):
            last = search == SEARCHES - 1
            proposals = candidates(pool, Labels(open_states, bad, bad if last else fatal), taste, self._budget)
            for clause in proposals[: CHECKS * (4 if last else 1)]:
                safe, outcome = self._sweep((*clauses, clause), partial=True, whole=True)
                if safe:
                    return clause, outcome
                edges = self.matcher.edges(clause)
                fatal[edges[bad[edges] & (outcome.steps[graph.target[edges]] == UNSOLVABLE)]] = True
        return None

    def _sweep(self, clauses: RuleList, *, partial: bool, whole: bool = False) -> tuple[bool, Verdict]:
        """Whether a list is safe, as `Graph.check` has it."""
        graph = self._graph
        failure, verdict = graph.check(self.matcher(clauses), self._starts, partial=partial, whole=whole)
        swept = graph.size if whole or failure < 0 else failure
        self._budget.spend(60_000 + len(graph.source) // 4 + (40 if partial else 20) * swept)
        return failure < 0, verdict
