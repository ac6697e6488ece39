"""CBOW with negative sampling: the tile's inputs are scratch rows, each the mean of a token's window."""

from polyseme.kernels.cpu.rows import add_row, clear_row, prefetch_row_to_write
from polyseme.kernels.cpu.sampling import Random, below, subsample, window_around
from polyseme.kernels.cpu.simd import load
from polyseme.kernels.cpu.steps import skipgram
from polyseme.kernels.cpu.steps.copies import use_copies
from polyseme.kernels.cpu.steps.skipgram import TOKENS_PER_TILE, Embeddings, Objective, Scratch
from polyseme.kernels.cpu.tile import Tile, train_tile
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.support.jit import helper, kernel
from polyseme.text.marks import WORD

_USUAL_WINDOW = 5


@kernel
def train_cbow(
    tokens: Tokens,
    embeddings: Embeddings,
    objective: Objective,
    scratch: Scratch,
    means: Floats,
    windows: Indices,
    rate: float,
) -> None:
    """`means` and `windows` are scratch too, with a row for each input of the tile."""
    kept = scratch.kept[: subsample(tokens, objective.sampler, scratch.random, scratch.kept)]
    if not len(kept):
        return
    # The wider the window, the more rows take each change.
    max_error = objective.max_error * min(1, _USUAL_WINDOW / objective.window)
    tile, following = scratch.tile, scratch.spare_tile
    _fill_tile(tile, kept, 0, objective, scratch.random)
    use_copies(tile.output_rows, embeddings.outputs, scratch.copies)
    for first in range(0, len(kept), len(means)):
        _fill_tile(following, kept, first + len(means), objective, scratch.random)
        use_copies(following.output_rows, embeddings.outputs, scratch.copies)
        used = min(len(means), len(kept) - first)
        for slot in range(used):
            at = first + slot
            start, end = window_around(kept, at, 1 + below(scratch.random, objective.window))
            windows[slot, 0], windows[slot, 1] = start, end
            ahead = min(at + len(means) + objective.window, len(kept) - 1)
            prefetch_row_to_write(embeddings.inputs[kept[ahead] & WORD])
            clear_row(means[slot])
            for other in range(start, end):
                if other != at:
                    add_row(means[slot], 1 / (end - start - 1), embeddings.inputs[kept[other] & WORD])
        train_tile(means, embeddings.outputs, tile, following, rate, max_error)
        for slot in range(used):
            # As in word2vec, every context word takes the whole of the mean's update.
            for other in range(windows[slot, 0], windows[slot, 1]):
                if other != first + slot:
                    add_row(embeddings.inputs[kept[other] & WORD], 1, tile.input_updates[slot])
        tile, following = following, tile


@helper
def _fill_tile(tile: Tile, tokens: Tokens, first: int, objective: Objective, random: Random) -> None:
    negatives = len(tile.output_rows) - TOKENS_PER_TILE
    skipgram.fill_rows(tile.output_rows[negatives:], tokens, first)
    pairs = tile.gradients[0]  # Free until the step.
    for slot in range(TOKENS_PER_TILE):
        tile.input_rows[slot] = slot
        own = negatives + slot
        pairs[slot] = tile.positive[own, slot] = tile.weight[own, slot] = first + slot < len(tokens)
    skipgram.add_noise(tile, negatives, load(pairs, 0, TOKENS_PER_TILE), objective, random)
