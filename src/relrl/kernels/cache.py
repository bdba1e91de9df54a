"""The folder of compiled kernels."""

import functools
import hashlib
import os
import re
import sys
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching

PACKAGE = Path(__file__).parent.parent

_DECORATOR = re.compile(rb"^@(kernel|inner|inline)\b", re.MULTILINE)


@functools.cache
def kernel_sources() -> dict[Path, bytes]:
    """The files that kernels are made from: those that define them, and the `layout.py` files with their constants."""
    sources = {path: path.read_bytes() for path in sorted(PACKAGE.rglob("*.py"))}
    return {
        path: source
        for path, source in sources.items()
        if path.name == "layout.py" or path.parent.name == "kernels" or _DECORATOR.search(source)
    }


@functools.cache
def folder() -> Path:
    """It is named after all the sources, as Numba would go on running a caller's old copy of a changed callee."""
    digest = hashlib.sha256(f"{sys.implementation.cache_tag} {numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for source in kernel_sources().values():
        digest.update(source)
    chosen = os.environ.get("RELRL_CACHE_DIR") or numba.config.CACHE_DIR
    return Path(chosen or platformdirs.user_cache_dir("relrl"), digest.hexdigest()[:16])


def is_complete() -> bool:
    """Whether every kernel has been saved."""
    return os.access(folder() / "complete", os.F_OK)


def mark_complete() -> None:
    """Record that every kernel has been saved, unless one could not be."""
    try:
        if not KernelCache.failure:
            (folder() / "complete").touch()
    except OSError as error:
        KernelCache.failure = error


class _Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    def get_cache_path(self) -> str:
        return str(folder())

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache of one function, in our folder."""

    _impl_class = _Storage
    failure: OSError | None = None
    """Why compiled code could not be saved, if it could not."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The base class first imports the whole compiler, which is half the start-up time of a command.
        return self._load_overload(signature, context) if os.access(folder(), os.R_OK | os.X_OK) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            KernelCache.failure = error
