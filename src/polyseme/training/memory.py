"""Refuses a model that cannot fit, before anything is allocated."""

from polyseme.errors import OptionError
from polyseme.kernels.tables import FLOATS_PER_LINE, round_up
from polyseme.support.machine import free_memory


def fits(rows: int, vector_size: int) -> bool:
    return _bytes(rows, vector_size) <= free_memory()


def require_memory(rows: int, vector_size: int) -> None:
    """`rows` is the most vectors that a method holds at once."""
    if not fits(rows, vector_size):
        needed, available = _bytes(rows, vector_size), free_memory()
        raise OptionError(
            f"training needs about {needed / 1e9:,.1f} GB of memory and {available / 1e9:,.1f} GB is free; "
            "raise --min-count or lower --vector-size"
        )


def _bytes(rows: int, vector_size: int) -> int:
    return 4 * rows * round_up(vector_size, FLOATS_PER_LINE)
