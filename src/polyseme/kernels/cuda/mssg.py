"""MSSG's clustering, as mini-batch k-means: assign all tokens, then update the centroids."""

from typing import Any

import torch
from torch import Tensor

from polyseme.kernels.cuda.selection import candidates_of, choose


def assign(entries: Tensor, contexts: Tensor, clusters: Any) -> Tensor:
    """Adds each ambiguous token's context to its nearest cluster, and returns every token's sense."""
    selector = clusters.selector
    senses: Tensor = selector.senses[choose(entries, contexts, selector)]
    positions = (candidates_of(entries, selector)[1] > 1).nonzero()[:, 0]
    rows, slots, joined = torch.unique(senses[positions], return_inverse=True, return_counts=True)
    sums = selector.keys[rows] * clusters.masses[rows, None].float()
    sums += clusters.anchoring * joined[:, None] * clusters.anchors[rows]
    sums.index_add_(0, slots, contexts[positions])
    masses = sums.norm(dim=1).clamp(min=1e-6)
    selector.keys[rows], clusters.masses[rows] = sums / masses[:, None], masses.double()
    return senses
