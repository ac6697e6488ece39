"""MUSE's selector: all tokens of a batch choose a sense, then a sample updates the keys."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from polyseme.kernels.cpu.steps.muse_selector import BOLTZMANN, EPSILON_GREEDY, POLICY
from polyseme.kernels.cuda.selection import candidates_of, choose
from polyseme.kernels.cuda.text import Text, around, uniform

# Caps the rate times a word's uses in a batch. A sigmoid's slope is at most 1/4, so this cannot overshoot.
_LARGEST_STEP = 4.0


def explore(words: Tensor, contexts: Tensor, muse: Any, random: torch.Generator) -> Tensor:
    rule = muse.learner.rule
    senses = choose(words, contexts, muse.selector, random if rule in (POLICY, BOLTZMANN) else None)
    if rule != EPSILON_GREEDY:
        return senses
    firsts, sizes = candidates_of(words, muse.selector)
    at_random = firsts + (uniform(words, random).double() * sizes).long()
    return torch.where(uniform(words, random) < muse.learner.epsilon, at_random, senses)


def reward(text: Text, senses: Tensor, contexts: Tensor, is_judged: Tensor, muse: Any, window: int) -> None:
    """Rewards a choice by its fit to its collocates. The baseline is the mean over the word's senses."""
    selector, (firsts, sizes) = muse.selector, candidates_of(text.entries, muse.selector)
    positions = (is_judged & (sizes > 1)).nonzero()[:, 0]
    if not len(positions):
        return
    collocates, has_any = _mean_collocates(text, senses, positions, muse.senses.outputs, window)
    firsts, sizes, contexts = firsts[positions], sizes[positions, None], contexts[positions]
    ranks = torch.arange(int(sizes.max()), device=senses.device)
    exists = ranks < sizes
    candidates = firsts[:, None] + ranks * exists
    fits = torch.stack([(muse.senses.inputs[rows] * collocates).sum(1) for rows in candidates.T], 1)
    scores = torch.stack([(selector.keys[rows] * contexts).sum(1) for rows in candidates.T], 1)
    scores = (scores + selector.biases[candidates]).masked_fill(~exists, -torch.inf)
    ascent = _ascent(scores, fits * exists, ranks == (senses[positions] - firsts)[:, None], sizes, muse)
    rates = (_LARGEST_STEP / torch.bincount(firsts)[firsts]).clamp(max=muse.learner.rate) * has_any
    for rows, steps in zip(candidates.T, (ascent * rates[:, None]).T, strict=True):
        selector.keys.index_add_(0, rows, steps[:, None] * contexts)


def _mean_collocates(
    text: Text, senses: Tensor, positions: Tensor, outputs: Tensor, window: int
) -> tuple[Tensor, Tensor]:
    steps = torch.arange(-window, window + 1, device=positions.device)
    others, is_near = around(text.sentences, positions, steps)
    weights = (is_near * (steps != 0) * (window + 1 - steps.abs())).float()
    totals = weights.sum(1)
    shares = weights / totals.clamp(min=1)[:, None]
    return functional.embedding_bag(
        senses[others], outputs, mode="sum", per_sample_weights=shares
    ), totals > 0


def _ascent(scores: Tensor, fits: Tensor, is_chosen: Tensor, sizes: Tensor, muse: Any) -> Tensor:
    """`kernels.cpu.steps.muse_selector.scores_to_ascent`, with a row for each token."""
    rewards, baselines = (fits * is_chosen).sum(1, keepdim=True).sigmoid(), fits.sum(1, keepdim=True) / sizes
    if muse.learner.rule == POLICY:
        return (rewards - baselines.sigmoid()) * (
            is_chosen.float() - torch.softmax(scores / muse.selector.temperature, 1)
        )
    return is_chosen * (rewards - (scores + baselines).sigmoid())
