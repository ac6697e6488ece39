"""Tokens on the GPU: subsampling and negative sampling."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from polyseme.text.marks import AFTER_BREAK, STARTS_SENTENCE, WORD


class Text(NamedTuple):
    """Each token's entry, and the ids of its sentence, document and clause, which survive subsampling."""

    entries: Tensor
    sentences: Tensor
    documents: Tensor
    clauses: Tensor

    def between(self, start: int, end: int) -> Text:
        """A copy, since Triton would compile again for an unaligned view."""
        return Text(*(column[start:end].clone() for column in self))


def unpack(tokens: Tensor) -> Text:
    """In int32, the flag that starts a document is the sign bit."""
    starts = tokens & STARTS_SENTENCE > 0, tokens < 0, tokens & AFTER_BREAK > 0
    return Text(tokens & WORD, *(flags.cumsum(0, dtype=torch.int32) for flags in starts))


def uniform(like: Tensor, random: torch.Generator) -> Tensor:
    return torch.rand(like.shape, generator=random, device=like.device)


def subsample(text: Text, sampler: Any, random: torch.Generator) -> Text:
    kept = (uniform(text.entries, random) < sampler.keep[text.entries]).nonzero()[:, 0]
    return Text(*(column[kept] for column in text))


def noise_rows(sampler: Any, count: int, random: torch.Generator) -> Tensor:
    shares = sampler.noise_share
    rows = torch.randint(len(shares), (count,), generator=random, device=shares.device, dtype=torch.int32)
    return torch.where(uniform(rows, random) < shares[rows], rows, sampler.noise_alias[rows])


def around(segments: Tensor, positions: Tensor, distances: Tensor) -> tuple[Tensor, Tensor]:
    """The positions at `distances` from each of `positions`, and whether they are in the same segment."""
    wanted = positions[:, None] + distances
    others = wanted.clamp(0, len(segments) - 1)
    return others, (others == wanted) & (segments[others] == segments[positions, None])
