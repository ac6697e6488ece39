"""The gloss CNN of Chen, Xu, He and Wang (2015), which learns to rank a gloss above a corrupted copy."""

import functools
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from polyseme.kernels.tables import Floats, Indices
from polyseme.methods.linking.glosses import Glosses
from polyseme.methods.vmssg import settings
from polyseme.methods.vmssg.settings import LONGEST_GLOSS, MAPS, WIDTHS
from polyseme.model.provenance import StageReport
from polyseme.support.progress import Progress

_INFERENCE_BATCH_SIZE = 256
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
    """Trains the CNN. Returns each gloss's pooled features from the best held-out epoch, or 0 if empty."""
    with ExitStack() as cleanup:
        cleanup.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(schedule.workers)
        began, random = time.perf_counter(), np.random.default_rng(schedule.seed)
        network = _new_network(glosses, word_vectors, random, schedule.device)
        network, epochs, accuracy = _train(network, glosses, schedule, random, progress)
        features = np.zeros((len(glosses.offsets) - 1, settings.CNN_FEATURES), np.float32)
        for numbers in _batches(glosses, np.flatnonzero(np.diff(glosses.offsets)), _INFERENCE_BATCH_SIZE):
            features[numbers] = pooled(network, torch.from_numpy(_padded(glosses, numbers))).cpu().numpy()
        seconds = time.perf_counter() - began
    return features, StageReport(_STAGE, epochs, seconds, epochs * len(glosses.tokens) / seconds, accuracy)


def pooled(network: Network, tokens: Tensor) -> Tensor:
    """Wide convolution, ReLU and the maximum over time, for glosses that are padded with 0 on the right."""
    rows, tokens = _distinct(tokens.to(network.words.device))
    return _pool(network._replace(words=network.words[rows]), tokens)


def _distinct(tokens: Tensor) -> tuple[Tensor, Tensor]:
    """A batch's distinct rows, the pad first, and its glosses as indices into those, padded on both sides."""
    padded = functional.pad(tokens, (max(WIDTHS) - 1,) * 2)  # Eq. 3.
    rows, positions = torch.unique(padded, return_inverse=True)
    return rows, positions


def _pool(network: Network, tokens: Tensor) -> Tensor:
    """Convolution (Eq. 4), its feature maps (Eq. 5), and max-over-time pooling."""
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
    maxima = torch.cat([part.sum(2) for part in torch.split(picked, list(WIDTHS), 2)], 1)
    return torch.relu(maxima + network.biases)


def _new_network(glosses: Glosses, word_vectors: Floats, random: np.random.Generator, device: str) -> Network:
    size, is_known = word_vectors.shape[1], glosses.words >= 0
    words = random.normal(0, settings.UNKNOWN_WORD_SCALE * word_vectors.std(), (1 + len(glosses.words), size))
    words[0], words[1:][is_known] = 0, word_vectors[glosses.words[is_known]]
    limit = (max(WIDTHS) * size) ** -0.5
    filters = random.uniform(-limit, limit, (sum(WIDTHS) * MAPS, size))
    biases, head = np.zeros((2, settings.CNN_FEATURES))
    tables = words, filters, biases, head
    return Network(*(torch.tensor(table, dtype=torch.float32, device=device) for table in tables))


def _train(
    network: Network, glosses: Glosses, schedule: Schedule, random: np.random.Generator, progress: Progress
) -> tuple[Network, int, float]:
    """The best network, the number of epochs run, and the best held-out accuracy out of 100."""
    numbers = random.permutation(np.flatnonzero(np.diff(glosses.offsets)))
    held = max(1, round(settings.HELD_OUT_SHARE * len(numbers)))
    batches = _batches(glosses, numbers[:held], _INFERENCE_BATCH_SIZE)
    held_out = [_with_corrupted(glosses, batch, random) for batch in batches]
    step = _stepper(network, random)
    best, best_epoch, best_accuracy = network, 0, -1.0
    for epoch in range(1, schedule.max_epochs + 1):
        batches = _batches(glosses, random.permutation(numbers[held:]), settings.BATCH_SIZE)
        for done, batch in enumerate(random.permutation(len(batches)), (epoch - 1) * len(batches)):
            progress(_STAGE, 100 * done // (schedule.max_epochs * len(batches)), 100)
            step(_with_corrupted(glosses, batches[batch], random))
        scores = torch.cat([(pooled(network, pairs) @ network.head).view(2, -1) for pairs in held_out], 1)
        accuracy = 100 * float((scores[0] > scores[1]).float().mean())
        if accuracy > best_accuracy:
            best, best_epoch, best_accuracy = Network(*(table.clone() for table in network)), epoch, accuracy
        elif epoch - best_epoch == settings.PATIENCE:
            break
    progress(_STAGE, 100, 100)
    return best, epoch, best_accuracy


def _stepper(network: Network, random: np.random.Generator) -> Callable[[Tensor], None]:
    """AdaDelta on the margin ranking loss (Eq. 2). Unlike torch.optim's, it updates word vectors sparsely."""
    averages = [(torch.zeros_like(table), torch.zeros_like(table)) for table in network]

    def step(pairs: Tensor) -> None:
        rows, tokens = _distinct(pairs.to(network.words.device))
        local = Network(*(table.detach().requires_grad_() for table in (network.words[rows], *network[1:])))
        mask = random.random((len(pairs), len(local.head)), np.float32) >= settings.DROPOUT
        features = _pool(local, tokens) * torch.from_numpy(mask).to(tokens.device)
        true, corrupted = (features @ local.head / (1 - settings.DROPOUT)).view(2, -1)
        gradients = torch.autograd.grad(torch.relu(1 - true + corrupted).mean(), local)
        gradients[0][0] = 0
        word_averages = averages[0][0][rows], averages[0][1][rows]
        for table, gradient, pair in zip(local, gradients, [word_averages, *averages[1:]], strict=True):
            adadelta(table.detach(), gradient, *pair)
        network.words[rows], averages[0][0][rows], averages[0][1][rows] = local.words.detach(), *word_averages
        network.head.mul_((settings.MAX_HEAD_NORM / network.head.norm()).clamp(max=1))

    return step


def adadelta(table: Tensor, gradient: Tensor, squared_gradients: Tensor, squared_changes: Tensor) -> None:
    decay, epsilon = settings.ADADELTA_DECAY, settings.ADADELTA_EPSILON
    squared_gradients.mul_(decay).addcmul_(gradient, gradient, value=1 - decay)
    change = (squared_changes + epsilon).div_(squared_gradients + epsilon).sqrt_().mul_(gradient)
    squared_changes.mul_(decay).addcmul_(change, change, value=1 - decay)
    table.sub_(change)


def _batches(glosses: Glosses, numbers: Indices, size: int) -> list[Indices]:
    """Buckets glosses by length, to save padding."""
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
