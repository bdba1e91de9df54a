"""TILDE and TILDE-RT: top-down induction of first-order decision trees (Blockeel and De Raedt 1998)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from relrl.errors import InputError
from relrl.induction import checks
from relrl.induction.criteria import ROUNDING, Criterion, Entropy, Variance
from relrl.induction.dataset import Dataset
from relrl.induction.pruning import Grown, prune
from relrl.induction.refinement import Refiner
from relrl.induction.settings import Settings
from relrl.induction.significance import c45_errors
from relrl.induction.store import Store
from relrl.induction.table import Table
from relrl.induction.tree import Leaf, Test, Tree
from relrl.kernels import Flags, Indices
from relrl.logic.printer import format_term
from relrl.logic.terms import Rule, needed_rules, substitute


class _Branch(NamedTuple):
    """Rows of a table that are yet to get their node."""

    table: Table
    rows: Indices
    depth: int
    passed: int | None = None
    """The column of the test that they have just passed. The table does not yet reflect it."""


class Tilde:
    """Grows trees on the examples of one data set."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        language = dataset.language
        if (settings.pruning == "vsb") != bool(settings.random_validation_set):
            raise InputError("pruning 'vsb' and a random_validation_set above 0 go together.", dataset.where)
        self._target, targets = checks.targets_of(dataset)
        self._settings = settings
        self._criterion: Criterion = (
            Variance(targets, settings.ftest)
            if self._target.regression
            else Entropy(targets, self._target.classes, settings.heuristic == "gainratio", settings.accuracy)
        )
        sources = (slot.constants for mode in language.all_modes for slot in mode.slots.values())
        generators = [source for source in sources if isinstance(source, Rule)]
        self.store = Store(dataset, [mode.body for mode in language.all_modes] + [rule.body for rule in generators])
        self.dead_modes = checks.check_language(self.store, generators)
        """Remarks on the modes that can give no test."""
        self.remarks = [*self.dead_modes, *checks.idle_declarations(self.store)]
        """All that a user should know of the language."""
        self._inseparable: list[Indices] = []
        self._refiner = Refiner(self.store, language, settings.max_lookahead, settings.exhaustive_lookahead)
        self._root = self._refiner.root.path
        checks.check_root(self.store, self._root.keys, self._root.body)

    def induce(self, examples: Indices, seed: int = 0) -> Tree:
        """A tree for some of the examples. The seed chooses the validation set, if there is one."""
        self._inseparable = []
        held_back = np.zeros(len(self.store.rows), np.bool_)
        if count := int(self._settings.random_validation_set * len(examples)):
            held_back[np.random.default_rng(seed).permutation(examples)[:count]] = True
        nodes = prune(list(self._grow(examples, held_back)))
        keys = dict(zip(self._target.keys, self._root.keys, strict=True))
        target = replace(self._target, atom=substitute(self._target.atom, keys))
        tree = Tree(target, self._root.body, nodes)
        return replace(tree, background=needed_rules(tree.bodies, self.store.rules))

    def explain(self, tree: Tree) -> list[str]:
        """Why the latest tree stops short: no test tells some examples apart, or it has no test at all."""
        examples = self.store.dataset.examples
        if not tree.tests and not checks.keys_occur(self.store.dataset):
            return [f"No fact mentions the key of any example, such as {format_term(examples[0].name)}."]
        if self._inseparable:
            one, *others = (examples[row] for row in self._inseparable[0])
            other = next(other for other in others if other.target != one.target)
            pair = " and ".join(f"{format_term(e.name)} ({e.target})" for e in (one, other))
            return [f"No test separates some examples whose values differ, such as {pair}."]
        if tree.tests:
            return []
        if self._criterion.is_settled(self.store.rows):
            return ["The tree is one leaf, as the examples agree on their value."]
        reasons = "minimal_cases, max_depth, ftest" if self._target.regression else "minimal_cases, max_depth, pruning"
        return [f"The tree is one leaf, as no test is good enough. The settings that decide: {reasons}, lookahead."]

    def _grow(self, examples: Indices, held_back: Flags) -> Iterator[Grown]:
        """Each node, then its yes-branch, then its no-branch."""
        table = Table.evaluate(self.store, self._refiner.root, examples)
        pending = [_Branch(table, np.arange(len(examples), dtype=np.int32), 0)]
        while pending:
            table, rows, depth, passed = pending.pop()
            examples = table.examples[rows]
            held = held_back[examples]
            column = test = None
            if depth != self._settings.max_depth and not self._criterion.is_settled(examples[~held]):
                if passed is not None:
                    table = table.narrowed(self.store, self._refiner.refine(table.refinements, passed), rows)
                    rows = np.arange(len(rows), dtype=np.int32)
                column = self._best_test(table, rows[~held])
            if column is not None:
                test, passes = Test(table.refinements.test(column)[0]), table.passes(rows, column)
                pending += _Branch(table, rows[~passes], depth + 1), _Branch(table, rows[passes], depth + 1, column)
            leaf = self._criterion.leaf(examples[~held])
            yield Grown(test, leaf, self._cost(leaf, examples[held]))

    def _best_test(self, table: Table, rows: Indices) -> int | None:
        """The column of the best test, if any is good enough. Ties go to the shortest, and then to the first."""
        passing, scores = self._criterion.scores(table, rows)
        smaller_side = np.where(table.lengths < np.inf, np.minimum(passing, len(rows) - passing), 0)
        if not smaller_side.any():
            self._inseparable.append(table.examples[rows])
        scores[smaller_side < self._settings.minimal_cases] = 0
        best = scores.max(initial=0)
        if not best or not self._criterion.is_significant(best, len(rows)):
            return None
        lengths = np.where(scores >= best * (1 - ROUNDING), table.lengths, np.inf)
        return table.refinements.first(np.flatnonzero(lengths == lengths.min()).tolist())

    def _cost(self, leaf: Leaf, held_back: Indices) -> float | None:
        if self._settings.pruning == "vsb":
            return self._criterion.loss(leaf, held_back)
        if self._settings.pruning == "c45" and not self._target.regression:
            return c45_errors(leaf.examples, leaf.examples - max(leaf.counts), self._settings.confidence_level)
        return None
