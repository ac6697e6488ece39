"""The `fast` network's parameters, and its forward pass in training."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from polyseme.encoders.fast.features import FEATURE_ROWS
from polyseme.kernels.cuda.network import normalised, run_layer
from polyseme.kernels.cuda.ragged import log_softmax_runs, runs
from polyseme.kernels.network_shape import HEADS, REACH, TAPS
from polyseme.lexicon.universal import WORD_CLASSES
from pretraining.networks.stream import FAST_FLOAT, fast_floats

# Dropping a tenth of the rows' own parts keeps a rare word from being learned by heart.
_OWN_SHARE = 0.9


def _matrix(inputs: int, outputs: int, scale: float = 1) -> nn.Parameter:
    return nn.Parameter(torch.randn(inputs, outputs) * scale * inputs**-0.5)


class Layer(nn.Module):
    """A depthwise convolution, local attention with learned relative positions, and a gated ReLU network."""

    def __init__(self, width: int, attention: int, hidden: int) -> None:
        super().__init__()
        self.taps = nn.Parameter(torch.randn(TAPS, width) * 0.15)
        self.attention_in, self.attention_out = _matrix(width, 3 * attention), _matrix(attention, width, 0.5)
        self.hidden_in, self.hidden_out = _matrix(width, 2 * hidden), _matrix(hidden, width, 0.5)
        # At first, each head looks further than the one before.
        slopes = 0.5 ** (1.5 * torch.arange(HEADS))
        self.positions = nn.Parameter(-slopes[:, None] * torch.arange(-REACH, REACH).abs())

    def forward(self, states: Tensor, windows: Tensor) -> Tensor:
        return run_layer(states, windows, dict(self.named_parameters()))


class Table(nn.Module):
    """Row r is a shared linear map of fixed `features[r]`, plus a part of its own that starts at zero.

    The map carries what is learned from common words over to rare ones. Own parts have sparse gradients.
    """

    def __init__(self, features: Tensor, start: Tensor) -> None:
        super().__init__()
        self._features, self.map = features.to(FAST_FLOAT), nn.Parameter(start)
        self.own = nn.Parameter(features.new_zeros(len(features), start.shape[1]))

    def forward(self, rows: Tensor, own_share: float = 1) -> Tensor:
        """Each distinct row keeps its own part with the chance `own_share`."""
        distinct, places = rows.unique(return_inverse=True)
        own = functional.embedding(distinct, self.own, sparse=True)
        if own_share < 1:
            own = own * (torch.rand(len(own), 1, device=own.device) < own_share)
        return (own + self._features[distinct] @ self.map.to(FAST_FLOAT)).index_select(0, places)


class Student(nn.Module):
    """A word's vector is a linear map of its state, plus its own offset, plus a mixture of its prototypes.

    Word w's links run from link_offsets[w] to link_offsets[w + 1]. Each leads to a prototype, which is a
    synset's key, and to that synset's cue, which says which states choose it.
    """

    def __init__(
        self,
        words: Tensor,
        means: Tensor,
        keys: Tensor,
        links: tuple[Tensor, Tensor, Tensor],
        layers: list[Layer],
    ) -> None:
        super().__init__()
        width = keys.shape[1]
        self.words, self.offsets = (
            Table(words, _matrix(words.shape[1], width).data),
            Table(means, 0.5 * torch.eye(width)),
        )
        self.features = nn.Parameter(torch.randn(FEATURE_ROWS, width) * 0.05)
        self.layers = nn.ModuleList(layers)
        self.output = _matrix(width, width + len(WORD_CLASSES), 0.2)
        self.keys, self.key_gain = keys * width**0.5, nn.Parameter(torch.tensor(0.6))
        self.cues = Table(self.keys, 0.3 * torch.eye(width))
        self.link_offsets, self.link_prototypes, self.link_biases = links[0], links[1], nn.Parameter(links[2])

    def forward(self, inputs: Tensor, is_start: Tensor) -> Tensor:
        """From (rows, length, 6) inputs to each word's vector and class scores, end to end."""
        words, own_share = inputs[..., 0].flatten(), _OWN_SHARE if self.training else 1
        states = self.words(words, own_share) + functional.embedding_bag(
            inputs[..., 1:].flatten(0, 1), self.features, mode="sum"
        )
        states = normalised(self.mix(states.unflatten(0, is_start.shape), is_start.cumsum(1))).flatten(0, 1)
        links, owners = runs(
            self.link_offsets[words], self.link_offsets[words + 1] - self.link_offsets[words]
        )
        prototypes, width = self.link_prototypes[links], self.keys.shape[1]
        scores = (states.index_select(0, owners) * self.cues(prototypes, own_share)).sum(1) * width**-0.5
        shares = log_softmax_runs(scores + self.link_biases.index_select(0, links), owners, len(words)).exp()
        firsts = torch.searchsorted(owners, torch.arange(len(words), device=words.device))
        mixtures = functional.embedding_bag(
            prototypes, self.keys, firsts, mode="sum", per_sample_weights=self.key_gain * shares
        )
        outputs = (states.to(FAST_FLOAT) @ self.output.to(FAST_FLOAT)).float()
        return torch.cat([outputs[:, :width] + self.offsets(words) + mixtures, outputs[:, width:]], 1)

    def mix(self, states: Tensor, windows: Tensor) -> Tensor:
        with fast_floats():
            for layer in self.layers:
                states = layer(states, windows)
        return states

    @torch.no_grad()
    def weights(self) -> dict[str, Tensor]:
        """By the names of the kernel's Weights, with every shared map multiplied out."""
        width = self.keys.shape[1]
        weights = {
            name: torch.stack([getattr(layer, name) for layer in self.layers])
            for name, _ in self.layers[0].named_parameters()
        }
        weights |= {
            name: table(torch.arange(len(table.own), device=self.keys.device))
            for name, table in self.named_children()
            if isinstance(table, Table)
        }
        weights |= {
            name: getattr(self, name).detach()
            for name in ("features", "link_offsets", "link_prototypes", "link_biases")
        }
        return weights | {
            "prototypes": self.key_gain * self.keys,
            "output": self.output[:, :width],
            "classes": self.output[:, width:].T,
        }
