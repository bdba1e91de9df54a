"""Which examples pass which of the tests that may extend a query.

A no-branch has its parent's query, and so shares its table. So does the yes-branch of a test that binds nothing for
later ones. Any other yes-branch starts from a copy of its parent's rows, and runs only the new tests, and those that
held but share variables with the test that was added. A table gains rows as examples reach it, and never runs a test
twice on one, so a tree that is grown again costs only what is new.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from relrl import limits
from relrl.errors import InputError
from relrl.induction.path import members
from relrl.induction.refinement import Refinements, Refiner
from relrl.kernels import ByteMatrix, Flags, Indices, Reals, Words
from relrl.kernels.growing import Growing
from relrl.logic.engine.packs import UNKNOWN, Test, plan_of

_ABSENT = -1


class Table:
    """`cells[row, column]` says whether the example `examples[row]` passes a column's test."""

    def __init__(self, refiner: Refiner, refinements: Refinements | None = None, parent: "Table | None" = None) -> None:
        """Without a parent, it is the table of the root."""
        self._refiner, self._parent = refiner, parent
        self.refinements = refinements = refinements or refiner.root
        added = refinements.families[len(parent.refinements.families) if parent else 0 :]
        self.ranks: Reals = np.append(parent.ranks if parent else (), [rank for f in added for rank in f.ranks])
        """Of tests that tie, the one with the lowest wins. It is infinite if a test's mode is spent."""
        for family in refinements.families if (spent := refinements.spent) else ():
            if family.form.template.mode in spent:
                self.ranks[family.start : family.stop] = np.inf
        binds = [refiner.binds(family) for family in added for _ in range(family.start, family.stop)]
        self.binds: Flags = np.append(parent.binds if parent else (), binds).astype(np.bool_)
        """Whether each test's yes-branch has a table of its own."""
        new: dict[int, list[Test]] = {}
        for column, _, form, inputs in added:
            others, arguments = _arguments(inputs, refinements.path.key_count)
            new.setdefault(others, []).append(Test(form.check, column, arguments))
        # Each new test has a new variable, so it joins no old pack.
        self._packs: dict[int, list[Test]] = {**(parent._packs if parent else {}), **new}
        """The tests, by the set of their inputs that are not keys."""
        self._plan, self._doubt = self._due(list(new))
        self._examples = Growing(np.empty(0, np.int32))
        self._cells = Growing(np.empty((0, len(self.ranks)), np.uint8))
        self._rows = Growing(np.empty(0, np.int32))
        """The row for each of the parent's rows, or at the root for each example."""
        self.children: dict[int, Table] = {}
        """The tables of the yes-branches that have one of their own."""

    @property
    def examples(self) -> Indices:
        return self._examples.rows

    @property
    def cells(self) -> ByteMatrix:
        return self._cells.rows

    def after(self, column: int, *, keep: bool = False) -> "Table":
        """The table of a test's yes-branch. With `keep`, it is the same one the next time."""
        if not self.binds[column]:
            return self
        child = self.children.get(column) or Table(self._refiner, self._refiner.refine(self.refinements, column), self)
        if keep:
            self.children[column] = child
        return child

    def rows_for(self, above: Indices) -> Indices:
        """The rows for some of the parent's, or at the root for some examples. The query must hold in them."""
        if not len(above):
            return above
        count = len(self._parent.examples) if self._parent else len(self._refiner.store)
        if count > len(self._rows):
            self._rows.extend(_ABSENT, count - len(self._rows))
        rows = self._rows.rows[above]
        if len(missing := above[rows == _ABSENT]):
            self._add(missing)
            rows = self._rows.rows[above]
        return rows

    def _add(self, above: Indices) -> None:
        first, parent = len(self._examples), self._parent
        if (count := first + len(above)) * len(self.ranks) > limits.TEST_CELLS:
            cause = f"a node has {len(self.ranks):,} tests for {count:,} examples, which is too many to keep."
            raise InputError(f"{cause} Use fewer constants or less lookahead.", self._refiner.store.dataset.where)
        examples = self._examples.extend(parent.examples[above] if parent else above)
        cells = self._cells.extend(UNKNOWN, len(above))
        if parent:
            np.multiply(parent.cells[above], self._doubt, out=cells[:, : len(self._doubt)])
        if len(self._plan):
            self._refiner.store.settle(self._plan, examples, cells)
        self._rows.rows[above] = np.arange(first, count)

    def _due(self, new: list[int]) -> tuple[Words, NDArray[np.uint8]]:
        """The packs to run on a new row, and the factors that make a parent's true cells unknown if they may change."""
        path, parent, store = self.refinements.path, self._parent, self._refiner.store
        changed = path.linked_to_last(len(path.literals) - len(parent.refinements.path.literals)) if parent else 0
        old = [inputs for inputs in parent._packs if inputs & changed] if parent else []
        doubt = np.ones(len(parent.ranks) if parent else 0, np.uint8)
        for test in (test for inputs in old for test in self._packs[inputs]):
            doubt[test.column : test.column + (test.check.constant_count or 1)] = UNKNOWN
        return plan_of([(store.context(path, inputs), self._packs[inputs]) for inputs in old + new]), doubt


@functools.lru_cache(4096)
def _arguments(inputs: tuple[int, ...], key_count: int) -> tuple[int, tuple[int, ...]]:
    """The set of the inputs that are not keys, and where each input is in the head of that set's context."""
    others = sum({1 << number for number in inputs if number >= key_count})
    head = [*range(key_count), *members(others)]
    return others, tuple(map(head.index, inputs))
