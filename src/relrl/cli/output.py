"""What commands print. Results are plain text on standard output, so that nothing is wrapped or read as markup."""

import json
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from relrl.errors import InputError, Location
from relrl.files import write_text

if TYPE_CHECKING:
    from relrl.cli.progress import Bar

_json_stream: ContextVar[TextIO] = ContextVar("json_stream")
_SOURCES = {".pddl": "a PDDL", ".rddl": "an RDDL", ".py": "a Python", ".toml": "a TOML", ".pl": "a Prolog"}
_IN_PROLOG = ("policy", "tree", "program")


class Exit(IntEnum):
    """The exit codes. The last two are those that a shell gives for SIGINT and SIGPIPE."""

    DONE = 0
    UNSOLVED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
    BROKEN_PIPE = 141


def print_json(result: Mapping[str, Any]) -> None:
    """Print one object, with any path as a string."""
    print(json.dumps(result, indent=2, default=str), file=_json_stream.get(sys.stdout))


@contextmanager
def json_alone() -> Iterator[None]:
    """Send all else that is printed to standard error, such as what a user's world prints."""
    token = _json_stream.set(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _json_stream.reset(token)


def print_table(rows: Mapping[str, object]) -> None:
    """Print labels and values, and skip the values that are None."""
    width = max(map(len, rows))
    print("\n".join(f"{label:{width}}  {value}" for label, value in rows.items() if value is not None))


def progress_bar(activity: str) -> "Bar":
    from relrl.cli.progress import Bar  # Help pages and `show` need not wait for it.

    return Bar(activity)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def save_or_print(output: Path, text: str, noun: str) -> None:
    """What took long to learn must not be lost to a disk that filled up meanwhile."""
    try:
        write_text(output, text)
    except InputError as error:
        print(text, end="")
        raise InputError(f"{error.cause} The {noun}'s file is printed instead.", error.where) from None


def require_writable(output: Path, inputs: Iterable[Path], noun: str, besides: Path | None = None) -> None:
    """Find out before the work, not after it. `besides` is another output."""
    where = Location(str(output))
    try:
        target = output.resolve()
        if besides and besides.resolve() == target:
            raise InputError(f"another output goes to this file. Save the {noun} to its own.", where)
        if target.exists() and not target.is_file():
            kind = "a folder" if target.is_dir() else "not an ordinary file"
            raise InputError(f"this is {kind}. Name a file to save the {noun} to.", where)
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError("the file is read-only.", where)
        if target.exists() and any(path.exists() and path.samefile(target) for path in inputs):
            raise InputError(f"this file is one of the inputs. Save the {noun} to another.", where)
        kind = _SOURCES.get(suffix := target.suffix.lower(), "")
        if target.exists() and kind and not (suffix == ".pl" and noun in _IN_PROLOG):
            raise InputError(f"this is {kind} file. Save the {noun} to another.", where)
        tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}.", where) from None
