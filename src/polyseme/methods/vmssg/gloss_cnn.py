"""The gloss CNN of Chen, Xu, He and Wang (2015), which learns to rank a gloss above a corrupted copy."""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from polyseme.kernels.tables import Floats, Indices
from polyseme.methods.linking.glosses import Glosses
from polyseme.model.provenance import StageReport
from polyseme.support.progress import Progress

WIDTHS, MAPS = (3, 4, 5), 100
_DROPOUT, _LARGEST_HEAD_NORM = 0.5, 3.0
_DECAY, _EPSILON = 0.95, 1e-6
_UNKNOWN_WORD_SCALE = 0.25
_HELD_OUT_SHARE, _PATIENCE = 0.05, 2
_GLOSSES_PER_STEP, _GLOSSES_READ_AT_ONCE = 50, 256
# Later words are left out, since an encyclopedia's whole article would take a batch's memory.
LONGEST_GLOSS = 200
_STAGE = "gloss cnn"


class Schedule(NamedTuple):
    max_epochs: int
    workers: int
    seed: int
    device: str = "cpu"


class Network(NamedTuple):
    """Row 0 of `words` is the pad, and stays zero. `filters` has a block for each offset of each width."""

    words: Tensor
    filters: Tensor
    biases: Tensor
    head: Tensor


def compose(
    glosses: Glosses, word_vectors: Floats, schedule: Schedule, progress: Progress
) -> tuple[Floats, StageReport]:
    """Each gloss's pooled features, from the epoch that ranked held-out glosses best."""
    with _threads(schedule.workers):
        began, random = time.perf_counter(), np.random.default_rng(schedule.seed)
        network = _new_network(glosses, word_vectors, random, schedule.device)
        network, epochs, accuracy = _train(network, glosses, schedule, random, progress)
        features = np.zeros((len(glosses.offsets) - 1, len(WIDTHS) * MAPS), np.float32)
        for numbers in _batches(glosses, np.flatnonzero(np.diff(glosses.offsets)), _GLOSSES_READ_AT_ONCE):
            features[numbers] = pooled(network, torch.from_numpy(_padded(glosses, numbers))).cpu().numpy()
        seconds = time.perf_counter() - began
    return features, StageReport(_STAGE, epochs, seconds, epochs * len(glosses.tokens) / seconds, accuracy)


def pooled(network: Network, tokens: Tensor) -> Tensor:
    """Wide convolution, ReLU and the maximum over time, for glosses that are padded with 0 on the right."""
    rows, tokens = _distinct(tokens.to(network.words.device))
    return _pool(network._replace(words=network.words[rows]), tokens)


def _distinct(tokens: Tensor) -> tuple[Tensor, Tensor]:
    """A batch's distinct rows, the pad first, and its glosses as indices into those, padded on both sides."""
    rows, positions = torch.unique(functional.pad(tokens, (max(WIDTHS) - 1,) * 2), return_inverse=True)
    return rows, positions


def _pool(network: Network, tokens: Tensor) -> Tensor:
    # A batch repeats its words, so each is multiplied by the filters once, and windows only add up.
    products = (network.words @ network.filters.T).view(-1, MAPS)
    margin, lengths = max(WIDTHS) - 1, (tokens > 0).sum(1, keepdim=True)
    features, first, arange = [], 0, functools.partial(torch.arange, device=tokens.device)
    for width in WIDTHS:
        windows = tokens[:, margin - width + 1 : tokens.shape[1] - margin + width - 1].unfold(1, width, 1)
        windows = windows * sum(WIDTHS) + arange(first, first + width)
        with torch.no_grad():
            sums = functional.embedding_bag(windows.reshape(-1, width), products, mode="sum")
            sums = sums.view(*windows.shape[:2], MAPS)
            # A window that is all padding must not win.
            sums[arange(windows.shape[1]) >= lengths + width - 1] = -torch.inf
            winners = sums.max(1).indices
        # Only the winning window of each map has a gradient, so only that one is summed again to be traced.
        positions = windows.gather(1, winners[..., None].expand(-1, -1, width)) * MAPS + arange(MAPS)[:, None]
        features.append(positions)
        first += width
    picked = products.view(-1).gather(0, torch.cat(features, 2).view(-1)).view(len(tokens), MAPS, -1)
    return torch.relu(
        torch.cat([part.sum(2) for part in torch.split(picked, list(WIDTHS), 2)], 1) + network.biases
    )


def _new_network(
    glosses: Glosses, word_vectors: Floats, random: np.random.Generator, device: str = "cpu"
) -> Network:
    size, is_known = word_vectors.shape[1], glosses.words >= 0
    words = random.normal(0, _UNKNOWN_WORD_SCALE * word_vectors.std(), (1 + len(glosses.words), size))
    words[0], words[1:][is_known] = 0, word_vectors[glosses.words[is_known]]
    limit = (max(WIDTHS) * size) ** -0.5
    filters = random.uniform(-limit, limit, (sum(WIDTHS) * MAPS, size))
    biases, head = np.zeros((2, len(WIDTHS) * MAPS))
    return Network(
        *(torch.tensor(table, dtype=torch.float32, device=device) for table in (words, filters, biases, head))
    )


