"""Growing a tree from the top down: `buildtree` in Blockeel and De Raedt (1998)."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from relrl.induction.criteria import ROUNDING, Criterion
from relrl.induction.path import variable
from relrl.induction.pruning import Grown, prune
from relrl.induction.settings import Settings
from relrl.induction.significance import c45_errors
from relrl.induction.table import Table
from relrl.induction.tree import Leaf, Node, Test
from relrl.kernels import Flags, Indices
from relrl.logic.terms import Var, substitute, variables


class Split(NamedTuple):
    """A test, as a column of a table."""

    table: Table
    column: int


class _Branch(NamedTuple):
    """Rows of a table that are yet to get their node."""

    table: Table
    rows: Indices
    depth: int
    passed: int | None = None
    """The column of the test that they have just passed. The table does not yet reflect it."""


class Grower:
    """Grows trees from one root. With `keep`, what it finds out for one tree is kept for the next."""

    def __init__(self, root: Table, settings: Settings, *, keep: bool = False) -> None:
        self.root, self._settings, self._keep = root, settings, keep
        self.inseparable: list[Indices] = []
        """The examples of each of the latest tree's leaves that differ in value, and that no test tells apart."""
        self._known: dict[tuple[Table, int], Grown[Split]] = {}

    def grow(self, examples: Indices, criterion: Criterion, held_back: Flags | None = None) -> list[Split | Leaf]:
        """A tree's nodes: each test, then its yes-branch, then its no-branch. `held_back` marks a validation set."""
        self.inseparable = []
        return prune(list(self._nodes(examples, criterion, held_back)))

    def _nodes(self, examples: Indices, criterion: Criterion, held_back: Flags | None) -> Iterator[Grown[Split]]:
        pending = [_Branch(self.root, self.root.rows_for(examples), 0)]
        known, self._known = self._known, {}
        while pending:
            above, rows, depth, passed = pending.pop()
            examples, table = above.examples[rows], above
            held = None if held_back is None else held_back[examples]
            own = examples if held is None else examples[~held]
            node = None
            if depth != self._settings.max_depth and not criterion.is_settled(own):
                if passed is not None and (table := above.after(passed)) is not above:
                    rows = table.rows_for(rows)
                    if not self._keep:
                        del above.children[passed]
                key = table, hash((rows.tobytes(), criterion.targets[own].tobytes())) if self._keep else 0
                if not (node := known.get(key)):
                    column = self._best_test(criterion, table, rows if held is None else rows[~held])
                    node = self._node(None if column is None else Split(table, column), criterion, examples, held)
                if self._keep:
                    self._known[key] = node
            yield (node := node or self._node(None, criterion, examples, held))
            if node.test:
                passes = table.passes(rows, column := node.test.column)
                pending += _Branch(table, rows[~passes], depth + 1), _Branch(table, rows[passes], depth + 1, column)

    def _best_test(self, criterion: Criterion, table: Table, rows: Indices) -> int | None:
        """The column of the best test, if any is good enough. Ties go to the shortest, and then to the first."""
        passing, scores = criterion.scores(table, rows)
        smaller_side = np.where(table.lengths < np.inf, np.minimum(passing, len(rows) - passing), 0)
        if not smaller_side.any():
            self.inseparable.append(table.examples[rows])
        scores[smaller_side < self._settings.minimal_cases] = 0
        best = scores.max(initial=0)
        if not best or not criterion.is_significant(best, len(rows)):
            return None
        lengths = np.where(scores >= best * (1 - ROUNDING), table.lengths, np.inf)
        return table.refinements.first(np.flatnonzero(lengths == lengths.min()).tolist())

    def _node(self, test: Split | None, criterion: Criterion, examples: Indices, held: Flags | None) -> Grown[Split]:
        leaf, cost = criterion.leaf(examples if held is None else examples[~held]), None
        if held is not None:
            cost = criterion.loss(leaf, examples[held])
        elif self._settings.pruning == "c45" and criterion.classifies:
            cost = c45_errors(leaf.examples, leaf.examples - max(leaf.counts), self._settings.confidence_level)
        return Grown(test, leaf, cost)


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
