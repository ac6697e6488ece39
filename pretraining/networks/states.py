"""Runs a frozen transformer over the sources once, and keeps each word's state on disk in resumable parts."""

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from polyseme.encoders.space import Description
from polyseme.encoders.transformer.network import Base
from pretraining.networks.pieces import Pieces
from pretraining.networks.stream import DEVICE, PASSAGE, Prepared, Text, window_starts

_PART_WORDS, _STRETCH = 50_000, 70
_LONE_SENTENCE_SHARE = 0.3


def parts(data: Prepared, source: str) -> Iterator[Text]:
    """A source in parts of whole passages. Every window is made a passage, and some are single sentences."""
    text = data.text(source)
    torch.manual_seed(0)
    is_start = window_starts(text, _STRETCH, _LONE_SENTENCE_SHARE if source == "semcor" else 0)
    starts = (text.openings == PASSAGE).nonzero()[:, 0]
    cuts = starts[torch.diff(starts // _PART_WORDS, prepend=starts.new_tensor([-1])) > 0].tolist()
    text = text._replace(openings=torch.where(is_start, PASSAGE, text.openings))
    return (text.between(first, past) for first, past in itertools.pairwise([*cuts, len(is_start)]))


class States:
    def __init__(self, data: Prepared, encoder: Description, folder: Path) -> None:
        self._data, self._encoder, self._folder = data, encoder, folder
        folder.mkdir(parents=True, exist_ok=True)

    @functools.cached_property
    def _reader(self) -> tuple[Pieces, Base]:
        name = str(self._encoder.base)
        return Pieces(self._data, name), Base(name, self._encoder.revision, self._encoder.layers).to(DEVICE)

    def read(self, source: str, numbers: slice = slice(None)) -> Iterator[tuple[Text, Tensor]]:
        """Those of the source's parts, each with its words' states. A missing part is made first."""
        for number, text in list(enumerate(parts(self._data, source)))[numbers]:
            path = self._folder / f"{source}-{number:03}.pt"
            if not path.exists():
                pieces, base = self._reader
                torch.save(
                    pieces.read(base, text, text.openings == PASSAGE).cpu(),
                    draft := path.with_suffix(".draft"),
                )
                draft.replace(path)
                print(path, flush=True)
            yield text, torch.load(path, mmap=True).to(DEVICE)
