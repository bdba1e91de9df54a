"""The world that some words name, as on the command line."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from relrl.errors import InputError
from relrl.worlds.blackbox.loading import python_file, python_world
from relrl.worlds.blocks import blocks
from relrl.worlds.model import Model
from relrl.worlds.pddl import pddl
from relrl.worlds.rddl import rddl
from relrl.worlds.rddl.files import rddl_files
from relrl.worlds.rddl.repository import REPOSITORY
from relrl.worlds.world import World

_BLOCKS = "blocks:"


def named_world(words: Sequence[str], settings: Mapping[str, Any]) -> Model | World:
    """A built-in world, a world in Python, or a domain and its problems. The settings may be text."""
    first, *others = words
    if not first.startswith(_BLOCKS) and not python_file(first):
        return _from_files(words, settings)
    if others:
        raise InputError(f"the world {first} makes its own problems, so '{others[0]}' cannot follow it.")
    rest = dict(settings)
    size = _parse_size(str(rest.pop("size"))) if "size" in rest else None
    if python_file(first):
        return python_world(first, rest, size and range(size[0], size[1] + 1))
    return blocks(first.removeprefix(_BLOCKS), size, **rest)


def files_named(words: Sequence[str]) -> list[Path]:
    """The files that no output may overwrite: those named, and the RDDL files in any folder."""
    paths = [python_file(word) or Path(word) for word in words]
    return [*paths, *(file for path in paths if _is_rddl(words[0]) for file in rddl_files(path))]


def _is_rddl(word: str) -> bool:
    return word.startswith(REPOSITORY) or word.lower().endswith(".rddl")


def _from_files(words: Sequence[str], settings: Mapping[str, Any]) -> Model | World:
    is_rddl = _is_rddl(words[0])
    module, colon, name = words[0].rpartition(":")
    if colon and Path(f"{module}.py").is_file() and not Path(words[0]).exists():
        raise InputError(f"name a world in Python by its file, as in {module}.py:{name}.")
    if settings:
        kind, key = "an RDDL" if is_rddl else "a PDDL", next(iter(settings))
        raise InputError(f"{kind} world has no setting '{key}'. Its problems are those in its files.")
    return rddl(*words) if is_rddl else pddl(*words)


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text)
    if not match:
        raise InputError(f"the size must be a number such as 5, or a range such as 3-5, not '{text}'.")
    least, most = int(match[1]), int(match[2] or match[1])
    if least > most:
        raise InputError(f"a range of sizes has the smaller first, as in {most}-{least}.")
    return least, most
