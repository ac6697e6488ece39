"""Runs of varying length in a tensor. `owners` has the run that each item is in."""

import torch
from torch import Tensor


def runs(firsts: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
    """The numbers from each first onwards, as many as its size, and their owners."""
    owners = torch.repeat_interleave(sizes)
    return (firsts - sizes.cumsum(0) + sizes)[owners] + torch.arange(len(owners), device=sizes.device), owners


def sum_runs(values: Tensor, owners: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, *values.shape[1:]).index_add(0, owners, values)


def max_runs(values: Tensor, owners: Tensor, count: int) -> Tensor:
    return values.new_full((count,), -torch.inf).scatter_reduce(0, owners, values.detach(), "amax")


def log_softmax_runs(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    scores = scores - max_runs(scores, owners, count)[owners]
    return scores - sum_runs(scores.exp(), owners, count).index_select(0, owners).log()
