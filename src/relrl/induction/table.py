"""Which of a node's examples pass which of its tests.

A no-branch has its parent's query, and so shares its table. A yes-branch starts from a copy of its rows, and runs only
the new tests, and those that held but share variables with the test that was added.
"""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from relrl import limits
from relrl.errors import InputError
from relrl.induction.path import members
from relrl.induction.refinement import Refinements
from relrl.induction.store import Store
from relrl.kernels import ByteMatrix, Flags, Indices, Reals
from relrl.logic.engine.packs import UNKNOWN, Test


@dataclass(frozen=True)
class Table:
    """`cells[row, column]` says whether the example `examples[row]` passes a column's test."""

    refinements: Refinements
    examples: Indices
    cells: ByteMatrix
    lengths: Reals
    """The number of literals in each test; infinite if its mode is spent."""
    packs: Mapping[int, tuple[Test, ...]]
    """The tests, by the set of their inputs that are not keys."""

    @classmethod
    def evaluate(cls, store: Store, refinements: Refinements, examples: Indices) -> "Table":
        """The table of the root."""
        nothing = Refinements(refinements.path, {}, (), ())
        empty = cls(nothing, examples, np.empty((len(examples), 0), np.uint8), np.empty(0), {})
        return empty.narrowed(store, refinements, np.arange(len(examples), dtype=np.int32))

    def passes(self, rows: Indices, column: int) -> Flags:
        return np.asarray(self.cells[rows, column], np.bool_)

    def narrowed(self, store: Store, refinements: Refinements, rows: Indices) -> "Table":
        """The table of a longer query, for rows where that holds."""
        path, tests = refinements.path, self._packs_for(refinements)
        changed = path.linked_to_last(len(path.literals) - len(self.refinements.path.literals))
        due = [inputs for inputs in tests if inputs & changed or inputs not in self.packs]
        lengths = self._lengths_for(refinements)
        if len(rows) * len(lengths) > limits.TEST_CELLS:
            cause = f"a node has {len(lengths):,} tests for {len(rows):,} examples, which is too many to keep."
            raise InputError(f"{cause} Use fewer constants or less lookahead.")
        cells = np.full((len(rows), len(lengths)), UNKNOWN, np.uint8)
        doubt = np.ones(len(self.lengths), np.uint8)
        for test in (test for inputs in due for test in self.packs.get(inputs, ())):
            doubt[test.column : test.column + (test.check.constant_count or 1)] = UNKNOWN
        np.multiply(self.cells[rows], doubt, out=cells[:, : len(doubt)])
        examples = self.examples[rows]
        if due:
            store.settle([(store.context(path, inputs), tests[inputs]) for inputs in due], examples, cells)
        return Table(refinements, examples, cells, lengths, tests)

    def _packs_for(self, refinements: Refinements) -> dict[int, tuple[Test, ...]]:
        added: dict[int, list[Test]] = {}
        for column, _, form, inputs in refinements.families[len(self.refinements.families) :]:
            others, arguments = _arguments(inputs, refinements.path.key_count)
            added.setdefault(others, []).append(Test(form.check, column, arguments))
        # Each new test has a new variable, so it joins no old pack.
        return {**self.packs, **{others: tuple(tests) for others, tests in added.items()}}

    def _lengths_for(self, refinements: Refinements) -> Reals:
        added = refinements.families[len(self.refinements.families) :]
        sizes = [len(family.form.template.body) for family in added], [family.stop - family.start for family in added]
        lengths = np.append(self.lengths, np.repeat(*sizes) if added else ())
        spent = refinements.spent
        for family in refinements.families if spent else ():
            if family.form.template.mode in spent:
                lengths[family.start : family.stop] = np.inf
        return lengths


@functools.lru_cache(4096)
def _arguments(inputs: tuple[int, ...], key_count: int) -> tuple[int, tuple[int, ...]]:
    """The set of the inputs that are not keys, and where each input is in the head of that set's context."""
    others = sum({1 << number for number in inputs if number >= key_count})
    head = [*range(key_count), *members(others)]
    return others, tuple(map(head.index, inputs))
