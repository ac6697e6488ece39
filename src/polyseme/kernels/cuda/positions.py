"""How kernels read the text around a run of tokens."""

import triton
import triton.language as tl

_FAR = tl.constexpr(1 << 20)


@triton.jit
def read(column: tl.tensor, positions: tl.tensor, count: tl.tensor) -> tl.tensor:
    """-1 outside the text."""
    return tl.load(column + positions, (positions >= 0) & (positions < count), -1)


@triton.jit
def distances(stretches: tl.tensor, at: tl.tensor, other: tl.tensor, count: tl.tensor) -> tl.tensor:
    """From each of `at` to each of `other`. A token is far from itself and from other stretches."""
    own = read(stretches, at, count)[:, None]
    apart = tl.abs(at[:, None] - other[None, :])
    return tl.where((own == read(stretches, other, count)[None, :]) & (own >= 0) & (apart > 0), apart, _FAR)
