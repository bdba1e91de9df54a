"""The folders of compiled kernels, one for each module that has any."""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, codegen

PACKAGE = Path(__file__).parent.parent

_APART = ("relrl.learners.tiles.", "relrl.policy.search.")
_DECORATOR = re.compile(rb"^@(kernel|inner|inline)\b", re.MULTILINE)
_IMPORT = re.compile(rb"^from (relrl[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel_modules() -> list[str]:
    """The modules that define kernels."""
    return [module for module in _files() if _DECORATOR.search(_source(module))]


def compiled_with(module: str) -> list[str]:
    """The modules to compile when one is first needed: all, but for the large ones that most users never run."""
    unused = tuple(package for package in _APART if not module.startswith(package))
    return [other for other in kernel_modules() if not other.startswith(unused)]


@functools.cache
def folder(module: str) -> Path:
    """It is named after the callees' sources too, as Numba would go on running a caller's old copy of a changed one."""
    setting = f"{module} {sys.implementation.cache_tag} {numba.__version__} {numba.config.BOUNDSCHECK}"
    # Machines that share a home folder must not write one file with code for different processors.
    setting += f" {codegen.get_host_cpu_features()}"
    digest, modules = hashlib.sha256(setting.encode()), [module]
    for known in modules:
        modules += [other for other in _imports(known) if other not in modules]
        if known.endswith(".layout") or known.startswith("relrl.kernels") or _DECORATOR.search(_source(known)):
            digest.update(_source(known))
    chosen = os.environ.get("RELRL_CACHE_DIR") or numba.config.CACHE_DIR
    return Path(chosen or platformdirs.user_cache_dir("relrl"), digest.hexdigest()[:16])


def is_complete(module: str) -> bool:
    """Whether all of a module's kernels have been saved."""
    return os.access(folder(module) / "complete", os.F_OK)


def mark_complete(module: str) -> None:
    """Record that a module's kernels have been saved, unless some kernel could not be."""
    try:
        if not KernelCache.failure:
            folder(module).mkdir(parents=True, exist_ok=True)
            (folder(module) / "complete").touch()
    except OSError as error:
        KernelCache.failure = error


@functools.cache
def _files() -> dict[str, Path]:
    names = {".".join(path.relative_to(PACKAGE.parent).parts)[:-3]: path for path in sorted(PACKAGE.rglob("*.py"))}
    return {name.removesuffix(".__init__"): path for name, path in names.items()}


@functools.cache
def _source(module: str) -> bytes:
    return _files()[module].read_bytes()


@functools.cache
def _imports(module: str) -> list[str]:
    named = []
    for package, names in _IMPORT.findall(_source(module)):
        named += [package.decode(), *(f"{package.decode()}.{name}" for name in re.findall(r"\w+", names.decode()))]
    return [name for name in dict.fromkeys(named) if name in _files()]


class _Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)
        self._module = function.__module__

    def get_cache_path(self) -> str:
        return str(folder(self._module))

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache of one function, in our folder."""

    _impl_class = _Storage
    failure: Exception | None = None
    """Why compiled code could not be saved, if it could not."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The base class first imports the whole compiler, which is half the start-up time of a command.
        try:
            return self._load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError):  # A file was cut short, as by a loss of power.
            with contextlib.suppress(OSError):
                self.flush()
        except OSError:
            pass
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            KernelCache.failure = error
