"""A user's study file, in TOML. docs/studies.md is its reference."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from relrl.errors import InputError, Location, did_you_mean
from relrl.files import read_text

Scalar = str | int | float | bool
Count = Annotated[int, Meta(ge=1)]
_Seed = Annotated[int, Meta(ge=0, lt=2**31)]
_Counts = Count | Annotated[list[Count], Meta(min_length=1)] | None


class WorldTable(Struct, forbid_unknown_fields=True, kw_only=True):
    """A world, as the command line names it."""

    world: str | Annotated[list[str], Meta(min_length=1)] | None = None
    size: int | str | None = None
    world_set: dict[str, Scalar] = {}
    goal: str | None = None
    max_steps: Count | None = None

    @property
    def settings(self) -> dict[str, Scalar]:
        return self.world_set | ({} if self.size is None else {"size": self.size})


class TestTable(WorldTable, kw_only=True):
    episodes: Count | None = None


class LearnerTable(Struct, forbid_unknown_fields=True, kw_only=True):
    """A list stands for each of its values in turn."""

    name: str
    label: str | None = None
    episodes: _Counts = None
    steps: _Counts = None
    background: str | None = None
    language: str | None = None
    subroutines: list[str] = []
    set: dict[str, Scalar | Annotated[list[Scalar], Meta(min_length=1)]] = {}


class Declaration(WorldTable, kw_only=True):
    world: str | Annotated[list[str], Meta(min_length=1)]
    learner: Annotated[list[LearnerTable], Meta(min_length=1)]
    seeds: Annotated[int, Meta(ge=1, le=100_000)] | Annotated[list[_Seed], Meta(min_length=1)] = 10
    """How many, or which."""
    test: TestTable = msgspec.field(default_factory=TestTable)


def read_declaration(path: Path) -> Declaration:
    text = read_text(path)
    try:
        return msgspec.convert(tomllib.loads(text), Declaration)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        numbers = [*map(int, re.findall(r"\d+", place))] or [text.count("\n") + 1]
        where = Location(str(path), *numbers)
        raise InputError(f"{cause[:1].lower()}{cause[1:]}.{_oddity(text, where)}", where) from None
    except msgspec.ValidationError as error:
        raise _located(str(error), text, path) from None


def line_of(name: str, text: str, path: Path) -> Location:
    """Where a key or a value first stands, as TOML's reader keeps no places."""
    found = re.search(rf"^[^#\n]*?(?<![\w-]){re.escape(name)}(?![\w-])", text, re.MULTILINE)
    return Location(str(path), text.count("\n", 0, found.start()) + 1 if found else 0)


def _oddity(text: str, where: Location) -> str:
    """A word processor's spaces and quotation marks look like the right ones."""
    found = text.split("\n")[where.line - 1][where.column - 1 :][:1]
    return "" if found.isascii() else f" Here is a {unicodedata.name(found, 'control character').lower()}."


def _located(message: str, text: str, path: Path) -> InputError:
    cause, _, place = message.partition(" - at ")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        table: Any = LearnerTable if "learner" in place else TestTable if "test" in place else Declaration
        known = table.__struct_fields__
        advice = did_you_mean(unknown[1], known) or f" Known: {', '.join(known)}."
        return InputError(f"'{unknown[1]}' is not a key here.{advice}", line_of(unknown[1], text, path))
    key = ["", *re.findall(r"\.(\w+)", place)][-1]
    prefix = f"bad value for '{key}': " if key else ""
    where = line_of(key, text, path) if key else Location(str(path))
    return InputError(
        f"{prefix}{cause[:1].lower()}{cause[1:]}.".replace("`", "'").replace("object missing", "it lacks the"), where
    )
