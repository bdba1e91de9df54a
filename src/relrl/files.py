"""Reading and writing text files."""

import csv
import errno
import io
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from relrl import limits
from relrl.errors import InputError, Location

PathLike = str | os.PathLike[str]

DRAFTS = ".relrl-*.tmp"
"""The names of files while they are being written."""


def read_text(path: PathLike) -> str:
    """The text of a UTF-8 file or pipe, with any line ending as a newline."""
    where = Location(str(path))
    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            # A pipe has no size, and may have no end.
            fits = os.fstat(file.fileno()).st_size <= limits.FILE_BYTES
            if fits and len(text := file.read(limits.FILE_BYTES + 1)) <= limits.FILE_BYTES:
                return text
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}.", where) from None
    raise InputError(f"the file is larger than the limit of {limits.FILE_BYTES // 2**20} MB.", where)


def write_text(path: PathLike, text: str) -> None:
    """Write a UTF-8 file, as `write_bytes` does."""
    write_bytes(path, text.encode())


def write_bytes(path: PathLike, content: bytes) -> None:
    """Write a file, and its folders, so that it is either whole and new or left as it was. It keeps its permissions."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            # A pipe or a device is written to, never replaced.
            target.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(target)), content)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}.", Location(str(path))) from None


def write_table(path: PathLike, columns: Mapping[str, Iterable[object]]) -> None:
    """Write a CSV file. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    rows = columns, *zip(*columns.values(), strict=True)
    csv.writer(text, lineterminator="\n").writerows([_as_text(cell) for cell in row] for row in rows)
    write_text(path, text.getvalue())


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _replace(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(DRAFTS.replace("*", secrets.token_hex(8)))
    try:
        if replaces := target.exists():
            _inherit_permissions(draft, target)
        with draft.open("wb") as file:
            file.write(content)
            if replaces:  # Or a loss of power could leave neither the old content nor the new.
                file.flush()
                os.fsync(file)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _inherit_permissions(draft: Path, target: Path) -> None:
    # Renaming asks only the folder's permission, so it would overwrite a read-only file.
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft.touch(0o600)
    shutil.copymode(target, draft)
