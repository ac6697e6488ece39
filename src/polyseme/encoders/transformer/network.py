"""A frozen pretrained transformer, and the small trained head that maps its states into the sense space."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel


class Base(nn.Module):
    """Gives the states after some of a transformer's `layers`, side by side. Later layers are not loaded."""

    def __init__(self, name: str, revision: str | None, layers: Sequence[int], on_gpu: bool = False) -> None:
        super().__init__()
        self._layers = layers
        # bfloat16 is several times as fast on processors that have it, and slower on others.
        dtype = torch.bfloat16 if on_gpu or torch.cpu._is_avx512_bf16_supported() else torch.float32
        self.model: Any = AutoModel.from_pretrained(
            name, revision=revision, num_hidden_layers=max(layers), add_pooling_layer=False, dtype=dtype
        ).requires_grad_(False)

    def forward(self, pieces: Tensor, is_real: Tensor | None = None) -> Tensor:
        """From (windows, length) word pieces to (windows, length, width). Padding is not `is_real`."""
        states = self.model(pieces, is_real, output_hidden_states=True).hidden_states
        return torch.cat([states[layer] for layer in self._layers], -1)


class Head(nn.Module):
    """From a word's mean state to its vector, followed by the scores of its word classes."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.direct = nn.Linear(width, outputs)
        self.hidden, self.output = nn.Linear(width, hidden), nn.Linear(hidden, outputs)
        self.dropout = nn.Dropout(0.2)

    def forward(self, states: Tensor) -> Tensor:
        states = self.dropout((states - self.mean) / self.deviation)
        outputs: Tensor = self.direct(states) + self.output(
            self.dropout(nn.functional.gelu(self.hidden(states)))
        )
        return outputs
