"""The prepared arrays as tensors, and the ways to cut their stream of words into windows."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from polyseme.kernels.cuda.ragged import runs, sum_runs

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# The type of matrix products. bfloat16 is several times as fast where it is native, and slower elsewhere.
FAST_FLOAT = (
    torch.bfloat16 if DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported() else torch.float32
)
SENTENCE, PASSAGE = 1, 2


def fast_floats() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=torch.bfloat16 == FAST_FLOAT)


class Text(NamedTuple):
    """Words end to end, with their word classes or -1. `openings` is SENTENCE or PASSAGE at their starts.

    A row of `marks` is a first word, a number of words, and two right answers.
    """

    forms: Tensor
    gaps: Tensor
    openings: Tensor
    classes: Tensor
    marks: Tensor

    def between(self, first: int, past: int) -> Text:
        marks = self.marks[(self.marks[:, 0] >= first) & (self.marks[:, 0] < past)]
        marks[:, 0] -= first
        return Text(*(column[first:past] for column in self[:4]), marks)


class Prepared:
    def __init__(self, path: Path) -> None:
        arrays = dict(np.load(path))
        strings = json.loads(arrays.pop("strings").tobytes())
        self.forms, self.gaps, self._sources = strings["forms"], strings["gaps"], strings["sources"]
        tensors = {name: torch.from_numpy(array).to(DEVICE) for name, array in arrays.items()}
        self._arrays = {
            name: array.float() if array.is_floating_point() else array.long()
            for name, array in tensors.items()
        }

    def __getitem__(self, name: str) -> Tensor:
        return self._arrays[name]

    def text(self, source: str) -> Text:
        return Text(*map(self.__getitem__, Text._fields)).between(*self._sources[source])


def joined(texts: list[Text]) -> Text:
    shifts = np.cumsum([0, *(len(text.forms) for text in texts[:-1])]).tolist()
    moved = [
        text._replace(marks=text.marks + text.marks.new_tensor([shift, 0, 0, 0]))
        for text, shift in zip(texts, shifts, strict=True)
    ]
    return Text(*map(torch.cat, zip(*moved, strict=True)))


def some_passages(text: Text, share: float) -> Text:
    passages = (text.openings == PASSAGE).cumsum(0)
    is_kept = (torch.rand(int(passages[-1]) + 1, device=DEVICE) < share)[passages]
    marks = text.marks[is_kept[text.marks[:, 0]]]
    marks[:, 0] = is_kept.cumsum(0)[marks[:, 0]] - 1
    return Text(*(column[is_kept] for column in text[:4]), marks)


def window_starts(text: Text, stretch: int, cut_share: float = 0) -> Tensor:
    """Whether each word starts a window: the sentences that start in one `stretch` of words lie together.

    With `cut_share`, the stretches move at random, and that share of the other sentences start windows too.
    """
    positions = torch.arange(len(text.forms), device=DEVICE)
    rank = positions - _latest(text.openings == PASSAGE)
    shift = int(torch.randint(stretch, ())) if cut_share else 0
    sentences = text.openings.nonzero()[:, 0]
    stretches = (rank[sentences] + shift) // stretch
    is_start = text.openings == PASSAGE
    is_start[sentences] |= (stretches != stretches.roll(1)) | (
        torch.rand(len(sentences), device=DEVICE) < cut_share
    )
    # A sentence without end is cut anywhere.
    return is_start | ((positions - _latest(is_start)) % (2 * stretch) == 0)


def _latest(flags: Tensor) -> Tensor:
    return flags.nonzero()[:, 0][flags.cumsum(0) - 1]


def marked_vectors(vectors: Tensor, marks: Tensor) -> Tensor:
    """A phrase's vector is the mean of its words' unit vectors, scaled to length 1."""
    words, owners = runs(marks[:, 0], marks[:, 1])
    units = torch.nn.functional.normalize(vectors.index_select(0, words).float())
    return torch.nn.functional.normalize(sum_runs(units, owners, len(marks)))
