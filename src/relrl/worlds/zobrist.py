"""Keys for states whose facts are kept in Python (Zobrist 1970)."""

import random
from collections.abc import Hashable, Iterable


class Zobrist(dict[Hashable, int]):
    """A random word for each fact, drawn on first use. A state's key is the sum of its facts' words."""

    def __init__(self) -> None:
        self._random = random.Random(0)

    def __missing__(self, fact: Hashable) -> int:
        word = self[fact] = self._random.getrandbits(64)
        return word

    def key(self, facts: Iterable[Hashable], setting: int) -> int:
        """`setting` is the word for all else that tells states apart, such as the goal."""
        return sum(map(self.__getitem__, facts), setting) % 2**64
