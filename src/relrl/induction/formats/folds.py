"""Folds that come with a data set: a folder with a file of test examples for each."""

import re
from collections.abc import Sequence
from pathlib import Path

from relrl.errors import InputError, Location
from relrl.files import read_text
from relrl.induction.dataset import Example

_LABEL = re.compile(r"(?::[^:']*|\.\s*)$")


def read_folds(folder: Path, examples: Sequence[Example]) -> list[list[int]]:
    """The rows that each file names. A line is an example's name, and perhaps a colon and a label to ignore."""
    rows: dict[str, list[int]] = {}
    for row, example in enumerate(examples):
        rows.setdefault(_spelling(str(example.name)), []).append(row)
    paths = sorted(path for path in folder.glob("[!.]*") if path.is_file())
    if not paths:
        raise InputError("expected a number of folds, or a folder with a file for each.", Location(str(folder)))
    seen: dict[str, Location] = {}
    return [[row for name in _names(path, rows, seen) for row in rows[name]] for path in paths]


def _names(path: Path, known: dict[str, list[int]], seen: dict[str, Location]) -> list[str]:
    names = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if name := _spelling(_LABEL.sub("", line)):
            where = Location(str(path), number)
            if name not in known:
                raise InputError(f"there is no example '{name}'.", where)
            if seen.setdefault(name, where) != where:
                raise InputError(f"the example '{name}' is also at {seen[name]}.", where)
            names.append(name)
    if not names:
        raise InputError("this fold has no examples.", Location(str(path)))
    return names


def _spelling(name: str) -> str:
    return re.sub(r"[\s']", "", name)
