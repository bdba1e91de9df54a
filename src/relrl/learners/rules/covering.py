"""Sequential covering, in which a rule is added only if the list stays safe."""

import numpy as np

from relrl.kernels import Flags, Indices
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.graph import NO_RULE, Verdict
from relrl.learners.rules.language import Clause, RuleList
from relrl.learners.rules.pool import Columns, build_pool
from relrl.learners.rules.questions import Matcher
from relrl.learners.rules.scene import Scene
from relrl.learners.rules.search import Labels, Taste, candidates
from relrl.worlds.space import UNSOLVABLE

_SAMPLE = 1200
_FEWEST_SAMPLED = 60
_SEARCHES = 4
_CHECKS = 10


class Coverer:
    """Finds rule lists that reach a goal from all `starts` of a graph, under any tie-break."""

    def __init__(self, matcher: Matcher, starts: Flags, depth: int, rng: np.random.Generator, budget: Budget) -> None:
        self._matcher, self._graph, self._starts = matcher, matcher.graph, starts
        self._depth, self._rng, self._budget = depth, rng, budget
        self._first: tuple[Flags, list[Columns]] | None = None

    def cover(self, taste: Taste, earlier: RuleList, most: int) -> tuple[RuleList, bool]:
        """A safe list that starts with what is still safe of an earlier one, and whether it covers every state."""
        clauses: RuleList = ()
        for clause in earlier:
            if self._check((*clauses, clause)):
                clauses = (*clauses, clause)
        verdict = self._check(clauses)
        sampled, pool = self._first or (np.zeros(self._graph.size, np.bool_), [])
        while verdict and len(clauses) < most:
            open_states = self._graph.reached(self._matcher(clauses), self._starts, verdict) & (verdict.rule == NO_RULE)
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

    def _next_rule(
        self, clauses: RuleList, verdict: Verdict, open_states: Flags, pool: list[Columns], taste: Taste
    ) -> tuple[Clause, Verdict] | None:
        """The best rule that is safe. A rule that is not teaches the search which edges to avoid."""
        graph = self._graph
        after = verdict.steps[graph.target]
        bad = after >= verdict.steps[graph.source]
        fatal = (after == UNSOLVABLE) | (graph.source == graph.target)
        for search in range(_SEARCHES):
            last = search == _SEARCHES - 1
            proposals = candidates(pool, Labels(open_states, bad, bad if last else fatal), taste, self._budget)
            for clause in proposals[: _CHECKS * (4 if last else 1)]:
                safe, outcome = self._matcher.check(
                    (*clauses, clause), self._starts, self._budget, partial=True, whole=True
                )
                if safe:
                    return clause, outcome
                edges: Indices = self._matcher.edges(clause)
                fatal[edges[bad[edges] & (outcome.steps[graph.target[edges]] == UNSOLVABLE)]] = True
        return None

    def _check(self, clauses: RuleList) -> Verdict | None:
        safe, verdict = self._matcher.check(clauses, self._starts, self._budget, partial=True)
        return verdict if safe else None

    def _sample(self, open_states: Flags) -> tuple[Flags, list[Columns]]:
        """Small examples get more than their share, as each was added for what it shows."""
        states = np.flatnonzero(open_states).astype(np.int32)
        example = self._graph.example_of[states]
        waits = self._rng.exponential(size=len(states)) * np.bincount(example)[example] ** 0.7
        states = np.sort(states[np.argsort(waits)[:_SAMPLE]])
        sampled = np.zeros_like(open_states)
        sampled[states] = True
        scene = Scene(self._graph, self._matcher.vocabulary, states)
        return sampled, build_pool(scene, self._depth, self._rng, self._budget)
