"""The errors that a user's input can cause."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)


class InputError(ValueError):
    """Bad input. The message says where, what, and if possible what to do."""

    def __init__(self, cause: str, where: Location | None = None) -> None:
        super().__init__(cause, where)
        self.cause = cause
        self.where = where

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}" if self.where else self.cause


class WorldError(InputError):
    """A fault in the code of a user's world."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest known name; empty if none is near."""
    nearest = difflib.get_close_matches(name, sorted(known), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
