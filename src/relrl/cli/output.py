"""What commands print. Results are plain text on standard output, so that nothing is wrapped or read as markup."""

import json
from collections.abc import Mapping
from enum import IntEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from relrl.cli.progress import Bar


class Exit(IntEnum):
    """The exit codes. The last two are those that a shell gives for SIGINT and SIGPIPE."""

    DONE = 0
    UNSOLVED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
    BROKEN_PIPE = 141


def print_json(result: Mapping[str, Any]) -> None:
    """Print one object, with any path as a string."""
    print(json.dumps(result, indent=2, default=str))


def print_table(rows: Mapping[str, object]) -> None:
    """Print labels and values, and skip the values that are None."""
    width = max(map(len, rows))
    print("\n".join(f"{label:{width}}  {value}" for label, value in rows.items() if value is not None))


def progress_bar(activity: str) -> "Bar":
    from relrl.cli.progress import Bar  # Help pages and `show` need not wait for it.

    return Bar(activity)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
