"""TILDE and TILDE-RT: top-down induction of first-order decision trees (Blockeel and De Raedt 1998)."""

from dataclasses import replace

import numpy as np

from relrl.errors import InputError
from relrl.induction import checks
from relrl.induction.dataset import Dataset
from relrl.induction.growth import Grower, Targets, written
from relrl.induction.refinement import Refiner
from relrl.induction.settings import Settings
from relrl.induction.store import Store
from relrl.induction.table import Table
from relrl.induction.tree import Tree
from relrl.kernels import Indices
from relrl.logic.printer import format_term
from relrl.logic.terms import Rule, needed_rules, substitute


class Tilde:
    """Grows trees on the examples of one data set."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        language = dataset.language
        if (settings.pruning == "vsb") != bool(settings.random_validation_set):
            raise InputError("pruning 'vsb' and a random_validation_set above 0 go together.", dataset.where)
        self._target, targets = checks.targets_of(dataset)
        self._settings = settings
        self._targets = Targets.of(targets, () if self._target.regression else self._target.classes)
        sources = (slot.constants for mode in language.all_modes for slot in mode.slots.values())
        generators = [source for source in sources if isinstance(source, Rule)]
        self.store = Store(dataset, [mode.body for mode in language.all_modes] + [rule.body for rule in generators])
        self.dead_modes = checks.check_language(self.store, generators)
        """Why some modes can give no test."""
        self.remarks = [*map(str, self.dead_modes), *checks.idle_declarations(self.store)]
        """All that a user should know of the language."""
        refiner = Refiner(self.store, language, settings.max_lookahead, settings.exhaustive_lookahead)
        self._grower, self._root = Grower(Table(refiner), settings), refiner.root.path
        checks.check_root(self.store, self._root.keys, self._root.body)

    def induce(self, examples: Indices, seed: int = 0) -> Tree:
        """A tree for some of the examples. The seed chooses the validation set, if there is one."""
        count = int(self._settings.random_validation_set * len(examples))
        held_back = np.random.default_rng(seed).permutation(examples)[:count] if count else examples[:0]
        grown = self._grower.grow(
            examples[~np.isin(examples, held_back)] if count else examples, self._targets, held_back
        )
        nodes = written(grown, {name: name for name in self._root.variables})
        keys = dict(zip(self._target.keys, self._root.keys, strict=True))
        target = replace(self._target, atom=substitute(self._target.atom, keys))
        tree = Tree(target, self._root.body, nodes)
        return replace(tree, background=needed_rules(tree.bodies, self.store.rules))

    def explain(self, tree: Tree) -> list[str]:
        """Why the latest tree stops short: no test tells some examples apart, or it has no test at all."""
        examples = self.store.dataset.examples
        if not tree.tests and not checks.keys_occur(self.store.dataset):
            return [f"No fact mentions the key of any example, such as {format_term(examples[0].name)}."]
        if self._grower.inseparable:
            one, *others = (examples[row] for row in self._grower.inseparable[0])
            other = next(other for other in others if other.target != one.target)
            pair = " and ".join(f"{format_term(e.name)} ({e.target})" for e in (one, other))
            return [f"No test separates some examples whose values differ, such as {pair}."]
        if tree.tests:
            return []
        if not np.ptp(self._targets.values):
            return ["The tree is one leaf, as the examples agree on their value."]
        reasons = "minimal_cases, max_depth, ftest" if self._target.regression else "minimal_cases, max_depth, pruning"
        return [f"The tree is one leaf, as no test is good enough. The settings that decide: {reasons}, lookahead."]