def _train(
    network: Network, glosses: Glosses, schedule: Schedule, random: np.random.Generator, progress: Progress
) -> tuple[Network, int, float]:
    """The best network, the number of epochs run, and the best held-out accuracy out of 100."""
    numbers = random.permutation(np.flatnonzero(np.diff(glosses.offsets)))
    held = max(1, round(_HELD_OUT_SHARE * len(numbers)))
    held_out = [
        _with_corrupted(glosses, batch, random)
        for batch in _batches(glosses, numbers[:held], _GLOSSES_READ_AT_ONCE)
    ]
    step = _stepper(network, random)
    best, best_epoch, best_accuracy = network, 0, -1.0
    for epoch in range(1, schedule.max_epochs + 1):
        batches = _batches(glosses, random.permutation(numbers[held:]), _GLOSSES_PER_STEP)
        for done, batch in enumerate(random.permutation(len(batches))):
            progress(
                _STAGE,
                100 * ((epoch - 1) * len(batches) + done) // (schedule.max_epochs * len(batches)),
                100,
            )
            step(_with_corrupted(glosses, batches[batch], random))
        scores = torch.cat([(pooled(network, pairs) @ network.head).view(2, -1) for pairs in held_out], 1)
        accuracy = 100 * float((scores[0] > scores[1]).float().mean())
        if accuracy > best_accuracy:
            best, best_epoch, best_accuracy = Network(*(table.clone() for table in network)), epoch, accuracy
        elif epoch - best_epoch == _PATIENCE:
            break
    progress(_STAGE, 100, 100)
    return best, epoch, best_accuracy


def _stepper(network: Network, random: np.random.Generator) -> Callable[[Tensor], None]:
    """AdaDelta on the ranking loss. Of the word vectors it touches only a batch's, unlike torch.optim's."""
    averages = [(torch.zeros_like(table), torch.zeros_like(table)) for table in network]

    def step(pairs: Tensor) -> None:
        rows, tokens = _distinct(pairs.to(network.words.device))
        local = Network(*(table.detach().requires_grad_() for table in (network.words[rows], *network[1:])))
        kept = torch.from_numpy(random.random((len(pairs), len(local.head)), np.float32) >= _DROPOUT).to(
            tokens.device
        )
        true, corrupted = ((_pool(local, tokens) * kept) @ local.head / (1 - _DROPOUT)).view(2, -1)
        gradients = torch.autograd.grad(torch.relu(1 - true + corrupted).mean(), local)
        gradients[0][0] = 0
        word_averages = averages[0][0][rows], averages[0][1][rows]
        for table, gradient, pair in zip(local, gradients, [word_averages, *averages[1:]], strict=True):
            adadelta(table.detach(), gradient, *pair)
        network.words[rows], averages[0][0][rows], averages[0][1][rows] = local.words.detach(), *word_averages
        network.head.mul_((_LARGEST_HEAD_NORM / network.head.norm()).clamp(max=1))

    return step


def adadelta(table: Tensor, gradient: Tensor, squared_gradients: Tensor, squared_changes: Tensor) -> None:
    squared_gradients.mul_(_DECAY).addcmul_(gradient, gradient, value=1 - _DECAY)
    change = (squared_changes + _EPSILON).div_(squared_gradients + _EPSILON).sqrt_().mul_(gradient)
    squared_changes.mul_(_DECAY).addcmul_(change, change, value=1 - _DECAY)
    table.sub_(change)


def _batches(glosses: Glosses, numbers: Indices, size: int) -> list[Indices]:
    """Glosses of like length go together, to save padding."""
    numbers = numbers[np.argsort(np.diff(glosses.offsets)[numbers], stable=True)]
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]


def _padded(glosses: Glosses, numbers: Indices) -> Indices:
    starts, ends = glosses.offsets[numbers, None], glosses.offsets[numbers + 1, None]
    positions = starts + np.arange(min(int((ends - starts).max()), LONGEST_GLOSS))
    return np.where(positions < ends, glosses.tokens.take(positions, mode="clip") + 1, 0)


def _with_corrupted(glosses: Glosses, numbers: Indices, random: np.random.Generator) -> Tensor:
    """The glosses, and then each with half its words replaced.

    Replacements follow the glosses' own word frequencies, or the network would only learn to spot rare words.
    """
    true = _padded(glosses, numbers)
    order = np.where(true > 0, random.random(true.shape), 2).argsort(axis=1).argsort(axis=1)
    is_replaced = order < ((true > 0).sum(axis=1, keepdims=True) + 1) // 2
    noise = glosses.tokens[random.integers(len(glosses.tokens), size=true.shape)] + 1
    return torch.from_numpy(np.concatenate([true, np.where(is_replaced, noise, true)]))


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
