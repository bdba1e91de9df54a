"""Growing a tree from the top down, as far as one table reaches: `buildtree` in Blockeel and De Raedt (1998)."""

import math
from typing import NamedTuple

from relrl.induction.criteria import (
    MEAN,
    ROUNDING,
    SPREAD,
    Data,
    Totals,
    gains,
    shares,
    subtract_next,
    summarise,
    tally,
)
from relrl.induction.significance import f_test
from relrl.kernels import Flags, IndexMatrix, Indices, RealMatrix, Reals, inline, inner, kernel

# A node has the rows from START to END. If it has a test, its branches are the node YES and the one after that.
START, END, DEPTH, COLUMN, YES, FIELDS = range(6)

# In place of a column: a leaf; a leaf whose examples differ, though no test tells them apart; a yes-branch that needs
# its own table; and a node that is yet to be split.
LEAF, INSEPARABLE, ELSEWHERE, _OPEN = range(-4, 0)

_NARROWEST = 1e-3
"""Totals are taken over only by rows whose values spread over this share of their scale. Less would lose digits."""


class Stopping(NamedTuple):
    """TILDE's settings."""

    ratio: bool
    accuracy: float
    minimal_cases: int
    ftest: float
    max_depth: int


class Columns(NamedTuple):
    """For each test, its rank among those that tie, infinite if it is barred; and whether it leads to another table."""

    ranks: Reals
    binds: Flags


class Nodes(NamedTuple):
    """The tree that is being grown, and room to work in. The rows are put in the order of the nodes."""

    fields: IndexMatrix
    summaries: RealMatrix
    rows: Indices
    spare_rows: Indices
    scores: RealMatrix
    stack: Indices
    """The open nodes. One at place i has its totals at level i, unless it is negated."""


@kernel
def build_tree(data: Data, columns: Columns, stopping: Stopping, totals: Totals, nodes: Nodes, depth: int) -> int:
    """Grow a tree on all the rows, and return how many nodes it has."""
    count, level = 1, 0 if _add(data, stopping, nodes, 0, 0, len(nodes.rows), depth, False) else -1
    nodes.stack[0] = ~0
    while level >= 0:
        node = int(max(nodes.stack[level], ~nodes.stack[level]))
        start, end, summary = int(nodes.fields[node, START]), int(nodes.fields[node, END]), nodes.summaries[node]
        if nodes.stack[level] < 0 or (not data.classes and summary[SPREAD] < _NARROWEST * totals.scales[level]):
            totals.origins[level], totals.scales[level] = summary[MEAN], summary[SPREAD]
            tally(data, nodes.rows[start:end], totals, level)
        if data.classes:
            gains(totals, level, summary[: data.classes], stopping.ratio, nodes.scores)
        else:
            shares(data, nodes.rows[start:end], totals, level, nodes.scores)
        column = nodes.fields[node, COLUMN] = _best_test(
            nodes.scores, columns.ranks, end - start, stopping, data.classes
        )
        if column < 0:
            level -= 1
            continue
        middle, below = _partition(data, column, nodes, start, end), int(nodes.fields[node, DEPTH]) + 1
        _add(data, stopping, nodes, count, start, middle, below, columns.binds[column])
        _add(data, stopping, nodes, count + 1, middle, end, below, False)
        small, large = (count, count + 1) if 2 * middle < start + end else (count + 1, count)
        nodes.fields[node, YES], count = count, count + 2
        small_is_open = nodes.fields[small, COLUMN] == _OPEN
        if nodes.fields[large, COLUMN] == _OPEN:
            # Taking the smaller side from the parent's totals is quicker than adding up the larger.
            totals.origins[level + 1], totals.scales[level + 1] = totals.origins[level], totals.scales[level]
            tally(data, nodes.rows[nodes.fields[small, START] : nodes.fields[small, END]], totals, level + 1)
            subtract_next(data, totals, level)
            nodes.stack[level], nodes.stack[level + 1], level = large, small, level + small_is_open
        else:
            nodes.stack[level], level = ~small, level - 1 + small_is_open
    return count


@inner
def _add(
    data: Data, stopping: Stopping, nodes: Nodes, node: int, start: int, end: int, depth: int, binds: bool
) -> bool:
    """Make a node, and return whether it is to be split here."""
    purity = summarise(data, nodes.rows[start:end], nodes.summaries[node])
    is_leaf = depth == stopping.max_depth or purity >= (stopping.accuracy if data.classes else 1)
    nodes.fields[node, START], nodes.fields[node, END], nodes.fields[node, DEPTH] = start, end, depth
    nodes.fields[node, COLUMN] = LEAF if is_leaf else ELSEWHERE if binds else _OPEN
    return not is_leaf and not binds


@inline
def _best_test(scores: RealMatrix, ranks: Reals, count: int, stopping: Stopping, classes: int) -> int:
    """The column of the best test, if any is good enough."""
    best, widest = 0.0, 0.0
    for column in range(len(ranks)):
        smaller_side = min(scores[0, column], count - scores[0, column]) if ranks[column] < math.inf else 0
        scores[1, column] = scores[1, column] if smaller_side >= stopping.minimal_cases else 0
        best, widest = max(best, scores[1, column]), max(widest, smaller_side)
    if not best or (not classes and stopping.ftest < 1 and f_test(best, count - 2) > stopping.ftest):
        return LEAF if widest else INSEPARABLE
    chosen = -1
    for column in range(len(ranks)):
        if scores[1, column] >= best * (1 - ROUNDING) and (chosen < 0 or ranks[column] < ranks[chosen]):
            chosen = column
    return chosen


@inner
def _partition(data: Data, column: int, nodes: Nodes, start: int, end: int) -> int:
    """Put the rows that pass a test before the others, and return where those begin."""
    middle, failed = start, 0
    for place in range(start, end):
        row = nodes.rows[place]
        if data.cells[row, column]:
            nodes.rows[middle], middle = row, middle + 1
        else:
            nodes.spare_rows[failed], failed = row, failed + 1
    for place in range(failed):
        nodes.rows[middle + place] = nodes.spare_rows[place]
    return middle
