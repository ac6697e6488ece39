"""Samples of a word's positions, and sums of their vectors by group."""

from polyseme.kernels.cpu.rows import add_row
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.support.jit import kernel
from polyseme.text.marks import WORD


@kernel
def sample_positions(
    tokens: Tokens, counts: Indices, offsets: Indices, seen: Indices, positions: Indices
) -> None:
    """Fills positions[offsets[w] : offsets[w + 1]] with evenly spaced occurrences of word w."""
    for at in range(len(tokens)):
        word = tokens[at] & WORD
        if word < len(seen):
            positions[offsets[word] + seen[word] * (offsets[word + 1] - offsets[word]) // counts[word]] = at
            seen[word] += 1


@kernel
def add_by_group(rows: Floats, groups: Indices, sums: Floats) -> None:
    """sums[groups] += rows, over as many columns as `sums` has."""
    for slot, group in enumerate(groups):
        add_row(sums[group], 1, rows[slot])
