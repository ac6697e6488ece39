"""How kernels read the text around a run of tokens."""

import triton
import triton.language as tl

_FAR = tl.constexpr(1 << 20)


@triton.jit
def read(column: tl.tensor, positions: tl.tensor, count: tl.tensor) -> tl.tensor:
    """`column[positions]`, or -1 out of bounds."""
    return tl.load(column + positions, (positions >= 0) & (positions < count), -1)


@triton.jit
def distances(segments: tl.tensor, at: tl.tensor, other: tl.tensor, count: tl.tensor) -> tl.tensor:
    """Pairwise distances, with _FAR on the diagonal and across segments."""
    own = read(segments, at, count)[:, None]
    apart = tl.abs(at[:, None] - other[None, :])
    return tl.where((own == read(segments, other, count)[None, :]) & (own >= 0) & (apart > 0), apart, _FAR)
