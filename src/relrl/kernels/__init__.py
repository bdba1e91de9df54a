"""The decorators for compiled code.

Kernels never allocate: Python hands them their arrays. That spares them reference counting, and lets them load from
the cache without Numba's compiler being set up. Each is compiled once, for the types in its annotations.
"""

import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import types
from numba.extending import intrinsic

from relrl.kernels.cache import kernel_modules
from relrl.kernels.compiler import Entry, Helper

# Contiguous arrays, of one dimension unless they are matrices. NumPy's own alias cannot be taken apart in all versions.
Words = np.ndarray[tuple[Any, ...], np.dtype[np.int64]]
Indices = np.ndarray[tuple[Any, ...], np.dtype[np.int32]]
Reals = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
Flags = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]
Bits = np.ndarray[tuple[Any, ...], np.dtype[np.uint64]]
BitMatrix = np.ndarray[tuple[int, int], np.dtype[np.uint64]]
ByteMatrix = np.ndarray[tuple[int, int], np.dtype[np.uint8]]
RealMatrix = np.ndarray[tuple[int, int], np.dtype[np.float64]]
IndexMatrix = np.ndarray[tuple[int, int], np.dtype[np.int32]]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """A compiled function that Python calls. Other kernels may call it too, but `inner` is quicker to compile."""
    return cast(_Function, Entry(function))


def inner(function: _Function) -> _Function:
    """A compiled function that only kernels call."""
    return cast(_Function, Helper(function, inline=False))


def inline(function: _Function) -> _Function:
    """A small function that is compiled into each kernel that calls it."""
    return cast(_Function, Helper(function, inline=True))


def compile_all() -> None:
    """Fill the cache, so that processes that start together need not each compile."""
    Entry.compile_modules(kernel_modules())


def cpu_seconds() -> float:
    """A CPU clock that stands still while kernels are compiled or loaded."""
    return time.process_time() - Entry.cpu_seconds


def wall_seconds() -> float:
    """A wall clock that stands still while kernels are compiled or loaded."""
    return time.perf_counter() - Entry.wall_seconds


@intrinsic  # type: ignore[untyped-decorator]
def popcount(context: Any, word: Any) -> Any:
    """The number of set bits, as one instruction."""
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])
