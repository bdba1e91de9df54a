"""Covering by values: a list is safe if it never gives up, and it wastes the probability and the cost that it loses."""

import functools
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from relrl.kernels import Flags, Indices, Reals
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.covering import CHECKS, SEARCHES, Approach, Coverer
from relrl.learners.rules.graph import Layout
from relrl.learners.rules.language import Clause, RuleList
from relrl.learners.rules.pool import Columns
from relrl.learners.rules.search import Labels, Taste, candidates
from relrl.learners.rules.values.example import Shortfall, ValuedExample
from relrl.learners.rules.values.iteration import Values
from relrl.learners.rules.values.process import NEGLIGIBLE, first_matches

_CERTAIN_FAILURE = 300  # as a size; one chance in a hundred is a tenth of that
_PATIENT_RULES = 6


class Verdict(NamedTuple):
    """A list's values on each example, the states that it covers, those that it can reach, and its waste."""

    values: list[Values]
    covered: Flags
    reached: Flags
    waste: float


class ValueCoverer(Coverer[Verdict]):
    """Waste grows as the root of the mean loss, since a fault that is rare here is common on large problems."""

    def __init__(
        self, examples: Sequence[ValuedExample], approach: Approach, budget: Budget, rng: random.Random
    ) -> None:
        self._examples = sorted(examples, key=len)
        self._layout = layout = Layout(self._examples)
        super().__init__(layout, approach, budget, rng)
        self._edges = [slice(*ends) for ends in pairwise(np.searchsorted(layout.source, layout.first_state))]
        counts = [e.alive if approach.all_states else int(e.starts.sum()) for e in self._examples]
        self._weights = (1 / np.sqrt(np.maximum(1, counts)) / np.sqrt(counts).sum()).tolist()
        self._idle = np.concatenate([e.process.idle & e.process.tried for e in self._examples])
        moves = np.concatenate([~e.process.idle for e in self._examples])
        risk, cost = self._regrets([example.process.optimum for example in self._examples])
        # The typical mistake is the unit of loss, as rewards may have any scale.
        self._slip = _median(risk[moves], NEGLIGIBLE)
        self._detour = _median(cost[moves & (risk <= NEGLIGIBLE)], 1e-4 * np.abs(cost[moves]).max(initial=0))
        for example in self._examples:
            example.assume_detours(self._detour)
        self._verdict = functools.lru_cache(4)(self._find_verdict)
        self.thrift, self._allowance, self._leniency = approach.thrift, 0.0, 0.0

    def cover(self, taste: Taste, earlier: RuleList, most: int) -> tuple[RuleList, bool]:
        self._allowance, self._leniency = self._rng.uniform(1, 8), self._rng.uniform(0.1, 0.7) ** 2
        self._verdict.cache_clear()  # The thrift may have changed.
        return super().cover(taste, earlier, most)

    def waste(self, clauses: RuleList) -> float:
        return self._waste(clauses, all_states=self._approach.all_states)

    def with_last_resort(self, clauses: RuleList) -> RuleList:
        """A list that acts in any state, by the least harmful of the actions that have always been legal, if any."""
        layout, cost = self._layout, self._regrets([example.process.optimum for example in self._examples]).cost
        kinds = {schema: layout.schema == schema for schema in np.unique(layout.schema).tolist()}
        always = [Clause(s) for s, edges in kinds.items() if len(np.unique(layout.source[edges])) == layout.alive.sum()]
        if not always or set(always) & set(clauses):
            return clauses
        return (*clauses, min(always, key=lambda clause: cost[kinds[clause.schema]].mean().round(6)))

    def never_gives_up(self, clauses: RuleList) -> bool:
        """From any state, whatever the approach."""
        return self._waste(clauses, all_states=True) < math.inf

    def _waste(self, clauses: RuleList, *, all_states: bool) -> float:
        taken, pairs = self._choose(clauses)[0], zip(self._examples, self._edges, strict=True)
        return self._total(example.shortfall(taken[edges], all_states=all_states) for example, edges in pairs)

    def _check(self, clauses: RuleList) -> Verdict | None:
        verdict = self._verdict(clauses)
        return verdict if verdict.waste < math.inf else None

    def _may_keep(self, clauses: RuleList, clause: Clause) -> bool:
        return self._verdict((*clauses, clause)).waste <= self._verdict(clauses).waste + self._allowed(clauses)

    def _open_states(self, clauses: RuleList, verdict: Verdict) -> Flags:
        risk = np.concatenate([values.risk for values in verdict.values])
        return verdict.reached & ~verdict.covered & (risk < 1)

    def _next_rule(
        self, clauses: RuleList, verdict: Verdict, open_states: Flags, pool: list[Columns], taste: Taste
    ) -> tuple[Clause, Verdict] | None:
        """The best rule that wastes little, or else the one that wastes least for each state that it covers."""
        source = self._layout.source
        risk, cost = self._regrets(verdict.values)
        bad = (risk > self._leniency * self._slip) | (cost > self._leniency * self._detour)
        before = np.concatenate([values.risk for values in verdict.values])[source]
        fatal = bad & (self._idle | (before + risk > 1 - NEGLIGIBLE))
        tried: dict[Clause, float] = {}
        for clause in self._proposals(pool, Labels(open_states, bad, fatal), taste):
            if clause in tried:
                continue
            outcome = self._verdict((*clauses, clause))
            covered, harm = np.count_nonzero(open_states & outcome.covered), outcome.waste - verdict.waste
            if covered and harm <= self._allowed(clauses):
                return clause, outcome
            # By the root, a rule that does harm everywhere would seem to do little in each state.
            tried[clause] = (outcome.waste**2 - verdict.waste**2) / covered if covered else math.inf
            edges = self.matcher.edges(clause)
            edges = edges[bad[edges] & open_states[source[edges]]]
            fatal[edges[self._worst(outcome.values, verdict.values, edges)]] = True
        least = min(tried, key=tried.__getitem__, default=None)
        return (least, self._verdict((*clauses, least))) if least and tried[least] < math.inf else None

    def _proposals(self, pool: list[Columns], labels: Labels, taste: Taste) -> Iterator[Clause]:
        """Each search avoids the edges that have been marked fatal by then."""
        for search in range(SEARCHES):
            fatal = labels.bad if search == SEARCHES - 1 else labels.fatal
            yield from candidates(pool, labels._replace(fatal=fatal), taste, self._budget)[: CHECKS // 2]
        yield from (Clause(columns.schema) for columns in pool)

    def _allowed(self, clauses: RuleList) -> float:
        """A list that grows long is chasing an optimum that rules cannot express."""
        return self._allowance * 1.3 ** max(0, len(clauses) - _PATIENT_RULES)

    def _worst(self, after: list[Values], before: list[Values], edges: Indices) -> Flags:
        """Those of some edges that are most to blame for a loss."""
        pairs = zip(self._examples, after, strict=True)
        risk, cost = _joined(example.process.of_edges(values) for example, values in pairs)
        base, source = _joined(before), self._layout.source[edges]
        loss = risk[edges] - base.risk[source]
        if loss.max(initial=0) <= NEGLIGIBLE:
            loss = cost[edges] - base.cost[source]
        worst: Flags = loss >= loss.max(initial=0) / 2
        return worst

    def _find_verdict(self, clauses: RuleList) -> Verdict:
        """States that the list does not cover take their best action."""
        taken, covered = self._choose(clauses)
        taken |= ~covered[self._layout.source]
        values, reached, shortfalls, all_states = [], [], [], self._approach.all_states
        for example, edges, first in zip(self._examples, self._edges, self._layout.first_state, strict=False):
            process, own, chosen = example.process, covered[first : first + len(example)], taken[edges]
            values.append(process.values(chosen, own) if own.any() else process.optimum)
            if not all_states:
                risk, cost = process.regrets(values[-1])
                chosen = chosen & (own[process.source] | (risk <= NEGLIGIBLE) & (cost <= 0.01 * self._detour))
            reached.append(example.states if all_states else process.reached(chosen, example.starts))
            shortfalls.append(example.compare(values[-1], chosen, all_states=all_states))
        self._budget.spend(80_000 * len(values) + (2 if all_states else 30) * len(taken))
        return Verdict(values, covered, np.concatenate(reached), self._total(shortfalls))

    def _choose(self, clauses: RuleList) -> tuple[Flags, Flags]:
        self._budget.spend(30_000 + 3_000 * len(self._examples) + (1 + len(clauses) // 3) * len(self._layout.source))
        return first_matches(self.matcher(clauses), self._layout.source, self._layout.size)

    def _total(self, shortfalls: Iterable[Shortfall]) -> float:
        risk = cost = 0.0
        for weight, shortfall in zip(self._weights, shortfalls, strict=True):
            if shortfall.gives_up:
                return math.inf
            risk, cost = risk + weight * shortfall.risk, cost + weight * shortfall.cost
        # Rounding keeps the last bits of a sum, which may differ between machines, from deciding anything.
        return round(_CERTAIN_FAILURE * math.sqrt(risk) + self.thrift / 2 * math.sqrt(cost / self._detour), 2)

    def _regrets(self, values: list[Values]) -> Values:
        return _joined(example.process.regrets(own) for example, own in zip(self._examples, values, strict=True))


def _joined(parts: Iterable[Values]) -> Values:
    return Values(*map(np.concatenate, zip(*parts, strict=True)))


def _median(losses: Reals, least: float) -> float:
    losses = losses[losses > least]
    return float(np.median(losses)) if len(losses) else 1.0
