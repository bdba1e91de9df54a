"""The facts of one state after another, without copying those that stay the same."""

from collections.abc import Iterable, Iterator, Set
from typing import Any

from relrl.logic.terms import Term

_SMALL = 128  # So many facts are copied in about the time that it takes to make a view.


def flipped(facts: Set[Term], changes: Iterable[Term]) -> Set[Term]:
    """The facts, with each of some changes added if it is absent and removed if it is present."""
    if type(facts) is Snapshot:
        return facts.flipped(changes)
    return frozenset(changes) ^ facts if len(facts) <= _SMALL else Snapshot(frozenset(facts), frozenset(changes), 0)


class Snapshot(Set[Term]):
    """An immutable set of many facts, kept as its difference from an earlier one. It equals their `frozenset`."""

    __slots__ = ("_base", "_changes", "_copied", "_whole")

    def __init__(self, base: frozenset[Term], changes: frozenset[Term], copied: int) -> None:
        self._base, self._changes, self._copied = base, changes, copied
        self._whole: frozenset[Term] | None = None

    def flipped(self, changes: Iterable[Term]) -> "Snapshot":
        # A new base pays once the differences from this one have cost as much to copy.
        if self._whole is not None or self._copied > 4 * len(self._base):
            return Snapshot(self._frozen(), frozenset(changes), 0)
        return Snapshot(self._base, frozenset(changes) ^ self._changes, self._copied + len(self._changes))

    def _frozen(self) -> frozenset[Term]:
        if self._whole is None:
            self._whole = self._changes ^ self._base
        return self._whole

    def __contains__(self, fact: object) -> bool:
        return (fact in self._base) != (fact in self._changes)

    def __iter__(self) -> Iterator[Term]:
        return iter(self._frozen())

    def __len__(self) -> int:
        return len(self._base) + len(self._changes) - 2 * len(self._changes & self._base)

    def __hash__(self) -> int:
        return hash(self._frozen())

    def __repr__(self) -> str:
        return repr(self._frozen())

    def __eq__(self, other: object) -> bool:
        return self._frozen() == (other._frozen() if isinstance(other, Snapshot) else other)

    def __xor__(self, other: Iterable[Any]) -> frozenset[Any]:
        if isinstance(other, Snapshot) and other._base is self._base:
            return self._changes ^ other._changes
        return self._frozen() ^ frozenset(other)

    __rxor__ = __xor__

    def __sub__(self, other: Iterable[Any]) -> frozenset[Term]:
        return frozenset(filter(self.__contains__, self ^ other))

    def __rsub__(self, other: Iterable[Any]) -> frozenset[Any]:
        return frozenset(other) - self._frozen()

    def __getattr__(self, name: str) -> Any:
        """The named methods of a `frozenset`, such as `union`."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._frozen(), name)

    @classmethod
    def _from_iterable(cls, facts: Iterable[Any]) -> frozenset[Any]:
        """What the operators that `Set` supplies give."""
        return frozenset(facts)
