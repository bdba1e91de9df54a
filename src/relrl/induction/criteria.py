"""What a leaf predicts, and how good a test is: information gain for classes, and variance for numbers."""

import math
from collections.abc import Sequence
from typing import ClassVar, Protocol

import numpy as np

from relrl.induction.settings import Settings
from relrl.induction.significance import f_test
from relrl.induction.table import Table
from relrl.induction.tree import Leaf
from relrl.kernels import ByteMatrix, Indices, RealMatrix, Reals, Words, inline, kernel
from relrl.logic.terms import Value

ROUNDING = 1e-9
"""Scores that differ by a smaller share than this are equal."""


class Criterion(Protocol):
    classifies: ClassVar[bool]

    @property
    def targets(self) -> Indices | Reals:
        """The value of each example, or the number of its class."""

    def leaf(self, examples: Indices) -> Leaf: ...

    def is_settled(self, examples: Indices) -> bool:
        """Whether the examples agree well enough to need no test."""

    def scores(self, table: Table, rows: Indices) -> tuple[Reals, Reals]:
        """For each test, how many of the rows pass it, and its score. A test that tells nothing scores 0."""

    def is_significant(self, score: float, count: int) -> bool: ...

    def loss(self, leaf: Leaf, examples: Indices) -> float:
        """How wrong a leaf is about some examples."""


class Entropy:
    """Information gain, or with `ratio` that gain divided by the information in the split itself (Quinlan 1993)."""

    classifies: ClassVar[bool] = True

    def __init__(self, targets: Indices, classes: Sequence[Value], settings: Settings) -> None:
        self.targets, self._classes = targets, classes
        self._ratio, self._accuracy = settings.heuristic == "gainratio", settings.accuracy

    def leaf(self, examples: Indices) -> Leaf:
        counts = self._counts(examples)
        return Leaf(self._classes[counts.index(max(counts))], tuple(counts))

    def is_settled(self, examples: Indices) -> bool:
        return max(self._counts(examples)) / len(examples) >= self._accuracy

    def scores(self, table: Table, rows: Indices) -> tuple[Reals, Reals]:
        labels = self.targets[table.examples[rows]]
        yes = _sums(table, rows, labels, np.ones(len(rows)), len(self._classes))
        passing, scores = np.empty((2, yes.shape[1]))
        _gains(yes, np.bincount(labels, minlength=len(self._classes)), self._ratio, passing, scores)
        return passing, scores

    def is_significant(self, score: float, count: int) -> bool:
        return True

    def loss(self, leaf: Leaf, examples: Indices) -> float:
        return int(np.count_nonzero(self.targets[examples] != self._classes.index(leaf.value)))

    def _counts(self, examples: Indices) -> list[int]:
        counts: list[int] = np.bincount(self.targets[examples], minlength=len(self._classes)).tolist()
        return counts


class Variance:
    """The share of the variance that a test removes. It must pass an F-test at the level `ftest`."""

    classifies: ClassVar[bool] = False

    def __init__(self, targets: Reals, settings: Settings) -> None:
        self.targets, self._ftest = targets, settings.ftest

    def leaf(self, examples: Indices) -> Leaf:
        targets = self.targets[examples]
        # Summed as differences, the mean of equal numbers is exactly that number.
        return Leaf(float(targets[0] + np.mean(targets - targets[0])), (len(examples),))

    def is_settled(self, examples: Indices) -> bool:
        return not np.ptp(self.targets[examples])

    def scores(self, table: Table, rows: Indices) -> tuple[Reals, Reals]:
        targets = self.targets[table.examples[rows]]
        deviations = (targets - targets.mean()) / np.ptp(targets)
        deviations -= deviations.mean()
        group = np.zeros(len(rows), np.int32)
        [passing], [total] = (_sums(table, rows, group, weights, 1) for weights in (np.ones(len(rows)), deviations))
        share = total**2 * len(rows) / np.maximum(passing * (len(rows) - passing), 1) / np.sum(deviations**2)
        share[share < ROUNDING**2] = 0
        return passing, share

    def is_significant(self, score: float, count: int) -> bool:
        return self._ftest == 1 or f_test(score, count - 2) <= self._ftest

    def loss(self, leaf: Leaf, examples: Indices) -> float:
        return math.fsum((self.targets[examples] - np.array(leaf.value)) ** 2)


def numbered(labels: Sequence[Value], classes: Sequence[Value]) -> Indices:
    """The number of each label's class."""
    numbers = {label: number for number, label in enumerate(classes)}
    return np.array([numbers[label] for label in labels], np.int32)


@kernel
def _gains(yes: RealMatrix, counts: Words, ratio: bool, passing: Reals, scores: Reals) -> None:
    """From the examples of each class that pass each test, write how many pass it in all, and its score."""
    for column in range(len(scores)):
        total = passed = within_classes = 0.0
        for label in range(len(counts)):
            total += counts[label]
            passed += yes[label, column]
            within_classes += _information(yes[label, column], counts[label] - yes[label, column])
        # Mutual information is symmetric: the gain is also what the class tells of the test.
        split = _information(passed, total - passed)
        gain = split - within_classes
        passing[column] = passed
        scores[column] = 0 if gain < ROUNDING * total else gain / max(split if ratio else total, 1)


@inline
def _information(yes: float, no: float) -> float:
    """The size of a split in two, times its entropy in bits."""
    nats = yes * math.log1p(no / yes) + no * math.log1p(yes / no) if yes and no else 0.0
    return nats / math.log(2)


def _sums(table: Table, rows: Indices, groups: Indices, weights: Reals, group_count: int) -> RealMatrix:
    sums = np.zeros((group_count, table.cells.shape[1]))
    _tally(table.cells, rows, groups, weights, sums)
    return sums


@kernel
def _tally(cells: ByteMatrix, rows: Indices, groups: Indices, weights: Reals, sums: RealMatrix) -> None:
    """Add each row's weight to its group's sums, in the columns that it passes."""
    for index in range(len(rows)):
        passes, totals, weight = cells[rows[index]], sums[groups[index]], weights[index]
        for column in range(len(totals)):
            totals[column] += weight * passes[column]
