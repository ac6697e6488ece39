"""The Numba settings that all kernels share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import xxhash

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # No fastmath: with it, freshly compiled and cached code round differently, and a seed would not repeat.
    # Kernels never allocate, so they need not count references to every array that they pass on.
    "_nrt": False,
}
# Where kernels get helpers and constants from.
_SHARED_SOURCES = (
    "support/jit.py",
    "support/limits.py",
    "model/tagging/tags.py",
    "cli/tag_formats/printing.py",
    "explore/change/resampling.py",
    "text/marks.py",
    "text/characters.py",
    "text/closed_classes.py",
    "text/scanner.py",
    "kernels/*.py",
    "kernels/cpu/**/*.py",
)


@functools.cache
def _source_digest() -> str:
    package = Path(__file__).parents[1]
    sources = [source for pattern in _SHARED_SOURCES for source in sorted(package.glob(pattern))]
    return xxhash.xxh32_hexdigest(b"".join(source.read_bytes() for source in sources))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles a function that Python calls, and keeps the machine code on disk."""
    # Numba's cache misses edits to helpers in other files, but it is keyed by this name.
    function.__qualname__ += "_" + _source_digest()
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the installation nor the home folder can be written.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles a function that only kernels call."""
    return cast(Function, numba.extending.register_jitable(**_OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `helper`, but always inlined into its caller."""
    return cast(Function, numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function))
