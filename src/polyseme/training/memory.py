"""Refuses a model that cannot fit, before anything is allocated."""

import psutil

from polyseme.errors import OptionError
from polyseme.kernels.tables import FLOATS_PER_LINE, round_up


def require_memory(rows: int, vector_size: int) -> None:
    """`rows` is the most vectors that a method holds at once."""
    needed = 4 * rows * round_up(vector_size, FLOATS_PER_LINE)
    available = psutil.virtual_memory().available
    if needed > available:
        raise OptionError(
            f"training needs about {needed / 1e9:,.1f} GB of memory and {available / 1e9:,.1f} GB is free; "
            "raise --min-count or lower --vector-size"
        )
