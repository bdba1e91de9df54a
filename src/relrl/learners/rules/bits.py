"""Kernels for set algebra on bit matrices. Columns are alternatives, such as paths, and all are worked on at once."""

import numpy as np

from relrl.kernels import BitMatrix, Bits, IndexMatrix, Indices, kernel, popcount

_ONE = np.uint64(1)


@kernel
def image(sets: BitMatrix, sources: Indices, targets: Indices, words: Bits, out: BitMatrix) -> None:
    """Add each link's target to the sets that have its source, in the states where the link holds."""
    for link in range(len(words)):
        source, target, word = sets[sources[link]], out[targets[link]], words[link]
        for column in range(len(source)):
            target[column] |= source[column] & word


@kernel
def probe(sets: BitMatrix, bases: Indices, visits: IndexMatrix, states: Bits, blocked: Bits, out: BitMatrix) -> None:
    """For each row of `visits`, find the states where a wanted object is in the set before any unwanted one.

    A visit of k > 0 wants object k - 1, counted from the row's base; -k does not want it; 0 is no visit.
    """
    for row in range(len(bases)):
        found, live = out[row], states[row]
        for column in range(len(found)):
            found[column] = blocked[column] = 0
        for visit in visits[row]:
            members = sets[bases[row] + abs(visit) - 1]
            if visit > 0:
                for column in range(len(found)):
                    found[column] |= members[column] & ~blocked[column] & live
            elif visit < 0:
                for column in range(len(found)):
                    blocked[column] |= members[column]


@kernel
def move_bits(source: BitMatrix, rows: Indices, bits: Bits, out: BitMatrix, out_rows: Indices, out_bits: Bits) -> None:
    """Copy single bits from one matrix to another, in every column."""
    for index in range(len(rows)):
        row, bit, out_row, out_bit = source[rows[index]], bits[index], out[out_rows[index]], out_bits[index]
        for column in range(len(row)):
            out_row[column] |= (row[column] >> bit & _ONE) << out_bit


@kernel
def count_states(
    columns: BitMatrix, groups: Indices, pairs: Bits, scratch: BitMatrix, failing: Indices, holding: Indices
) -> None:
    """For each column, count the states that have one of `pairs` where it fails, and one where it holds.

    The rows from `groups[g]` to `groups[g + 1]` are about the same 64 states, with one action of each in a row.
    """
    width = len(holding)
    any_failing, any_holding = scratch[0], scratch[1]
    for group in range(len(groups) - 1):
        started = False
        for index in range(groups[group], groups[group + 1]):
            word, row = pairs[index], columns[index]
            if word and started:
                for column in range(width):
                    any_failing[column] |= ~row[column] & word
                    any_holding[column] |= row[column] & word
            elif word:
                started = True
                for column in range(width):
                    any_failing[column], any_holding[column] = ~row[column] & word, row[column] & word
        if started:
            for column in range(width):
                failing[column] += popcount(any_failing[column])
                holding[column] += popcount(any_holding[column])
