"""Numba's dispatchers, adapted so that the first run compiles everything, once and quickly."""

import functools
import importlib
import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, ClassVar, get_args, get_type_hints

import numba
import numpy.ma  # noqa: F401  Numba would import it on a kernel's first call, and the clocks would count that.
from numba import types
from numba.core import codegen, registry

from relrl.kernels import addresses, cache

_OPTIONS = {"nopython": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}

_log = logging.getLogger("relrl")


class _Typed(registry.CPUDispatcher):  # type: ignore[misc]
    """Compiles for the annotated types only. Numba would compile again for each constant that a caller passes."""

    @functools.cached_property
    def argument_types(self) -> tuple[Any, ...]:
        hints = get_type_hints(self.py_func)
        return tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        return super().get_call_template(self.argument_types, {})


class Entry(_Typed):
    """A kernel that Python can call."""

    cpu_seconds = wall_seconds = 0.0
    _all: ClassVar[list["Entry"]] = []
    _begun: ClassVar[set[str]] = set()

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS), pipeline_class=addresses.Compiler)
        self._cache = cache.KernelCache(function)
        Entry._all.append(self)

    def compile(self, signature: Any) -> Any:
        cpu, wall = time.process_time() - Entry.cpu_seconds, time.perf_counter() - Entry.wall_seconds
        try:
            if not cache.is_complete(self.py_func.__module__):
                Entry.compile_modules(cache.compiled_with(self.py_func.__module__))
            if not self.overloads:
                with _ctrl_c_held():
                    super().compile(self.argument_types)
                    # From here on, Numba converts arguments to these types or refuses them.
                    self.disable_compile()
            return self.overloads[self.argument_types].entry_point
        finally:
            Entry.cpu_seconds, Entry.wall_seconds = time.process_time() - cpu, time.perf_counter() - wall

    def _compile_for_args(self, *args: Any) -> Any:
        """Numba would work out the type of each argument, and the annotations have settled those."""
        return self.compile(None)

    def _compilation_chain_init_hook(self) -> None:
        """Numba would search all installed packages for its extensions, which a cached kernel has no use for."""

    @staticmethod
    def compile_modules(modules: list[str]) -> None:
        """Compile and save the kernels of some modules, as far as that is still to be done."""
        if not (
            missing := [module for module in modules if module not in Entry._begun and not cache.is_complete(module)]
        ):
            return
        Entry._begun.update(missing)
        _log.warning("Compiling relrl's kernels for this machine. This happens once, and takes under a minute.")
        for module in missing:
            importlib.import_module(module)
            for entry in Entry._all:
                if entry.py_func.__module__ == module:
                    entry.compile(None)
            cache.mark_complete(module)
        if cache.KernelCache.failure:
            advice = "Set RELRL_CACHE_DIR to a folder that you can write to."
            _log.warning("They could not be kept (%s). %s", cache.KernelCache.failure, advice)


class Helper(_Typed):
    """A function that only kernels call."""

    def __init__(self, function: Callable[..., Any], *, inline: bool) -> None:
        options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": inline}
        super().__init__(function, targetoptions=options, pipeline_class=_HelperCompiler)

    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"{self.py_func.__name__} can only be called from a kernel")


class _HelperLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into callers.

    Numba optimises each function, with copies of all its callees, and makes machine code for it. For helpers that work
    is thrown away, and it is most of the compile time.
    """

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                # Their loops are over a few arguments, where unrolling costs time both to compile and to run.
                function.attributes.add("noinline")
                function.attributes.add("optsize")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        """Left to the kernel that links this in."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        # Numba would store the function's environment in the machine code, and there is none.
        return SimpleNamespace(set_env=lambda name, environment: None)


class _HelperCompiler(addresses.Compiler):
    def __init__(self, typing_context: Any, target_context: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing_context, target_context, _HelperLibrary(target_context.codegen(), "helper"), *rest)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """LLVM calls back into Python, where an interruption would be dropped and leave a kernel without its code."""
    handler, held = signal.getsignal(signal.SIGINT), []
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda number, frame: held.append(frame))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            handler(signal.SIGINT, held[0])


def _numba_type(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    if hasattr(hint, "_fields"):
        return types.BaseTuple.from_types([_numba_type(field) for field in get_type_hints(hint).values()], hint)
    shape, dtype = get_args(hint)
    return types.Array(numba.from_dtype(get_args(dtype)[0]), 2 if shape == tuple[int, int] else 1, "C")
