"""The fewest moves from one arrangement to another.

Each block that is not in its final position moves once, and one block of each deadlock also moves to the table (Slaney
and Thiebaux 2001). The deadlocks are the cycles of a graph, so finding the fewest such blocks is NP-hard.
"""

import itertools
from collections.abc import Iterator

from relrl.worlds.blocks.towers import Towers

_MOST_MISPLACED = 2000  # The graph's size is the square of this.
_MOST_TANGLED = 40
_MOST_BRANCHES = 5000

Graph = dict[int, int]
"""The successors of each node. A node is one bit, and a set of nodes is their sum."""


class _TooHardError(Exception):
    pass


def fewest_moves(start: Towers, goal: Towers) -> int | None:
    """None if the deadlocks are too tangled to be solved quickly."""
    misplaced = _misplaced(start, goal)
    if len(goal) == 1:
        return len(misplaced) + len(_above_lower_blocks(start, goal[0]).intersection(misplaced))
    if len(misplaced) > _MOST_MISPLACED:
        return None
    graph = _must_precede(start, goal, misplaced)
    forced = sum(node for node, successors in graph.items() if node & successors)
    tangle, branches = _core(graph, forced), itertools.count()
    if len(tangle) > _MOST_TANGLED:
        return None
    try:
        extra = next(count for count in itertools.count() if _can_break(tangle, count, branches))
    except _TooHardError:
        return None
    return len(graph) + forced.bit_count() + extra


def _misplaced(start: Towers, goal: Towers) -> list[str]:
    """The blocks that must move."""
    bases = {tower[0]: tower for tower in goal}
    misplaced = []
    for tower in start:
        pairs = zip(tower, bases.get(tower[0], ()), strict=False)
        misplaced += tower[sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)) :]
    return misplaced


def _above_lower_blocks(start: Towers, goal: list[str]) -> set[str]:
    """The blocks above one that the goal tower has lower. Each is a deadlock alone, and a tower has no others."""
    height = {block: place for place, block in enumerate(goal)}
    return {
        block
        for tower in start
        for block, lowest in zip(tower, itertools.accumulate(map(height.__getitem__, tower), min), strict=True)
        if lowest < height[block]
    }


def _must_precede(start: Towers, goal: Towers, misplaced: list[str]) -> Graph:
    """From each misplaced block to those that the goal puts above some block which it is above now."""
    node = {block: 1 << index for index, block in enumerate(misplaced)}
    above_in_goal = {}
    for tower in goal:
        above = 0
        for block in reversed(tower):
            above_in_goal[block], above = above, above | node.get(block, 0)
    graph = {}
    for tower in start:
        waiting = 0
        for block in tower:
            if block in node:
                graph[node[block]] = waiting
            waiting |= above_in_goal[block]
    return graph


def _core(graph: Graph, removed: int) -> Graph:
    """The graph without some nodes, and without those that then lead to no cycle or follow from none."""
    alive, before = sum(graph) & ~removed, -1
    while alive != before:
        before, reached = alive, 0
        for node, successors in graph.items():
            if node & alive and successors & alive:
                reached |= successors
            else:
                alive &= ~node
        alive &= reached
    return {node: successors & alive for node, successors in graph.items() if node & alive}


def _can_break(graph: Graph, count: int, branches: Iterator[int]) -> bool:
    """Whether removing so many nodes of a core leaves no cycle."""
    if next(branches) > _MOST_BRANCHES:
        raise _TooHardError
    if not graph or not count:
        return not graph
    return any(_can_break(_core(graph, node), count - 1, branches) for node in _short_cycle(graph))


def _short_cycle(graph: Graph) -> list[int]:
    """A cycle of two if there is one, or else any. In a core, every walk comes to a cycle."""
    for first, second in itertools.combinations(graph, 2):
        if graph[first] & second and graph[second] & first:
            return [first, second]
    walk = [next(iter(graph))]
    while not (back := [place for place, node in enumerate(walk) if graph[walk[-1]] & node]):
        walk.append(graph[walk[-1]] & -graph[walk[-1]])
    return walk[back[-1] :]
