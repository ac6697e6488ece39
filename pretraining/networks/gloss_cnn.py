"""Trains the gloss encoder, which polyseme/methods/glossary/gloss_keys.py runs."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.archive import Arrays
from polyseme.support.ragged import owners, ranks
from pretraining.networks.stream import fast_floats

_WIDTHS, _FILTERS, _LONGEST = (3, 4, 5), 100, 20
_EPOCHS, _BATCH = 5, 256


class Convolution(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(WIDTH, _FILTERS, width) for width in _WIDTHS)
        self.output = nn.Linear(len(_WIDTHS) * _FILTERS + WIDTH, WIDTH)

    def forward(self, glosses: Tensor) -> Tensor:
        """From (glosses, words, WIDTH), padded with zeros."""
        is_word = glosses.any(2)[:, None]
        with fast_floats():
            pooled = [
                (layer(functional.pad(glosses.mT, (0, width - 1))).relu() * is_word).amax(2)
                for layer, width in zip(self.filters, _WIDTHS, strict=True)
            ]
            return self.output(torch.cat([*pooled, glosses[:, 0]], 1)).float()

    @torch.no_grad()
    def arrays(self) -> Arrays:
        """The narrower filters end in zeros."""
        filters = [
            functional.pad(layer.weight, (0, max(_WIDTHS) - layer.weight.shape[2])) for layer in self.filters
        ]
        tensors = {
            "filters": torch.cat(filters).permute(2, 1, 0),
            "biases": torch.cat([layer.bias for layer in self.filters]),
            "output": self.output.weight.T,
            "offset": self.output.bias,
        }
        return {f"gloss.{name}": np.ascontiguousarray(tensor.detach()) for name, tensor in tensors.items()}


def padded_glosses(vectors: Floats, offsets: Indices) -> Tensor:
    glosses, places = torch.zeros(len(offsets) - 1, _LONGEST, WIDTH), ranks(offsets)
    is_kept = places < _LONGEST
    glosses[owners(offsets)[is_kept], places[is_kept]] = torch.from_numpy(vectors[is_kept])
    return glosses


def train_convolution(glosses: Tensor, keys: Floats) -> Convolution:
    torch.manual_seed(0)
    network, targets = Convolution(), torch.from_numpy(keys)
    batches = [rows for _ in range(_EPOCHS) for rows in torch.randperm(len(keys)).split(_BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, len(batches))
    for rows in batches:
        (-torch.cosine_similarity(network(glosses[rows]), targets[rows]).mean()).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return network
