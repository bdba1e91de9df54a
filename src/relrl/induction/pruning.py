"""Cutting a grown tree back, from its leaves up."""

from collections.abc import Sequence
from typing import NamedTuple

from relrl.induction.tree import Leaf, Node, Test


class Grown(NamedTuple):
    """A node's test, if it has one; and what the node would predict, and cost, as a leaf."""

    test: Test | None
    leaf: Leaf
    cost: float | None


def prune(grown: Sequence[Grown]) -> tuple[Node, ...]:
    """Make a leaf of each node whose leaves all predict the same (safe pruning), or cost no less than it would."""
    below: list[tuple[list[Node], float]] = []
    for test, leaf, cost in reversed(grown):
        subtree: tuple[list[Node], float] = [leaf], cost or 0
        if test:
            (yes, yes_cost), (no, no_cost) = below.pop(), below.pop()
            agree = isinstance(yes[0], Leaf) and isinstance(no[0], Leaf) and yes[0].value == no[0].value
            if not agree and (cost is None or yes_cost + no_cost < cost):
                subtree = [test, *yes, *no], yes_cost + no_cost
        below.append(subtree)
    return tuple(below[0][0])
