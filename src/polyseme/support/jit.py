"""Compiles kernels with Numba when they are first needed, or interprets them for a short text."""

import functools
import importlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
import xxhash
lazy import numba

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # No fastmath: with it, freshly compiled and cached code round differently, and a seed would not repeat.
    # Kernels never allocate, so they need not count references to every array that they pass on.
    "_nrt": False,
    "no_cfunc_wrapper": True,  # No C code calls them, and the wrappers would take a fifth of the compiling.
}
# Where kernels get helpers and constants from.
_SHARED_SOURCES = (
    "support/jit.py",
    "support/limits.py",
    "model/tagging/tags.py",
    "cli/tag_formats/printing.py",
    "explore/change/resampling.py",
    "lexicon/universal.py",
    "text/marks.py",
    "text/characters.py",
    "text/closed_classes.py",
    "text/scanner.py",
    "kernels/*.py",
    "kernels/cpu/**/*.py",
)
# Interpreting this much text takes about as long as starting Numba.
SHORT_IN_CHARACTERS, SHORT_IN_WORDS = 2000, 100
_SECONDS_INTERPRETED = 2.0

_seconds_left = 0.0
_registrations: list[Callable[[], object]] = []


@contextmanager
def interpreting_short_texts() -> Iterator[None]:
    """Kernels with a `short` limit run as plain Python, until one call is longer or all have taken too long.

    Tagging a sentence so is quicker than importing Numba, and far quicker than compiling. On a processor
    with fused multiply-add, the results are the same but for a rare last bit.
    """
    global _seconds_left
    _seconds_left = _SECONDS_INTERPRETED
    try:
        yield
    finally:
        _seconds_left = 0


class _Kernel:
    _compiled: Any = None

    def __init__(self, function: Callable[..., Any], short: int) -> None:
        self._function, self._short = function, short

    def __call__(self, *arguments: Any) -> Any:
        global _seconds_left
        if _seconds_left > 0 and self._short and len(arguments[0]) <= self._short:
            began = time.perf_counter()
            with np.errstate(all="ignore"):  # Hashes overflow on purpose.
                result = self._function(*arguments)
            _seconds_left -= time.perf_counter() - began
            return result
        _seconds_left = 0
        return (self._compiled or self._dispatcher())(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return numba.typeof(self._dispatcher())

    def _dispatcher(self) -> Any:
        with numba.core.compiler_lock.global_compiler_lock:
            if self._compiled is None:
                register_helpers()
                self._compiled = _with_cache(self._function)
        return self._compiled


def _with_cache(function: Callable[..., Any]) -> Any:
    # Numba's cache misses edits to helpers in other files, but it is keyed by this name.
    function.__qualname__ += "_" + _source_digest()
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the installation nor the home folder can be written.
        dispatcher.enable_caching()
    # Numba's own method first imports all that compiling needs, which doubles the time of starting it.
    with suppress(AttributeError):
        dispatcher._cache.load_overload = dispatcher._cache._load_overload
    return dispatcher


@functools.cache
def _source_digest() -> str:
    package = Path(__file__).parents[1]
    sources = [source for pattern in _SHARED_SOURCES for source in sorted(package.glob(pattern))]
    return xxhash.xxh32_hexdigest(b"".join(source.read_bytes() for source in sources))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles a function that Python calls, and keeps the machine code on disk."""
    return cast(Function, _Kernel(function, 0))


def tagging_kernel[Function: Callable[..., Any]](short: int) -> Callable[[Function], Function]:
    """A kernel that may be interpreted if its first argument has at most `short` items.

    Python and Numba promote mixed numbers differently, so its arithmetic names the types that it means.
    """
    return cast(Callable[[Function], Function], functools.partial(_Kernel, short=short))


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles a function that only kernels call."""
    _registrations.append(lambda: numba.extending.register_jitable(**_OPTIONS)(function))
    return function


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `helper`, but always inlined into its caller."""
    _registrations.append(lambda: numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function))
    return function


def before_compiling(module: str) -> None:
    """Names a module that extends Numba."""
    _registrations.append(lambda: importlib.import_module(module))


def register_helpers() -> None:
    """Makes the helpers and extensions so far known to Numba."""
    while _registrations:
        _registrations.pop()()
