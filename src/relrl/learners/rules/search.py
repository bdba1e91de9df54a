"""Beam search for the next rule. Rules are scored by states, since one bad match spoils a state."""

import math
from typing import NamedTuple

import numpy as np

from relrl.kernels import Bits, Flags, IndexMatrix, Indices, Reals, inline, kernel
from relrl.learners.rules import bits
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.language import NEGATION_SIZE, Clause
from relrl.learners.rules.pool import Columns

_MOST_CONDITIONS = 4
_BEAM = 2
_MARGIN = 1.5  # how far below the best score a rule is still worth finding, as the best may prove unsafe
_SMALLEST_CONDITION = 1.3

# What is counted: the states with any match, a bad one, a fatal one, and a good one.
_ANY, _BAD, _FATAL, _GOOD = range(4)
# What is ranked: finished rules, those without a bad match, and two views of what is worth refining.
_FINISHED, _PURE, _BROAD, _PRECISE = range(4)
_KEPT = (4, 2, _BEAM, _BEAM)


class Taste(NamedTuple):
    """A rule scores log(states where all its matches are good) - alpha * size - beta * (share with a bad match)."""

    alpha: float
    beta: float


class Labels(NamedTuple):
    """The states to cover, the edges that make no progress, and those that no rule may match."""

    open_states: Flags
    bad: Flags
    fatal: Flags


class _Node(NamedTuple):
    clause: Clause
    pairs: Bits
    size: float
    bad_states: int
    hope: float
    """The score of the clause if it lost all bad matches and no good one."""


def candidates(pool: list[Columns], labels: Labels, taste: Taste, budget: Budget) -> list[Clause]:
    """Clauses with no fatal match on the pool's sample, best first."""
    scores: dict[Clause, float] = {}
    searches = [_Search(columns, labels, taste, scores) for columns in pool]
    for _ in range(_MOST_CONDITIONS):
        for search in sorted(searches, key=lambda search: -max((node.hope for node in search.beam), default=0)):
            search.deepen(budget)
    return sorted(scores, key=lambda clause: -scores[clause])


class _Search:
    """The beam of one schema. Finished clauses go into `scores`, which all schemas share."""

    def __init__(self, columns: Columns, labels: Labels, taste: Taste, scores: dict[Clause, float]) -> None:
        self._columns, self._taste, self._scores = columns, taste, scores
        edges, sources = columns.edges, columns.pairs.scene.graph.source[columns.edges]
        is_open, bad, fatal = labels.open_states[sources], labels.bad[edges], labels.fatal[edges]
        kinds = [is_open, is_open & (bad | fatal), is_open & fatal, is_open & ~bad & ~fatal]
        self._masks = [columns.pack(kind) for kind in kinds]
        counts = [len(np.unique(sources[kind])) for kind in kinds]
        self._logarithms = np.log(np.arange(2 * counts[_ANY] + 3).clip(1e-9))
        clause, clean = Clause(columns.schema), counts[_ANY] - counts[_BAD]
        if clean and not counts[_FATAL]:
            scores[clause] = math.log(clean) - taste.beta * counts[_BAD] / counts[_ANY]
        promising = counts[_BAD] and counts[_GOOD]
        self.beam = [_Node(clause, self._masks[_ANY], 0.0, counts[_BAD], math.log(counts[_GOOD]))] if promising else []

    def deepen(self, budget: Budget) -> None:
        """Add one condition to each clause of the beam."""
        children: dict[int, list[tuple[float, _Node]]] = {_BROAD: [], _PRECISE: []}
        for node in self.beam:
            room = (node.hope - max(self._scores.values(), default=-math.inf) + _MARGIN) / self._taste.alpha
            counts = self._count(node, int(np.searchsorted(self._columns.sizes, room)), budget)
            ranking = _Ranking(np.full(16, -np.inf), np.zeros(16, np.int32))
            parent = _Parent(*self._taste, node.size, node.bad_states)
            _rank(counts, self._columns.sizes, self._logarithms, parent, ranking)
            for kind, kept in enumerate(_KEPT):
                for place in range(4 * kind, 4 * kind + kept):
                    if (score := float(ranking.scores[place])) > -math.inf:
                        child = self._child(node, int(ranking.entries[place]), counts)
                        if kind in children:
                            children[kind].append((score, child))
                        else:
                            self._scores[child.clause] = score
        beam: dict[Clause, _Node] = {}
        for scored in children.values():
            best = {child.clause: child for _, child in sorted(scored, key=lambda pair: -pair[0])}
            beam |= dict(list(best.items())[:_BEAM])
        self.beam = list(beam.values())

    def _count(self, node: _Node, width: int, budget: Budget) -> IndexMatrix:
        """Row `2 * kind + positive` has, for each column, the states of that kind that are left."""
        columns, counts, scratch = self._columns, np.zeros((8, width), np.int32), np.empty((2, width), np.uint64)
        for kind, mask in enumerate(self._masks):
            pairs = node.pairs & mask
            bits.count_states(columns.matrix, columns.groups, pairs, scratch, counts[2 * kind], counts[2 * kind + 1])
            budget.spend(width * (int(np.count_nonzero(pairs)) // 2 + 5) + 25_000)
        return counts

    def _child(self, node: _Node, entry: int, counts: IndexMatrix) -> _Node:
        column, positive = divmod(entry, 2)
        clause = node.clause.with_conditions(*node.clause.conditions, self._columns.condition(column, bool(positive)))
        holds = self._columns.matrix[:, column]
        size = node.size + self._columns.sizes[column] + NEGATION_SIZE * (not positive)
        hope = math.log(counts[2 * _GOOD + positive, column]) - self._taste.alpha * size
        pairs = node.pairs & (holds if positive else ~holds)
        return _Node(clause, pairs, size, int(counts[2 * _BAD + positive, column]), hope)


class _Parent(NamedTuple):
    alpha: float
    beta: float
    size: float
    bad_states: int


class _Ranking(NamedTuple):
    """Four places for each kind of ranking, best first. An entry is `2 * column + positive`."""

    scores: Reals
    entries: Indices


@kernel
def _rank(counts: IndexMatrix, sizes: Reals, log: Reals, parent: _Parent, ranking: _Ranking) -> None:
    for entry in range(2 * counts.shape[1]):
        column, positive = entry >> 1, entry & 1
        states, bad = counts[2 * _ANY + positive, column], counts[2 * _BAD + positive, column]
        fatal, good = counts[2 * _FATAL + positive, column], counts[2 * _GOOD + positive, column]
        if not good:
            continue
        penalty = parent.alpha * (parent.size + sizes[column] + (0.0 if positive else NEGATION_SIZE))
        if states > bad and not fatal:
            score = log[states - bad] - penalty - parent.beta * bad / states
            _offer(ranking, _FINISHED, score, entry)
            if not bad:
                _offer(ranking, _PURE, score, entry)
        if 0 < bad < parent.bad_states:
            precision = log[2 * (states - bad) + 1] - log[2 * states + 2]
            _offer(ranking, _BROAD, log[good] - penalty - 2 * (bad + fatal) / states, entry)
            _offer(ranking, _PRECISE, log[good] - 0.7 * penalty + precision - 2 * fatal / states, entry)


@inline
def _offer(ranking: _Ranking, kind: int, score: float, entry: int) -> None:
    place = 4 * kind + 3
    if score > ranking.scores[place]:
        while place > 4 * kind and score > ranking.scores[place - 1]:
            ranking.scores[place], ranking.entries[place] = ranking.scores[place - 1], ranking.entries[place - 1]
            place -= 1
        ranking.scores[place], ranking.entries[place] = score, entry
