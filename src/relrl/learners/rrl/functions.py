"""The Q-function and the P-function: a table, or a tree that TILDE grows anew from all examples."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from relrl.induction.growth import Grower, Split, Targets, written
from relrl.induction.settings import Settings
from relrl.induction.table import Table
from relrl.induction.tree import Leaf, Node, Test
from relrl.kernels import Indices, Reals
from relrl.learners.rrl.examples import Examples, Stem
from relrl.learners.rrl.memory import Memory
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Or, Term
from relrl.policy.policy import Decision
from relrl.policy.table import ActionTable
from relrl.policy.tree import NONOPTIMAL, OPTIMAL, P_TREE, ActionTree
from relrl.worlds.names import companions

_DIGITS = 9
"""A Q-value is kept to so many digits, so that rounding errors set no equal values apart."""
_CELLS_KEPT = 2**28


class Function(Protocol):
    """A number for each state-action pair."""

    def fit(self, pairs: Indices, targets: Reals, *, at_last: bool) -> None:
        """Learn from some pairs. Every pair has a target, and only theirs count. `at_last`, it may try harder."""

    def values(self, pairs: Sequence[int]) -> list[float]: ...

    def decision(self) -> Decision:
        """The function as a policy."""


class Lookup:
    """A table. A pair that is not in it has a default value."""

    def __init__(self, memory: Memory, states: list[frozenset[Term]], default: float, signature: Signature) -> None:
        """`states` has the facts of each of the memory's states."""
        self._goal_predicates = companions(signature)
        self._memory, self._states, self._default = memory, states, default
        self._values: dict[int, float] = {}

    def fit(self, pairs: Indices, targets: Reals, *, at_last: bool) -> None:
        self._values = dict(zip(pairs.tolist(), rounded(targets[pairs]).tolist(), strict=True))

    def values(self, pairs: Sequence[int]) -> list[float]:
        return [self._values.get(pair, self._default) for pair in pairs]

    def decision(self) -> Decision:
        memory, always = self._memory, frozenset.intersection(*self._states or [frozenset()])
        always -= {
            fact for fact in always if fact.key in self._goal_predicates
        }  # As a subroutine, it must see its goal.
        final, table = set(memory.final.rows.tolist()), {}
        for facts, pairs in zip(self._states, memory.pairs, strict=False):
            if known := {memory.actions[p]: self._values[p] for p in pairs if p in self._values and p not in final}:
                table[tuple(sorted(facts - always, key=str))] = known
        return ActionTable.of(table)


class TreeFunction:
    """A P-tree, whose values are 0 and 1, or a Q-tree. At first all actions are optimal, and all Q-values are 0."""

    def __init__(self, kind: str, examples: Examples, settings: Settings, actions: Body, has_goal: bool) -> None:
        """`actions` has a literal for each action, if the tree must name them all to choose among them.

        Without a goal, no state is an end, so that some action must be taken in each.
        """
        self._kind, self._examples, self._settings, self._actions = kind, examples, settings, actions
        self._first = Leaf(OPTIMAL if kind == P_TREE else 0.0, ())
        self._worst = Leaf(NONOPTIMAL if kind == P_TREE and has_goal else 0.0, ())
        self._stems: list[Stem] = []
        self._growers: list[Grower] = []
        self._grown: tuple[Body, list[tuple[Stem, list[Split | Leaf]]]] = (), []
        self._pairs: Indices = np.empty(0, np.int32)
        self._version = 0

    @property
    def is_inexact(self) -> bool:
        """Whether the latest tree has examples that differ in value, and that no test tells apart."""
        return any(grower.inseparable for grower in self._growers)

    def fit(self, pairs: Indices, targets: Reals, *, at_last: bool) -> None:
        self._pairs, self._targets, examples = pairs, targets.copy(), self._examples
        trees = self._grow()
        while self.is_inexact and examples.widen(at_last=at_last):
            trees = self._grow()
        self._grown = examples.root, list(zip(self._stems, trees, strict=True))
        nodes = [node for tree in trees for node in tree]
        self._tree, self._version = examples.store.compile_tree(nodes), examples.version
        self._tops = np.cumsum([0, *map(len, trees)], dtype=np.int32)
        self._numbers = np.array([_number(node) if isinstance(node, Leaf) else 0 for node in nodes])
        self._forget_tables()

    def values(self, pairs: Sequence[int]) -> list[float]:
        examples, rows = self._examples, np.array(pairs, np.int32)
        if not len(self._pairs):
            return [_number(self._first)] * len(pairs)
        if self._version != examples.version:
            self.fit(self._pairs, self._targets, at_last=False)
        leaves = examples.store.sort(self._tree, self._tops[examples.groves.rows[rows]], rows)
        values: list[float] = self._numbers[leaves].tolist()
        return values

    def decision(self) -> Decision:
        root, grown = self._grown
        groves = [(stem.heading, tuple(map(_plain, written(nodes, stem.names)))) for stem, nodes in grown]
        if len(groves) > 1:
            chain = (node for heading, nodes in groves for node in (Test(heading), *nodes))
            return ActionTree(self._kind, root, (*chain, self._worst))
        heading, nodes = groves[0] if groves else ((), (self._first,))
        offered = (Or(tuple((action,) for action in self._actions)),) if self._actions[1:] else self._actions
        return ActionTree(self._kind, (*root, *(heading or offered)), nodes)

    def _grow(self) -> list[list[Split | Leaf]]:
        """A tree for each grove. An action that no example has is never chosen, unless there are no examples at all."""
        if (stems := self._examples.stems()) is not self._stems:
            self._stems, self._growers = stems, [Grower(stem.table, self._settings, keep=True) for stem in stems]
        # Where no test tells good actions from bad, the best guess is better than none.
        classes, hedges = (self._worst.value, OPTIMAL), self._settings.pruning == "none"
        targets = Targets(self._targets, classes, hedges) if self._kind == P_TREE else Targets(rounded(self._targets))
        groves, unknown = self._examples.groves.rows[self._pairs], self._worst if len(self._pairs) else self._first
        examples = (self._pairs[groves == number] for number in range(len(stems)))
        return [
            grower.grow(own, targets) if len(own) else [unknown]
            for grower, own in zip(self._growers, examples, strict=True)
        ]

    def _forget_tables(self) -> None:
        """Past a limit, keep only the tables of the root."""
        if sum(table.cells.size for stem in self._stems for table in _descendants(stem.table)) > _CELLS_KEPT:
            for stem in self._stems:
                stem.table.children.clear()
            self._examples.store.forget_tests()


def rounded(values: Reals) -> Reals:
    """Numbers without their last few digits."""
    fractions, exponents = np.frexp(values)
    return np.ldexp(np.round(fractions, _DIGITS + 2), exponents)


def _descendants(table: Table) -> Iterator[Table]:
    pending = list(table.children.values())
    while pending:
        yield (table := pending.pop())
        pending += table.children.values()


def _number(leaf: Leaf) -> float:
    return leaf.value if isinstance(leaf.value, float) else float(leaf.value == OPTIMAL)


def _plain(node: Node) -> Node:
    """A leaf as a policy file has it."""
    if isinstance(node, Test):
        return node
    return Leaf(float(f"{node.value:.{_DIGITS}g}") if isinstance(node.value, float) else node.value, ())
