"""Telling the columns of bit matrices that have not been seen before, by their hashes."""

import numpy as np

from relrl.kernels import BitMatrix, Bits, Indices, kernel

_ONE, _HALF, _LOW = np.uint64(1), np.uint64(32), np.uint64(2**32 - 1)


class Novelty:
    """The columns seen so far, starting with the empty one. With `masks`, a column stands for its complement too."""

    def __init__(self, height: int, masks: Bits | None = None) -> None:
        self._masks = np.zeros(height, np.uint64) if masks is None else masks
        self._table, self._count = np.zeros(1024, np.uint64), 0
        self.new_columns(np.zeros((height, 1), np.uint64))

    def new_columns(self, matrix: BitMatrix) -> Indices:
        """The first of each kind among these columns. They count as seen from now on."""
        hashes = np.zeros(matrix.shape[1], np.uint64)
        _hash_columns(matrix, self._masks, np.zeros_like(hashes), hashes)
        if 2 * (self._count + len(hashes)) > len(self._table):
            known = self._table[self._table != 0]
            self._table, self._count = np.zeros(4 << (self._count + len(hashes)).bit_length(), np.uint64), 0
            self._insert(known)
        return self._insert(hashes)

    def _insert(self, hashes: Bits) -> Indices:
        new = np.empty(len(hashes), np.int32)
        new = new[: _insert(self._table, hashes, new)]
        self._count += len(new)
        return new


@kernel
def _hash_columns(matrix: BitMatrix, masks: Bits, flips: Bits, out: Bits) -> None:
    """The NH hash. A column that has the first bit of the masks is hashed as its complement within them."""
    key = np.uint64(0x9E3779B97F4A7C15)
    for index in range(len(matrix)):
        row, mask = matrix[index], masks[index]
        if index == 0:
            for column in range(len(out)):
                flips[column] = ~np.uint64(0) if row[column] & mask & ~mask + _ONE else np.uint64(0)
        key = (key ^ key >> _HALF) * np.uint64(0xBF58476D1CE4E5B9) + _ONE
        for column in range(len(out)):
            word = row[column] ^ flips[column] & mask
            out[column] += (word + key & _LOW) * ((word >> _HALF) + (key >> _HALF) & _LOW)


@kernel
def _insert(table: Bits, hashes: Bits, new: Indices) -> int:
    """Put hashes in an open-addressed table, and write the places of those that were not there."""
    count, mask = 0, len(table) - 1
    for place in range(len(hashes)):
        entry = hashes[place] | _ONE
        slot = np.int64(entry * np.uint64(0x9E3779B97F4A7C15) >> _HALF) & mask
        while table[slot] and table[slot] != entry:
            slot = slot + 1 & mask
        if not table[slot]:
            table[slot], new[count] = entry, place
            count += 1
    return count
