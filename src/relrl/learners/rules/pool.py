"""Every condition up to a size that tells some of a sample's pairs apart, as a column of bits."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relrl.kernels import BitMatrix, Bits, Flags, Indices
from relrl.learners.rules import bits
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.language import Condition, Form, Move, Path, Question, Step, form_size, is_anchored
from relrl.learners.rules.questions import Pairs
from relrl.learners.rules.scene import Origin, Scene

_ACTIONS_PER_STATE = 24
_WORDS_PER_LEVEL = 20_000_000
_LONGEST_PATH = {Question.ANY: 3, Question.OTHER: 3}


class Batch(NamedTuple):
    """Paths of one size, with their sets as columns."""

    origin: Origin
    sort: int
    size: int
    paths: list[Path]
    sets: BitMatrix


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
        self._seen = set(self._hash(np.zeros((len(pairs.states), 1), np.uint64)))
        self._parts: list[tuple[float, Form, list[Path], BitMatrix]] = []

    def pack(self, flags: Flags) -> Bits:
        """A flag for each edge, as a column."""
        column = np.zeros(64 * self.groups[-1], np.bool_)
        column[64 * self._row[flags] + self._bit[flags].astype(np.int32)] = True
        return np.packbits(column, bitorder="little").view(np.uint64)

    def add(self, batch: Batch) -> int:
        """Take up the conditions on some paths that are new, also when negated. Returns the work done."""
        work = 0
        for form in self._forms[batch.origin, batch.sort]:
            if batch.size > _LONGEST_PATH.get(form.question, batch.size) or (not batch.size and form.question):
                continue
            answers = self.pairs.ask(form, batch.sets)
            new = _unseen(self._hash(answers), self._seen)
            matrix = np.zeros((self.groups[-1], len(new)), np.uint64)
            bits.move_bits(answers.take(new, axis=1), self.pairs.slot, self.pairs.bit, matrix, self._row, self._bit)
            self._parts.append((form_size(form, batch.size), form, [batch.paths[index] for index in new], matrix))
            work += 4 * answers.size + len(new) * len(self.edges) // 2
        return work

    def finish(self) -> None:
        parts = sorted(self._parts, key=lambda part: part[0])
        self.matrix = np.concatenate([np.empty((self.groups[-1], 0), np.uint64), *(part[3] for part in parts)], axis=1)
        lengths = [len(part[2]) for part in parts]
        self.sizes = np.repeat([part[0] for part in parts], lengths).astype(np.float64)
        self._starts, self._named = np.cumsum([0, *lengths]), [part[1:3] for part in parts]
        del self._parts, self._seen

    def condition(self, column: int, positive: bool) -> Condition:
        part = int(np.searchsorted(self._starts, column, "right")) - 1
        form, paths = self._named[part]
        return Condition(form, paths[column - self._starts[part]], positive)

    def _hash(self, answers: BitMatrix) -> list[int]:
        # Flipping the columns that hold on the first pair gives a condition and its negation one hash.
        flips = -(answers[self.pairs.slot[0]] >> self.pairs.bit[0] & 1)
        return _hashes(answers, flips, self.pairs.states)


def build_pool(scene: Scene, depth: int, rng: np.random.Generator, budget: Budget) -> list[Columns]:
    """The conditions of each schema that has actions in a scene, with paths of at most `depth` symbols."""
    graph = scene.graph
    sampled = np.zeros(graph.size, np.bool_)
    sampled[scene.states] = True
    edges = np.flatnonzero(sampled[graph.source]).astype(np.int32)
    pool = [
        Columns(Pairs(scene, schema, _thin(edges[graph.schema[edges] == schema], graph.source, rng)))
        for schema in np.unique(graph.schema[edges]).tolist()
    ]
    origins = dict.fromkeys(origin for columns in pool for origin, _ in columns.pairs.sorts.values())
    for batch in _paths(scene, list(origins), depth, rng, budget):
        budget.spend(sum(columns.add(batch) for columns in pool))
    for columns in pool:
        columns.finish()
    return pool


def _thin(edges: Indices, sources: Indices, rng: np.random.Generator) -> Indices:
    edges = edges[np.lexsort((rng.random(len(edges)), sources[edges]))]
    return edges[np.arange(len(edges)) - np.searchsorted(sources[edges], sources[edges]) < _ACTIONS_PER_STATE]


def _paths(
    scene: Scene, origins: list[Origin], depth: int, rng: np.random.Generator, budget: Budget
) -> Iterator[Batch]:
    """Paths by size, leaving out each that denotes the same sets as an earlier one."""
    growers = [_Grower(scene, origin, depth) for origin in origins]
    for grower in growers:
        if grower.origin is not None:
            yield grower.levels[0][0]
    for size in range(1, depth + 1):
        for grower in growers:
            yield from grower.grow(size, rng, budget)


class _Grower:
    """The paths from one origin."""

    def __init__(self, scene: Scene, origin: Origin, depth: int) -> None:
        self.scene, self.origin, self.depth = scene, origin, depth
        sorts = scene.vocabulary.sorts
        self.levels = [
            [Batch(origin, sort, 0, [()], scene.start(origin, sort)) for sort in sorts if origin in (None, sort)]
        ]
        self._steps = {sort: [s for s in scene.vocabulary.steps_from(sort) if scene.has(s.feature)] for sort in sorts}
        self._seen = {sort: set(_hashes(np.zeros_like(scene.start(origin, sort)))) for sort in sorts}

    def grow(self, size: int, rng: np.random.Generator, budget: Budget) -> Iterator[Batch]:
        features = self.scene.vocabulary.features
        jobs = [
            (batch, step)
            for batch in [*self.levels[size - 1], *(self.levels[size - 2] if size > 2 else ())]
            for step in self._steps[batch.sort]
            if self._allows(batch, step, size)
        ]
        words = sum(
            len(b.paths) * len(self.scene.rows(self.origin, features[s.feature].target_sort).page) for b, s in jobs
        )
        found: dict[int, list[tuple[list[Path], BitMatrix]]] = defaultdict(list)
        for batch, step in jobs:
            paths, sets, sort = batch.paths, batch.sets, features[step.feature].target_sort
            if words > _WORDS_PER_LEVEL:
                chosen = np.flatnonzero(rng.random(len(paths)) < _WORDS_PER_LEVEL / words)
                paths, sets = [paths[index] for index in chosen], sets.take(chosen, axis=1)
            reached = self.scene.take(step, self.origin, sets)
            new = _unseen(_hashes(reached), self._seen[sort])
            found[sort].append(([(*paths[index], step) for index in new], reached.take(new, axis=1)))
            budget.spend(4 * reached.size + 20_000)
        self.levels.append([])
        for sort, parts in found.items():
            paths = [path for part, _ in parts for path in part]
            batch = Batch(self.origin, sort, size, paths, np.concatenate([sets for _, sets in parts], axis=1))
            if paths and size < self.depth:
                self.levels[size].append(batch)
            anchored = [index for index, path in enumerate(paths) if is_anchored(path)]
            if len(anchored) < len(paths):
                batch = batch._replace(
                    paths=[paths[index] for index in anchored], sets=batch.sets.take(anchored, axis=1)
                )
            if anchored:
                yield batch

    def _allows(self, batch: Batch, step: Step, size: int) -> bool:
        if step.move == Move.REPEAT:
            # From a parameter, a closure would relate all pairs of objects, which is too many in a large world.
            return self.origin is None and batch.size == size - 2
        if batch.size != size - 1:
            return False
        if step.move == Move.FOLLOW:
            return size > 1 or self.origin is not None
        # A filter on a parameter, at either end of a path, can be a condition of its own.
        return self.origin is None if size == 1 else size < self.depth


def _hashes(matrix: BitMatrix, flips: Bits | None = None, masks: Bits | None = None) -> list[int]:
    if flips is None or masks is None:
        flips, masks = np.zeros(matrix.shape[1], np.uint64), np.zeros(len(matrix), np.uint64)
    hashes = np.zeros(matrix.shape[1], np.uint64)
    bits.hash_columns(matrix, flips, masks, hashes)
    return hashes.tolist()


def _unseen(hashes: list[int], seen: set[int]) -> list[int]:
    new = []
    for index, value in enumerate(hashes):
        if value not in seen:
            seen.add(value)
            new.append(index)
    return new
