"""Turns a sample of one word's uses into senses, by the rule of `encoders/clustering.py`."""

from typing import NamedTuple

import numpy as np

from polyseme.encoders.clustering import Rule, Sample, cluster_uses, stabilities
from polyseme.kernels.tables import Floats, Indices

# A sense needs this many uses, from different stretches of the corpus.
MIN_USES = 8


class Split(NamedTuple):
    """The sense of each use, and each sense's share and stability. The commonest sense is first."""

    senses: Indices
    shares: Floats
    stabilities: Floats


def split_uses(sample: Sample, rule: Rule, seed: int) -> Split:
    rule = rule._replace(min_uses=MIN_USES)
    senses = cluster_uses(sample, rule, seed)
    shares = (np.bincount(senses) / len(senses)).astype(np.float32)
    return Split(senses, shares, stabilities(sample, senses, rule, seed + 1) if senses.any() else shares)
