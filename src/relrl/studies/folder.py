"""A study's folder: what it is, and a file for each finished run. docs/studies.md is its reference."""

import hashlib
import platform
from importlib import metadata
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from relrl.errors import InputError, Location
from relrl.files import read_text, write_text
from relrl.studies.study import Job, Outcome

FORMAT = 1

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


class Folder:
    """Each file is written whole or not at all, so a study that is killed loses only the runs under way."""

    def __init__(self, path: Path, study: str, quick: bool, jobs: list[Job]) -> None:
        self.path, description = path, path / "study.json"
        self._versions = {"python": platform.python_version(), **{name: metadata.version(name) for name in _PACKAGES}}
        if description.is_file():
            old = _read(description, _Description)
            if (old.study, old.quick) != (study, quick):
                cause = f"this folder holds the study '{old.study}'{' with --quick' * old.quick}. Choose another."
                raise InputError(cause, Location(str(path)))
        elif path.exists() and (not path.is_dir() or any(not file.match(".*") for file in path.iterdir())):
            raise InputError("a study needs a new or empty folder, or one that it has begun.", Location(str(path)))
        _write(description, _Description(FORMAT, study, quick, self._versions, jobs))

    def load(self, job: Job) -> Outcome | None:
        """A job's outcome, if it has been run."""
        file = self._file(job)
        return _read(file, _Run).outcome if file.exists() else None

    def save(self, job: Job, outcome: Outcome) -> None:
        _write(self._file(job), _Run(FORMAT, job, outcome, self._versions))

    def _file(self, job: Job) -> Path:
        digest = hashlib.sha256(msgspec.json.encode(job.settings, order="sorted")).hexdigest()
        return self.path / "runs" / f"{digest[:16]}-{job.seed}.json"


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
