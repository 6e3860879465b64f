"""How kernels are compiled and cached."""

import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from stepmeans.core.runtime.compiler import KernelCompiler, PieceCompiler

_PLAIN: dict[str, Any] = {"_nrt": False}


def kernel(function: Callable[..., Any], allocates: bool = True) -> Any:
    """Compile on first use, release the GIL, and keep the machine code for the next start.

    Pass C-ordered, writable arrays: any other kind is compiled all over again.
    """
    options: dict[str, Any] = {"_nrt": True} if allocates else _PLAIN | {"pipeline_class": KernelCompiler}
    options["no_cfunc_wrapper"] = True
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # No writable folder: compile on every start.
        dispatcher._cache = _KernelCache(function)
    return dispatcher


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that creates no array, and so compiles far sooner. Every kernel of a first fit is one."""
    return kernel(function, allocates=False)


def inlined(function: Callable[..., Any], everywhere: bool = True) -> Any:
    """A piece of a kernel that only other kernels call."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": PieceCompiler}
    return numba.njit(error_model="numpy", forceinline=everywhere, **_PLAIN, **options)(function)


def called(function: Callable[..., Any]) -> Any:
    """A piece too large to be compiled once for each place that calls it."""
    return inlined(function, everywhere=False)


def has_compiled() -> bool:
    """Whether some kernel was not in the cache."""
    return _KernelCache.missed


class _KernelCache(FunctionCache):
    """numba's own cache fails for good on a damaged file, and misses changes to callees in other files."""

    missed = False

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        loaded = None
        try:
            # numba's own first imports its whole compiler, which takes longer than loading every kernel.
            rtsys.initialize(target_context)
            loaded = self._load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
        _KernelCache.missed |= loaded is None
        return loaded

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), tuple(sorted(map(_checksum, _sources(self._py_func))))


def _sources(function: Any) -> set[str]:
    """The files that hold this function and whatever it calls."""
    files = {inspect.getfile(function)}
    for name in function.__code__.co_names:
        used = function.__globals__.get(name)
        if hasattr(used, "py_func"):
            files |= _sources(used.py_func)
        elif inspect.ismodule(used) and used.__name__.startswith("stepmeans."):
            files.add(inspect.getfile(used))
    return files


@cache
def _checksum(file: str) -> int:
    return zlib.crc32(Path(file).read_bytes())
