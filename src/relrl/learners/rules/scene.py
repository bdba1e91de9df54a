"""The sets that paths denote in many states at once.

States are packed 64 to a page, each page from one example. A set has a word for each object of its sort on each page,
with a bit for each state. The set of a path from a parameter has those words for each value of the parameter.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from relrl.kernels import BitMatrix, Bits, IndexMatrix, Indices
from relrl.learners.rules import bits
from relrl.learners.rules.graph import Layout
from relrl.learners.rules.language import Move, Step
from relrl.learners.rules.vocabulary import Vocabulary

Origin = int | None
"""The sort of the parameter that a path starts from, if it does."""


class _Rows(NamedTuple):
    """The rows of a set: where each page's begin, and each row's page, value of the parameter and object."""

    start: Indices
    page: Indices
    parameter: Indices
    member: Indices


class _Links(NamedTuple):
    sources: Indices
    targets: Indices
    words: Bits


class Scene:
    """Some of a graph's states, in ascending order."""

    def __init__(self, graph: Layout, vocabulary: Vocabulary, states: Indices) -> None:
        self.graph, self.vocabulary, self.states = graph, vocabulary, states
        bounds = np.searchsorted(states, graph.first_state)
        counts = np.diff(bounds)
        pages = -(-counts // 64)
        first_page = np.cumsum(pages) - pages
        self.page_example = np.repeat(np.arange(len(counts)), pages)
        place = np.arange(len(states)) + np.repeat(64 * first_page - bounds[:-1], counts)
        self.page, self.bit = np.zeros(graph.size, np.int32), np.zeros(graph.size, np.uint64)
        self.page[states], self.bit[states] = place >> 6, place & 63
        self._live = np.zeros(len(self.page_example), np.uint64)
        np.bitwise_or.at(self._live, self.page[states], np.uint64(1) << self.bit[states])
        self.sizes = {
            sort: np.array([example.sizes[sort] for example in graph.examples], np.int32)[self.page_example]
            for sort in vocabulary.sorts
        }
        links, words = [], []
        for index in np.flatnonzero(counts):
            example, own = graph.examples[index], states[bounds[index] : bounds[index + 1]] - graph.first_state[index]
            packed = _pack(example.truth[:, own])[example.links[:, 3]]
            link, page = np.nonzero(packed)
            links.append(np.column_stack([example.links[link, :3], page + first_page[index]]))
            words.append(packed[link, page])
        table = np.concatenate(links)
        order = np.argsort(
            table[:, 0].astype(np.int16 if len(vocabulary.features) < 2**15 else np.int32), kind="stable"
        )
        self._table: IndexMatrix = table[order]
        self._words = np.concatenate(words)[order]
        self._first_link = np.searchsorted(self._table[:, 0], np.arange(len(vocabulary.features) + 1))
        self.rows, self._links, self._filter = cache(self._find_rows), cache(self._find_links), cache(self._find_filter)

    def has(self, feature: int) -> bool:
        """Whether a feature holds anywhere."""
        return bool(self._first_link[feature] < self._first_link[feature + 1])

    def start(self, origin: Origin, sort: int) -> BitMatrix:
        """The set of the empty path."""
        rows = self.rows(origin, sort)
        return (self._live[rows.page] * ((rows.parameter == rows.member) | (origin is None)))[:, None]

    def take(self, step: Step, origin: Origin, sets: BitMatrix) -> BitMatrix:
        """The sets one step on."""
        if step.move in (Move.KEEP, Move.DROP):
            members = self._filter(step.feature, origin)
            return sets & (members if step.move == Move.KEEP else ~members)
        height = len(self.rows(origin, self.vocabulary.features[step.feature].target_sort).page)
        reached, links = np.zeros((height, sets.shape[1]), np.uint64), self._links(step.feature, origin)
        bits.image(sets, *links, reached)
        while step.move == Move.REPEAT:
            before = reached.copy()
            bits.image(reached, *links, reached)
            if np.array_equal(before, reached):
                break
        return reached

    def _find_rows(self, origin: Origin, sort: int) -> _Rows:
        sizes = self.sizes[sort]
        heights = sizes if origin is None else sizes * self.sizes[origin]
        page, within = _runs(heights)
        return _Rows((np.cumsum(heights) - heights).astype(np.int32), page, *np.divmod(within, sizes[page]))

    def _find_links(self, index: int, origin: Origin) -> _Links:
        feature, span = self.vocabulary.features[index], slice(*self._first_link[index : index + 2])
        (_, source, target, page), words = self._table[span].T, self._words[span]
        link, parameter = _runs(np.ones_like(page) if origin is None else self.sizes[origin][page])
        page = page[link]
        sources, targets = (
            (self.rows(origin, sort).start[page] + parameter * self.sizes[sort][page] + member[link]).astype(np.int32)
            for sort, member in ((feature.source_sort, source), (feature.target_sort, target))
        )
        return _Links(sources, targets, words[link])

    def _find_filter(self, feature: int, origin: Origin) -> BitMatrix:
        sort = self.vocabulary.features[feature].source_sort
        if origin is None:
            return self.take(Step(Move.FOLLOW, feature), None, self.start(None, sort))
        rows = self.rows(origin, sort)
        return self._filter(feature, None)[self.rows(None, sort).start[rows.page] + rows.member]


def _runs(lengths: Indices) -> tuple[Indices, Indices]:
    """For runs of these lengths laid end to end, each place's run and its position in that run."""
    run = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    return run, (np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]).astype(np.int32)


def _pack(flags: np.ndarray[tuple[int, int], np.dtype[np.bool_]]) -> BitMatrix:
    packed = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return packed.view(np.uint64)
