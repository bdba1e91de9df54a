"""Random arrangements of blocks, many at a time. Arrays have a row for each, and a column for each object."""

from typing import NamedTuple

import numpy as np

from relrl.kernels import Flags, Words

THE_TABLE = 0
"""Its column. The blocks follow."""


class Arrangements(NamedTuple):
    support: Words
    height: Words
    """1 on the table."""
    base: Words
    """The block at the bottom of the tower."""
    clear: Flags


def shuffled(members: Flags, rng: np.random.Generator) -> Words:
    """In each row the members, in a random order, and then the others."""
    return np.argsort(rng.random(members.shape) + ~members, axis=1)


def arrange(order: Words, counts: Words, rng: np.random.Generator) -> Arrangements:
    """Put each row's first blocks down in turn: on any tower so far or on the table, with equal chances."""
    support, height, base, tops = np.zeros((4, *order.shape), np.int64)
    towers = np.zeros(len(order), np.int64)
    for turn in range(counts.max()):
        rows = np.flatnonzero(counts > turn)
        block, tower = order[rows, turn], rng.integers(towers[rows] + 1)
        below = support[rows, block] = tops[rows, tower]
        height[rows, block] = height[rows, below] + 1
        base[rows, block] = np.where(below == THE_TABLE, block, base[rows, below])
        tops[rows, tower] = block
        towers[rows] += below == THE_TABLE
    clear = np.zeros(order.shape, np.bool_)
    np.put_along_axis(clear, tops, True, axis=1)
    clear[:, THE_TABLE] = False
    return Arrangements(support, height, base, clear)


def unmet_goals(start: Arrangements, members: Flags, rng: np.random.Generator) -> Arrangements:
    """For each start, an arrangement of two or more of its blocks whose towers it does not all have."""
    order, counts = shuffled(members, rng), members.sum(axis=1)
    goal = arrange(order, counts, rng)
    while (met := ((goal.support == start.support) & (goal.clear == start.clear) | ~members).all(axis=1)).any():
        for column, redrawn in zip(goal, arrange(order[met], counts[met], rng), strict=True):
            column[met] = redrawn
    return goal
