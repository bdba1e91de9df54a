"""Cutting a grown tree back, from its leaves up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from relrl.induction.tree import Leaf

_Test = TypeVar("_Test")


@dataclass(slots=True)
class Grown(Generic[_Test]):
    """A node's test, if it has one; and what the node would predict, and cost, as a leaf."""

    test: _Test | None
    leaf: Leaf
    cost: float | None


def prune(grown: Sequence[Grown[_Test]]) -> list[_Test | Leaf]:
    """Make a leaf of each node whose leaves all predict the same (safe pruning), or cost no less than it would."""
    below: list[tuple[list[_Test | Leaf], float]] = []
    for node in reversed(grown):
        subtree: tuple[list[_Test | Leaf], float] = [node.leaf], node.cost or 0
        if node.test:
            (yes, yes_cost), (no, no_cost) = below.pop(), below.pop()
            agree = isinstance(yes[0], Leaf) and isinstance(no[0], Leaf) and yes[0].value == no[0].value
            if not agree and (node.cost is None or yes_cost + no_cost < node.cost):
                subtree = [node.test, *yes, *no], yes_cost + no_cost
        below.append(subtree)
    return below[0][0]
