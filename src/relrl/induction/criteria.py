"""What a leaf predicts, and how good a test is: information gain for classes, and variance for numbers.

Both work from totals over the examples that pass each test. In classification a level of totals has a row for each
class. In regression it has two: the count, and the sum of `(value - origin) / scale`.
"""

import math
from typing import NamedTuple

from relrl.kernels import ByteMatrix, Indices, RealMatrix, Reals, inline, inner

ROUNDING = 1e-9
"""Scores that differ by a smaller share than this are equal."""

MEAN, SPREAD = range(2)
"""A node's summary in regression. In classification it is the count of each class."""


class Data(NamedTuple):
    """A table's cells, with the example of each row, and the target of each example: a number, or that of a class."""

    cells: ByteMatrix
    examples: Indices
    targets: Reals
    classes: int
    """0 in regression."""


class Totals(NamedTuple):
    """Levels of totals, with the origin and the scale of each."""

    rows: RealMatrix
    origins: Reals
    scales: Reals


@inner
def summarise(data: Data, rows: Indices, summary: Reals) -> float:
    """Write the summary of some rows. Returns the share of the commonest class; for numbers, 1 if all are equal."""
    for field in range(len(summary)):
        summary[field] = 0
    first = least = greatest = data.targets[data.examples[rows[0]]]
    most = 0.0
    for row in rows:
        target = data.targets[data.examples[row]]
        if data.classes:
            summary[int(target)] += 1
            most = max(most, summary[int(target)])
        else:
            # Summed as differences, the mean of equal numbers is exactly that number.
            summary[MEAN] += (target - first) / len(rows)
            least, greatest = min(least, target), max(greatest, target)
    if not data.classes:
        summary[MEAN], summary[SPREAD] = first + summary[MEAN], greatest - least
        most = len(rows) * (least == greatest)
    return most / len(rows)


@inline
def tally(data: Data, rows: Indices, totals: Totals, level: int) -> None:
    """Fill a level with the totals of some rows."""
    height = data.classes or 2
    for group in range(level * height, (level + 1) * height):
        for column in range(totals.rows.shape[1]):
            totals.rows[group, column] = 0
    for row in rows:
        passes, target = data.cells[row], data.targets[data.examples[row]]
        counts = totals.rows[level * height + (int(target) if data.classes else 0)]
        for column in range(len(counts)):
            counts[column] += passes[column]
        if not data.classes:
            sums, value = totals.rows[level * height + 1], (target - totals.origins[level]) / totals.scales[level]
            for column in range(len(sums)):
                sums[column] += value * passes[column]


@inline
def subtract_next(data: Data, totals: Totals, level: int) -> None:
    """Take the next level's totals from a level's."""
    height = data.classes or 2
    for group in range(level * height, (level + 1) * height):
        ours, theirs = totals.rows[group], totals.rows[group + height]
        for column in range(len(ours)):
            ours[column] -= theirs[column]


@inner
def gains(totals: Totals, level: int, counts: Reals, ratio: bool, scores: RealMatrix) -> None:
    """Write how many examples pass each test, and its gain; or that over the split's own information (Quinlan 1993)."""
    for column in range(scores.shape[1]):
        total = passed = within_classes = 0.0
        for label in range(len(counts)):
            yes = totals.rows[level * len(counts) + label, column]
            total, passed = total + counts[label], passed + yes
            within_classes += _information(yes, counts[label] - yes)
        # Mutual information is symmetric: the gain is also what the class tells of the test.
        split = _information(passed, total - passed)
        gain = split - within_classes
        scores[0, column] = passed
        scores[1, column] = 0 if gain < ROUNDING * total else gain / max(split if ratio else total, 1)


@inline
def _information(yes: float, no: float) -> float:
    """The size of a split in two, times its entropy in bits."""
    nats = yes * math.log1p(no / yes) + no * math.log1p(yes / no) if yes and no else 0.0
    return nats / math.log(2)


@inline
def shares(data: Data, rows: Indices, totals: Totals, level: int, scores: RealMatrix) -> None:
    """Write how many of some rows pass each test, and the share of their variance that it removes."""
    origin, scale, count, mean, squares = totals.origins[level], totals.scales[level], len(rows), 0.0, 0.0
    for row in rows:
        mean += (data.targets[data.examples[row]] - origin) / scale
    mean /= count
    for row in rows:
        squares += ((data.targets[data.examples[row]] - origin) / scale - mean) ** 2
    for column in range(scores.shape[1]):
        passed, total = totals.rows[2 * level, column], totals.rows[2 * level + 1, column]
        share = (total - passed * mean) ** 2 * count / (max(passed * (count - passed), 1) * squares)
        scores[0, column], scores[1, column] = passed, share if share >= ROUNDING**2 else 0
