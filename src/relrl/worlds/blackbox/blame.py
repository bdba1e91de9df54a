"""Errors in a user's code, placed at its file and line."""

import inspect
import sysconfig
import traceback
from pathlib import Path

from relrl.errors import InputError, Location, WorldError
from relrl.worlds.extras import missing_extra

_LIBRARIES = (Path(__file__).parents[2], *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")))


def blamed(error: BaseException, culprit: object = None) -> WorldError:
    """The error as bad input, at the last line outside any library that it passed through, or else at `culprit`."""
    if isinstance(error, InputError) and error.where and not error.where.file.startswith("<"):
        return WorldError(error.cause, error.where)
    if isinstance(error, SyntaxError) and error.filename:
        return WorldError(f"SyntaxError: {error.msg}.", _location(error.filename, error.lineno or 0, error.offset or 0))
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [_location(file, line) for file, line in lines if not _is_library(file)]
    known = error if isinstance(error, InputError) else missing_extra(error)
    cause = known.cause if known else "".join(traceback.format_exception_only(error)).strip()
    return WorldError(cause, own[-1] if own else place_of(culprit))


def caller() -> Location | None:
    """The line of a user's code that is running."""
    lines = ((frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(inspect.currentframe()))
    return next((_location(file, line) for file, line in lines if not _is_library(file)), None)


def place_of(function: object) -> Location | None:
    """Where a user's function or method is defined."""
    function = getattr(function, "reset", None) if isinstance(function, type) else function
    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    return _location(code.co_filename, code.co_firstlineno) if code and not _is_library(code.co_filename) else None


def _is_library(file: str) -> bool:
    """Compiled extensions and generated code name files that are not there."""
    return not Path(file).is_file() or any(Path(file).is_relative_to(folder) for folder in _LIBRARIES)


def _location(file: str, line: int, column: int = 0) -> Location:
    path = Path(file)
    return Location(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path), line, column)
