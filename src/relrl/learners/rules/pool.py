"""Every condition up to a size that tells some of a sample's pairs apart, as a column of bits."""

import bisect
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from relrl.kernels import BitMatrix, Bits, Flags, Indices
from relrl.learners.rules import bits
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.language import Condition, Form, Path, Question, form_size
from relrl.learners.rules.novelty import Novelty
from relrl.learners.rules.paths import Batch, enumerate_paths
from relrl.learners.rules.questions import Pairs
from relrl.learners.rules.scene import Origin, Scene

_ACTIONS_PER_STATE = 24
_LONGEST_PATH = {Question.ANY: 3, Question.OTHER: 3}


class _Part(NamedTuple):
    """The conditions of one form on the paths `paths[kept]`."""

    size: float
    form: Form
    paths: list[Path]
    kept: Indices
    matrix: BitMatrix


class Columns:
    """One schema's conditions, by size. A row is about 64 states, and has one action of each."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs, self.schema, self.edges = pairs, pairs.schema, pairs.edges
        _, first, state, counts = np.unique_all(pairs.scene.graph.source[pairs.edges])
        order = np.argsort(-counts, kind="stable")
        place = np.argsort(order)[state]
        self.groups = np.cumsum([0, *counts[order][::64]], dtype=np.int32)
        self._row = (self.groups[place >> 6] + np.arange(len(state)) - first[state]).astype(np.int32)
        self._bit = (place & 63).astype(np.uint64)
        self._forms: dict[tuple[Origin, int], list[Form]] = defaultdict(list)
        for form, sorts in pairs.sorts.items():
            self._forms[sorts].append(form)
        self._novelty = Novelty(len(pairs.states), pairs.states)
        self._no_columns: BitMatrix = np.empty((self.groups[-1], 0), np.uint64)
        self._parts: list[_Part] = []

    def pack(self, flags: Flags) -> Bits:
        """A flag for each edge, as a column."""
        column = np.zeros(64 * self.groups[-1], np.bool_)
        column[64 * self._row[flags] + self._bit[flags].astype(np.int32)] = True
        return np.packbits(column, bitorder="little").view(np.uint64)

    def unpack(self, most: int) -> NDArray[np.bool_]:
        """For each edge, the answers of the smallest conditions."""
        return (self.matrix[self._row, :most] >> self._bit[:, None] & np.uint64(1)).astype(np.bool_)

    def add(self, batch: Batch) -> int:
        """Take up the conditions on some paths that are new, also when negated. Returns the work done."""
        work = 0
        for form in self._forms[batch.origin, batch.sort]:
            if batch.size > _LONGEST_PATH.get(form.question, batch.size) or (not batch.size and form.question):
                continue
            paths, sets = batch.paths, batch.sets
            if form.question in _LONGEST_PATH:
                asked = [
                    at for at, path in enumerate(paths) if self.pairs.scene.vocabulary.can_ask(form.question, path)
                ]
                paths, sets = [paths[at] for at in asked], sets.take(asked, axis=1)
            answers = self.pairs.ask(form, sets)
            new = self._novelty.new_columns(answers)
            matrix = np.zeros((self.groups[-1], len(new)), np.uint64)
            bits.move_bits(answers.take(new, axis=1), self.pairs.slot, self.pairs.bit, matrix, self._row, self._bit)
            self._parts.append(_Part(form_size(form, batch.size), form, paths, new, matrix))
            work += 4 * answers.size + len(new) * len(self.edges) // 2
        return work

    def finish(self) -> None:
        parts = sorted(self._parts, key=lambda part: part.size)
        self.matrix = np.concatenate([self._no_columns, *(part.matrix for part in parts)], axis=1)
        lengths = [len(part.kept) for part in parts]
        self.sizes = np.repeat([part.size for part in parts], lengths).astype(np.float64)
        self._starts = np.cumsum([0, *lengths]).tolist()
        self._parts = [part._replace(matrix=self._no_columns) for part in parts]
        del self._novelty

    def condition(self, column: int, positive: bool) -> Condition:
        index = bisect.bisect_right(self._starts, column) - 1
        part = self._parts[index]
        return Condition(part.form, part.paths[part.kept[column - self._starts[index]]], positive)


def build_pool(
    scene: Scene, depth: int, rng: np.random.Generator, budget: Budget, edges: Indices | None = None
) -> list[Columns]:
    """The conditions of each schema that has actions in a scene, with paths of at most `depth` symbols."""
    graph = scene.graph
    if edges is None:
        sampled = np.zeros(graph.size, np.bool_)
        sampled[scene.states] = True
        edges = np.flatnonzero(sampled[graph.source]).astype(np.int32)
    pool = [
        Columns(Pairs(scene, schema, _thin(edges[graph.schema[edges] == schema], graph.source, rng)))
        for schema in np.unique(graph.schema[edges]).tolist()
    ]
    origins = dict.fromkeys(origin for columns in pool for origin, _ in columns.pairs.sorts.values())
    for batch in enumerate_paths(scene, list(origins), depth, rng, budget):
        budget.spend(sum(columns.add(batch) for columns in pool))
    for columns in pool:
        columns.finish()
    return pool


def _thin(edges: Indices, sources: Indices, rng: np.random.Generator) -> Indices:
    edges = edges[np.lexsort((rng.random(len(edges)), sources[edges]))]
    return edges[np.arange(len(edges)) - np.searchsorted(sources[edges], sources[edges]) < _ACTIONS_PER_STATE]
