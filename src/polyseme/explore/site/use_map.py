"""Projects the context vectors of a word's uses to two dimensions, for the scatter plot on its page."""

from typing import NamedTuple

import numpy as np

from polyseme.explore.concordance.examples import Sample
from polyseme.explore.concordance.uses import Use
from polyseme.explore.rendering import MARKS
from polyseme.kernels.tables import Floats, unit

_POINTS, _MIN_POINTS = 140, 6  # Per word, to keep pages small; and per sense, so that rare ones show.
_CENTRE, _HALF_SIZE = (200, 150), (188, 138)  # In the SVG units of word.html, with a margin for the marks.


class Dot(NamedTuple):
    x: int
    y: int
    rank: int
    use: Use


def map_uses(ids: list[str], counts: list[int], samples: list[Sample]) -> list[Dot]:
    """Plots the commonest senses, with points roughly in proportion to their counts."""
    sizes = [max(round(_POINTS * count / sum(counts)), _MIN_POINTS) for count in counts]
    samples = samples[:MARKS]
    shown = [(rank, at) for rank, one in enumerate(samples) for at in range(min(len(one.kept), sizes[rank]))]
    points = np.array([samples[rank].contexts[at] for rank, at in shown]) @ _axes(samples).T
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    points = (_CENTRE + points / (np.abs(points).max(axis=0) + 1e-6) * _HALF_SIZE).round().astype(int)
    return [
        Dot(x, y, rank, samples[rank].kept[at].as_use(ids[rank]))
        for (x, y), (rank, at) in zip(points.tolist(), shown, strict=True)
    ]


def _axes(samples: list[Sample]) -> Floats:
    """The top two principal axes of the sense centroids. With under three senses, the uses' PCA fills in."""
    contexts = np.concatenate([sample.contexts for sample in samples])
    centre = contexts.mean(axis=0)
    means = [(sample.contexts.mean(axis=0) - centre) * len(sample.kept) ** 0.5 for sample in samples]
    axes = np.linalg.svd(np.array(means), full_matrices=False).Vh[: min(len(samples) - 1, 2)]
    while len(axes) < 2:
        rest = contexts - centre - (contexts - centre) @ axes.T @ axes
        direction = rest[np.abs(rest).sum(axis=1).argmax()]
        for _ in range(12):  # Power iteration: only the first principal direction is wanted.
            direction = unit(rest @ direction @ rest)
        axes = np.vstack([axes, direction])
    return np.asarray(axes)
