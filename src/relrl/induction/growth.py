"""Growing a whole tree, from table to table."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from relrl.induction import splitting
from relrl.induction.criteria import MEAN, Data, Totals
from relrl.induction.path import variable
from relrl.induction.pruning import Grown, prune
from relrl.induction.settings import Settings
from relrl.induction.significance import c45_errors
from relrl.induction.table import Table
from relrl.induction.tree import Leaf, Node, Test
from relrl.kernels import Indices, Reals
from relrl.logic.terms import Value, Var, substitute, variables

_NO_ROWS = np.empty(0, np.int32)


class Split(NamedTuple):
    """A test, as a column of a table."""

    table: Table
    column: int


class Targets(NamedTuple):
    """What is predicted: a number for each example, which in classification is the place of its class."""

    values: Reals
    classes: Sequence[Value] = ()
    hedges: bool = False
    """Whether a leaf with examples of both of two classes predicts the share of the second."""

    @classmethod
    def of(cls, values: Sequence[Value], classes: Sequence[Value]) -> "Targets":
        places = {label: place for place, label in enumerate(classes)}
        return cls(np.array([places[value] for value in values] if classes else values, np.float64), classes)

    def loss(self, leaf: Leaf, examples: Indices) -> float:
        """How wrong a leaf is about some examples."""
        if self.classes:
            return int(np.count_nonzero(self.values[examples] != self.classes.index(leaf.value)))
        return math.fsum((self.values[examples] - np.array(leaf.value)) ** 2)


class _Part(NamedTuple):
    """The part of a tree that one table decides."""

    table: Table
    rows: Indices
    fields: list[list[int]]
    summaries: list[list[float]]


class Grower:
    """Grows trees from one root. With `keep`, the tables of one tree are kept for the next."""

    def __init__(self, root: Table, settings: Settings, *, keep: bool = False) -> None:
        self._root, self._settings, self._keep = root, settings, keep
        depth, ratio = -1 if settings.max_depth is None else settings.max_depth, settings.heuristic == "gainratio"
        self._stopping = splitting.Stopping(
            ratio, float(settings.accuracy), settings.minimal_cases, float(settings.ftest), depth
        )
        self.inseparable: list[Indices] = []
        """The examples of each of the latest tree's leaves that differ in value, and that no test tells apart."""

    def grow(self, examples: Indices, targets: Targets, held_back: Indices = _NO_ROWS) -> list[Split | Leaf]:
        """A tree's nodes: each test, then its yes-branch, then its no-branch. `held_back` is a validation set."""
        self.inseparable = []
        return prune(list(self._nodes(examples, targets, held_back)))

    def _nodes(self, examples: Indices, targets: Targets, held_back: Indices) -> Iterator[Grown[Split]]:
        root, classes, pruning = self._root, targets.classes, self._settings.pruning
        pending = [(self._part(root, examples, targets, 0), 0, -1, root.rows_for(held_back))]
        while pending:
            part, node, passed, held = pending.pop()
            start, end, depth, column, yes = part.fields[node]
            if column == splitting.ELSEWHERE:
                table = part.table.after(passed, keep=self._keep)
                pending.append((self._part(table, part.rows[start:end], targets, depth), 0, -1, table.rows_for(held)))
                continue
            if column == splitting.INSEPARABLE:
                self.inseparable.append(part.table.examples[part.rows[start:end]])
            summary, cost = part.summaries[node], None
            if classes:
                counts = tuple(map(int, summary[: len(classes)]))
                leaf = Leaf(classes[counts.index(most := max(counts))], counts)
                if targets.hedges and most < end - start:
                    leaf = Leaf(counts[1] / (end - start), counts)
                if pruning == "c45":
                    cost = c45_errors(end - start, end - start - most, self._settings.confidence_level)
            else:
                leaf = Leaf(summary[MEAN], (end - start,))
            if pruning == "vsb":
                cost = targets.loss(leaf, part.table.examples[held])
            yield Grown(Split(part.table, column) if column >= 0 else None, leaf, cost)
            if column >= 0:
                sides = [held[part.table.cells[held, column] == side] for side in (0, 1)] if len(held) else (held, held)
                pending += (part, yes + 1, -1, sides[0]), (part, yes, column, sides[1])

    def _part(self, table: Table, above: Indices, targets: Targets, depth: int) -> _Part:
        rows, width, classes = table.rows_for(above), len(table.ranks), len(targets.classes)
        levels = len(rows).bit_length() + 1
        totals = Totals(np.empty((levels * (classes or 2), width)), np.empty(levels), np.empty(levels))
        fields, summaries = (
            np.empty((2 * len(rows), splitting.FIELDS), np.int32),
            np.empty((2 * len(rows), max(classes, 2))),
        )
        nodes = splitting.Nodes(
            fields, summaries, rows, np.empty_like(rows), np.empty((2, width)), np.empty(levels, np.int32)
        )
        data, columns = (
            Data(table.cells, table.examples, targets.values, classes),
            splitting.Columns(table.ranks, table.binds),
        )
        count = splitting.build_tree(data, columns, self._stopping, totals, nodes, depth)
        return _Part(table, rows, fields[:count].tolist(), summaries[:count].tolist())


def written(nodes: Iterable[Split | Leaf], root: Mapping[Var, Var]) -> tuple[Node, ...]:
    """Nodes with their tests written out. `root` names the root's variables; the others follow on in the alphabet."""
    result: list[Node] = []
    pending = [(root, len(root))]
    for node in nodes:
        names, count = pending.pop()
        if isinstance(node, Split):
            refinements = node.table.refinements
            body = refinements.test(node.column)[0]
            new = [name for name in variables(body) if name not in refinements.path.variables]
            extended = {**names, **{name: variable(number) for number, name in enumerate(new, count)}}
            pending += (names, count), (extended, count + len(new))
            result.append(Test(substitute(body, extended)))
        else:
            result.append(node)
    return tuple(result)
