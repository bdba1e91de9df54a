"""A study's folder: what it is, and a file for each finished run. docs/studies.md is its reference."""

import hashlib
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from filelock import FileLock, Timeout
from msgspec import Struct

from relrl.errors import InputError, Location
from relrl.files import DRAFTS, read_text, write_text
from relrl.studies.study import Job, Outcome

FORMAT = 1

_DESCRIPTION = "study.json"
_T = TypeVar("_T")
_PACKAGES = "relrl", "numpy", "numba"


class _Versioned(Struct):
    format: int


class _Description(_Versioned):
    study: str
    quick: bool
    versions: dict[str, str]
    jobs: list[Job]


class _Run(_Versioned):
    job: Job
    outcome: Outcome
    versions: dict[str, str]


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Keep other processes out of a study's folder. The system lets go of the lock however this one ends."""
    where, lock = Location(str(path)), FileLock(path / ".lock")
    try:
        names = [file.name for file in path.iterdir() if not file.match(".*")] if path.exists() else []
        if names and _DESCRIPTION not in names:
            raise InputError("a study needs a new or empty folder, or one that it has begun.", where)
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            "another process is running a study in this folder. Let it finish, or stop it.", where
        ) from None
    except OSError as error:
        raise InputError(f"cannot use the folder: {error.strerror}.", where) from None
    try:
        for draft in [*path.glob(DRAFTS), *path.glob(f"*/{DRAFTS}")]:  # A process was killed as it wrote them.
            draft.unlink()
        yield
    finally:
        lock.release()


class Folder:
    """Each file is written whole or not at all, so a study that is killed loses only the runs under way."""

    def __init__(self, path: Path, study: str, quick: bool, jobs: list[Job]) -> None:
        """The folder must be `claimed`."""
        self.path, self.study, self.quick, description = path, study, quick, path / _DESCRIPTION
        self.versions = {"python": platform.python_version(), **{name: metadata.version(name) for name in _PACKAGES}}
        if description.is_file() and description.stat().st_size:
            old = _read(description, _Description)
            if (old.study, old.quick) != (study, quick):
                cause = f"this folder holds the study '{old.study}'{' with --quick' * old.quick}. Choose another."
                raise InputError(cause, Location(str(path)))
        _write(description, _Description(FORMAT, study, quick, self.versions, jobs))

    def load(self, job: Job) -> Outcome | None:
        """A job's outcome, if it has been run. A loss of power can leave the latest files empty."""
        file = self._file(job)
        return _read(file, _Run).outcome if file.exists() and file.stat().st_size else None

    def save(self, job: Job, outcome: Outcome) -> None:
        _write(self._file(job), _Run(FORMAT, job, outcome, self.versions))

    def _file(self, job: Job) -> Path:
        return self.path / "runs" / f"{name_of(job)}.json"


def name_of(job: Job) -> str:
    """The same for two jobs only if they are the same run."""
    digest = hashlib.sha256(msgspec.json.encode(job.settings, order="sorted")).hexdigest()
    return f"{digest[:16]}-{job.seed}"


def as_saved(outcome: Outcome) -> Outcome:
    """An outcome as it is when read back, so that a resumed study has the same rows. NaN and infinity become None."""
    try:
        return msgspec.json.decode(msgspec.json.encode(outcome, enc_hook=np.generic.item), type=Outcome)
    except (TypeError, msgspec.ValidationError) as error:
        raise InputError(f"a run must give an Outcome whose cells are numbers, text or None: {error}.") from None


def _write(file: Path, content: Struct) -> None:
    write_text(file, msgspec.json.encode(content).decode() + "\n")


def _read(file: Path, kind: type[_T]) -> _T:
    text, where = read_text(file), Location(str(file))
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
            cause = f"the file has format {version}, and this version of relrl reads formats up to {FORMAT}."
            raise InputError(f"{cause} Upgrade relrl to go on with this study.", where)
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        advice = " Delete it, and its run will be made again." * (kind is _Run)
        raise InputError(f"the file is damaged: {error}.{advice}", where) from None
