"""Checks on arrays that come from a file. A failure is a ValueError."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def require_shape(name: str, array: Any, dtype: type, *shape: int) -> None:
    if array.dtype != dtype or array.shape != shape:
        raise ValueError(f"its {name} have the wrong shape")


def require_offsets(name: str, offsets: NDArray[np.int64], runs: int) -> None:
    require_shape(name, offsets, np.int64, runs + 1)
    if offsets[0] != 0 or np.any(offsets[1:] < offsets[:-1]):
        raise ValueError(f"its {name} are out of order")


def require_indices(
    name: str, indices: NDArray[np.int64], count: int, limit: int | NDArray[np.int64]
) -> None:
    require_shape(name, indices, np.int64, count)
    if np.any((indices < 0) | (indices >= limit)):
        raise ValueError(f"its {name} are out of range")
