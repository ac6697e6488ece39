"""Makes every synset's key from its gloss and its neighbours' glosses in WordNet's graph."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from polyseme.kernels.cuda.ragged import sum_runs
from polyseme.kernels.network_shape import WIDTH
from pretraining.networks.senses import Senses
from pretraining.networks.stream import FAST_FLOAT, Prepared, fast_floats

_COMPONENTS, _HIDDEN, _SUPERSENSES = 256, 384, 48
_HYPERNYM = 0
# Glosses spread along the graph for this many rounds, as in retrofitting (Faruqui et al. 2015).
_ROUNDS, _NEIGHBOURS_WEIGHT = 3, 2.0
# A synset with this many tags in SemCor may move away from the key that its gloss gives it.
_MIN_TAGS_FOR_OFFSET = 2


def principal_components(features: Tensor, count: int) -> Tensor:
    """Half whitened, with a mean square of 1."""
    features = features - features.mean(0)
    variances, axes = torch.linalg.eigh(features.T @ features)
    features = features @ (axes * variances.clamp(min=1e-6) ** -0.25)[:, -count:]
    return features / features.std()


class Keys(nn.Module):
    """Synsets that SemCor lacks get keys by the same map as the others, as in CNN-VMSSG."""

    def __init__(self, data: Prepared, senses: Senses, glosses: Tensor) -> None:
        super().__init__()
        count, (sources, relations, targets) = len(glosses), data["links"]

        def neighbours(values: Tensor, is_link: Tensor | slice = slice(None)) -> Tensor:
            links = torch.stack([sources[is_link], targets[is_link]])
            graph = torch.sparse_coo_tensor(
                links, torch.ones_like(links[0]).float(), (count, count), check_invariants=False
            )
            return functional.normalize(graph @ values)

        own = spread = functional.normalize(principal_components(glosses.float(), _COMPONENTS))
        for _ in range(_ROUNDS):
            spread = functional.normalize(own + _NEIGHBOURS_WEIGHT * neighbours(spread))
        parts = own, spread, neighbours(spread, relations == _HYPERNYM)[:, _COMPONENTS // 2 :]
        supersenses = 6 * functional.one_hot(data["supersenses"], _SUPERSENSES)
        self._features = torch.cat([torch.cat(parts, 1) * _COMPONENTS**0.5, supersenses], 1).to(FAST_FLOAT)
        is_tagged = sum_runs(senses.counts, senses.synsets, count) >= _MIN_TAGS_FOR_OFFSET
        self._offset_rows = is_tagged.cumsum(0) * is_tagged
        self.offsets = nn.Embedding(int(is_tagged.sum()) + 1, WIDTH, padding_idx=0)
        nn.init.zeros_(self.offsets.weight)
        inputs = self._features.shape[1]
        self.linear = nn.Linear(inputs, WIDTH)
        self.hidden = nn.Sequential(nn.Linear(inputs, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, WIDTH))

    def forward(self, synsets: Tensor | slice = slice(None)) -> Tensor:
        features = self._features[synsets]
        with fast_floats():
            keys = self.linear(features) + self.hidden(features)
        return functional.normalize(keys.float() + self.offsets(self._offset_rows[synsets]))
