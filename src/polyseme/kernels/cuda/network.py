"""The `fast` network of `kernels/cpu/network.py` in PyTorch, for a GPU. Its training uses the same layer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from polyseme.kernels.cuda.ragged import log_softmax_runs, runs, sum_runs
from polyseme.kernels.network_shape import HEADS, REACH, TAPS, WIDTH, Weights, margin
from polyseme.kernels.tables import Floats, Indices, Quantised

_LAYER_WEIGHTS = "taps", "positions", "attention_in", "attention_out", "hidden_in", "hidden_out"
_FAR = -1e4
# Attention is dense within a row of words, so longer rows waste more of it, and shorter ones more margin.
_WORDS_IN_ROW = 192


def normalised(states: Tensor) -> Tensor:
    return states * (states.square().mean(-1, keepdim=True) + 1e-6).rsqrt()


def run_layer(states: Tensor, passages: Tensor, weights: Mapping[str, Tensor]) -> Tensor:
    """For (rows, length, width) states. A word sees only those with the same number in `passages`."""
    rows, length, _ = states.shape
    padded = functional.pad(normalised(states), (0, 0, TAPS // 2, TAPS // 2))
    owners = functional.pad(passages, (TAPS // 2, TAPS // 2), value=-1)
    for tap in range(TAPS):
        is_inside = (owners[:, tap : tap + length] == passages)[..., None]
        states = states + weights["taps"][tap] * padded[:, tap : tap + length] * is_inside
    projected = normalised(states) @ weights["attention_in"]
    queries, keys, values = projected.view(rows, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
    steps = torch.arange(length, device=states.device)
    distances = (steps - steps[:, None] + REACH)[..., None] == torch.arange(2 * REACH, device=states.device)
    is_seen = distances.any(2) & (passages[:, None, :, None] == passages[:, None, None, :])
    biases = (distances.float() @ weights["positions"].T).permute(2, 0, 1)
    scores = torch.where(is_seen, queries @ keys.mT * keys.shape[-1] ** -0.5 + biases, _FAR)
    attended = (scores.softmax(-1).to(values.dtype) @ values).transpose(1, 2).flatten(2)
    states = states + attended @ weights["attention_out"]
    gates, signals = (normalised(states) @ weights["hidden_in"]).chunk(2, -1)
    return states + (gates.relu() * signals) @ weights["hidden_out"]


class Network:
    def __init__(self, weights: Weights, device: str) -> None:
        def put(table: Any) -> Tensor:
            return torch.tensor(
                table.rows(slice(None)) if isinstance(table, Quantised) else table, device=device
            )

        self._device, self._margin = device, margin(weights)
        self._tables = {name: put(table) for name, table in weights._asdict().items()}

    @torch.inference_mode()
    def read(self, inputs: NDArray[np.int32], passages: Indices) -> tuple[Floats, Floats]:
        """Each word's unit vector and the probabilities of its classes. See `run_network` for `inputs`."""
        tables, rows = self._tables, torch.tensor(inputs, dtype=torch.int64, device=self._device)
        words = rows[:, 0]
        states = tables["words"][words] + tables["features"][rows[:, 1:]].sum(1)
        states = normalised(self._mix(states, torch.tensor(passages, device=self._device)))
        links, owners = runs(tables["link_offsets"][words], tables["link_offsets"].diff()[words])
        prototypes = tables["link_prototypes"][links]
        scores = (states[owners] * tables["cues"][prototypes]).sum(1) * WIDTH**-0.5
        shares = log_softmax_runs(scores + tables["link_biases"][links], owners, len(words)).exp()
        mixtures = sum_runs(shares[:, None] * tables["prototypes"][prototypes], owners, len(words))
        vectors = functional.normalize(states @ tables["output"] + tables["offsets"][words] + mixtures)
        return vectors.cpu().numpy(), (states @ tables["classes"].T).softmax(1).cpu().numpy()

    def _mix(self, states: Tensor, passages: Tensor) -> Tensor:
        """Runs the layers over overlapping rows, and keeps the middle of each."""
        count, margin = len(states), self._margin
        firsts = torch.arange(0, count, _WORDS_IN_ROW, device=self._device)
        words = firsts[:, None] + torch.arange(-margin, _WORDS_IN_ROW + margin, device=self._device)
        inside = words.clamp(0, count - 1)
        states, passages = states[inside], torch.where(words == inside, passages[inside], -1)
        for layer in range(len(self._tables["taps"])):
            states = run_layer(states, passages, {name: self._tables[name][layer] for name in _LAYER_WEIGHTS})
        return states[:, margin:-margin].flatten(0, 1)[:count]
