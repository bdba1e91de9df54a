"""Python values to words and back."""

import functools
import math
import struct
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count, repeat
from operator import iadd, itemgetter
from typing import Any

import numpy as np

from relrl.errors import InputError
from relrl.kernels import Reals, Words
from relrl.logic.engine import layout as at
from relrl.logic.engine.arithmetic import SMALLEST
from relrl.logic.terms import Predicate, Term, Value

_LARGEST = sys.float_info.max
_FEW = 48
_BATCH = 1024
"""So many tuples are looked up in one call, and their values still fit in the processor's cache."""


class Symbols(dict[Any, int]):
    """The word for each value, made on first use. Databases that share a table can share encoded facts."""

    def __init__(self) -> None:
        self._values: list[Value] = [""]
        self._tags: dict[tuple[str, int, Hashable], int] = {}
        self._names: list[str] = [""] * at.FIRST_PREDICATE

    def __missing__(self, value: Any) -> int:
        if isinstance(value, str):
            self._values.append(value)
        elif isinstance(value, tuple) and value and isinstance(value[0], str):
            self._values.append(Term(*value))
        elif _is_finite(value):
            return at.ZERO if abs(float(value)) < SMALLEST else struct.unpack("q", struct.pack("d", value))[0]
        else:
            raise InputError(f"{value!r} is not a name, a finite number or a term.")
        word = self[value] = len(self._values) - 1
        return word

    def value(self, word: int) -> Value:
        if 0 < word < at.SYMBOLS_END:
            return self._values[word]
        number: float = struct.unpack("d", struct.pack("q", word))[0]
        return int(number) if number.is_integer() else number

    @staticmethod
    def numbers(numbers: Reals) -> Words:
        """The words of an array of numbers."""
        if not np.isfinite(numbers).all():
            raise InputError("a number in a fact is not finite.")
        return np.where(abs(numbers) < SMALLEST, -0.0, numbers).astype(np.float64).view(np.int64)

    def tag(self, name: str, arity: int, space: Hashable = None) -> int:
        """The tag of a predicate. Other things with a name and arguments, such as actions, each have a `space`."""
        tag = self._tags.get((name, arity, space))
        if tag is None:
            if arity >= at.ARITY_MASK:
                raise InputError(f"'{name}' has {arity} arguments, and the limit is {at.ARITY_MASK - 1}.")
            tag = self._tags[name, arity, space] = len(self._names) << at.PREDICATE_SHIFT | arity
            self._names.append(name)
        return tag

    def name(self, tag: int) -> str:
        return self._names[tag >> at.PREDICATE_SHIFT]

    def predicates(self) -> set[Predicate]:
        """The predicates that have a tag so far."""
        return {(name, arity) for name, arity, space in self._tags if space is None}

    def encode(self, facts: Sequence[tuple[Any, ...]], space: Hashable = None) -> Words:
        """The keys of ground atoms, end to end. Many take no Python step for each."""
        if len(facts) < _FEW:
            keys = [(self.tag(fact[0], len(fact) - 1, space), *map(self.__getitem__, fact[1:])) for fact in facts]
            return np.array(functools.reduce(iadd, keys, []), np.int64)
        sizes = np.fromiter(map(len, facts), np.int64, len(facts))
        words = self.words(facts)
        starts = np.cumsum(sizes) - sizes
        # So far a key starts with the word of its name, as if that were a value.
        kinds = words[starts] << at.PREDICATE_SHIFT | sizes - 1
        distinct = np.unique(kinds)
        names_and_arities = (divmod(kind, 1 << at.PREDICATE_SHIFT) for kind in distinct.tolist())
        tags = [self.tag(str(self._values[name]), arity, space) for name, arity in names_and_arities]
        words[starts] = np.array(tags, np.int64)[np.searchsorted(distinct, kinds)]
        return words

    def words(self, rows: Sequence[tuple[Any, ...]]) -> Words:
        """The words of the values in many tuples, end to end. Each distinct value is converted once."""
        serials = defaultdict[Any, int](count().__next__)
        packed = bytearray()
        for start in range(0, len(rows), _BATCH):
            values: list[Any] = functools.reduce(iadd, rows[start : start + _BATCH], [])
            numbers = itemgetter(*values)(serials) if len(values) > 1 else map(serials.__getitem__, values)
            packed += struct.pack(f"{len(values)}i", *numbers)
        words: Words = self._distinct_words(list(serials))[np.frombuffer(packed, np.intc)]
        return words

    def _distinct_words(self, values: list[Any]) -> Words:
        """New names and ordinary numbers are converted together. The table is large, so a value is sought once."""
        words = np.fromiter(map(self.get, values, repeat(at.UNBOUND)), np.int64, len(values))
        new = np.flatnonzero(words == at.UNBOUND).tolist()
        names, first = [place for place in new if type(values[place]) is str], len(self._values)
        self._values += map(values.__getitem__, names)
        self.update(zip(self._values[first:], count(first)))
        words[names] = np.arange(first, len(self._values))
        numbers = [place for place in new if type(values[place]) in (int, float)]
        numbers = [place for place in numbers if SMALLEST <= abs(values[place]) <= _LARGEST]
        words.view(np.float64)[numbers] = [values[place] for place in numbers]
        for place in np.flatnonzero(words == at.UNBOUND).tolist():
            words[place] = self[values[place]]
        return words

    def decode(self, keys: Words) -> Iterator[Term]:
        """The ground atoms of keys that lie end to end."""
        words, start = keys.tolist(), 0
        while start < len(words):
            end = start + 1 + (words[start] & at.ARITY_MASK)
            yield tuple.__new__(Term, (self.name(words[start]), *map(self.value, words[start + 1 : end])))
            start = end


def _is_finite(value: Any) -> bool:
    try:
        return math.isfinite(value)
    except (TypeError, OverflowError):
        return False
