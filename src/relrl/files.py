"""Reading and writing text files."""

import os
import secrets
from pathlib import Path

from relrl import limits
from relrl.errors import InputError, Location

PathLike = str | os.PathLike[str]


def read_text(path: PathLike) -> str:
    """The text of a UTF-8 file, with any line ending as a newline."""
    where = Location(str(path))
    try:
        if Path(path).stat().st_size > limits.FILE_BYTES:
            raise InputError(f"the file is larger than the limit of {limits.FILE_BYTES // 2**20} MB.", where)
        return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}.", where) from None


def write_text(path: PathLike, text: str) -> None:
    """Write a file, and its folders, so that it is either whole and new or left as it was."""
    target = Path(path).resolve()
    draft = target.with_name(f".relrl-{secrets.token_hex(8)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(text, encoding="utf-8", newline="\n")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}.", Location(str(path))) from None
