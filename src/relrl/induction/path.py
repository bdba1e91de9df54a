"""The query above a node: the root, and the tests whose yes-branches lead to it.

A failed test adds nothing, so its variables do not exist in its no-branch. The variables of the tests that succeeded
are not tied to any one solution: each later test may bind them anew.
"""

import functools
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from relrl.logic.terms import Body, Literal, Var, variables


@functools.cache
def variable(number: int) -> Var:
    """A to Z, then A1 to Z1, and so on."""
    lap, letter = divmod(number, len(ascii_uppercase))
    return Var(f"{ascii_uppercase[letter]}{lap or ''}")


def members(numbers: int) -> Iterator[int]:
    """The numbers in a set that is held as the bits of an integer."""
    return (number for number in range(numbers.bit_length()) if numbers >> number & 1)


@dataclass(frozen=True)
class Path:
    """Variables are known by their numbers. The first are the keys, which each example binds."""

    key_count: int
    variables: tuple[Var, ...]
    literals: tuple[tuple[Literal, int], ...] = ()
    """Each with the set of its variables that are not keys."""

    @classmethod
    def start(cls, keys: Sequence[Var]) -> "Path":
        return cls(len(keys), tuple(keys))

    @property
    def keys(self) -> tuple[Var, ...]:
        return self.variables[: self.key_count]

    @property
    def body(self) -> Body:
        return tuple(literal for literal, _ in self.literals)

    def extended(self, test: Body) -> "Path":
        known = variables(self.variables, test)
        bits = {variable: 1 << number for number, variable in enumerate(known) if number >= self.key_count}
        added = [(literal, sum(bits.get(variable, 0) for variable in variables(literal))) for literal in test]
        return Path(self.key_count, known, (*self.literals, *added))

    def linked(self, numbers: int) -> int:
        """Some variables, and all that the literals link them to, other than through a key."""
        reached = 0
        while reached != numbers:
            reached = numbers
            for _, own in self.literals:
                numbers |= own if own & numbers else 0
        return reached

    def linked_to_last(self, count: int) -> int:
        """The variables whose bindings the last few literals may have ruled out."""
        last = self.literals[len(self.literals) - count :]
        return self.linked(functools.reduce(operator.or_, (own for _, own in last), 0))

    def constraints(self, numbers: int) -> Body:
        """The literals that bear on some variables. Where the whole path holds, the others can be left out."""
        linked = self.linked(numbers)
        return tuple(literal for literal, own in self.literals if own & linked)
