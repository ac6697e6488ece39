"""Turns windows of words into batches of a transformer's word pieces, and its outputs back into words."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from transformers import AutoTokenizer

from polyseme.kernels.cuda.ragged import runs, sum_runs
from pretraining.networks.stream import DEVICE, Prepared, Text

_LONGEST_WINDOW = 500


class Batch(NamedTuple):
    """The piece at `positions[i]` of the flattened `pieces` belongs to the word `words[owners[i]]`."""

    pieces: Tensor
    is_real: Tensor
    words: Tensor
    positions: Tensor
    owners: Tensor

    def pool(self, outputs: Tensor) -> Tensor:
        """The mean of each word's pieces."""
        rows = outputs.flatten(0, 1).index_select(0, self.positions).float()
        sizes = sum_runs(torch.ones_like(rows[:, :1]), self.owners, len(self.words))
        return sum_runs(rows, self.owners, len(self.words)) / sizes.clamp(min=1)


class Pieces:
    """Tokenizes each form and gap once, so that new windows and changed words cost only a lookup."""

    def __init__(self, data: Prepared, base: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(base)
        self._forms = len(data.forms)
        self._ends_in_space = torch.tensor([gap[-1:].isspace() for gap in data.gaps], device=DEVICE)
        # A form's pieces depend on whether a space precedes it. The first character is dropped again.
        texts = [f"a {form}" for form in data.forms] + [
            ("|" if form[0].isalnum() else "a") + form for form in data.forms
        ]
        texts += ["a" + gap.rstrip() for gap in data.gaps]
        encodings = self._tokenizer.backend_tokenizer.encode_batch(texts, add_special_tokens=False)
        pieces = [
            [piece for piece, (_, end) in zip(found.ids, found.offsets, strict=True) if end > 1]
            for found in encodings
        ]
        self._sizes = torch.tensor(list(map(len, pieces)), device=DEVICE)
        self._firsts = self._sizes.cumsum(0) - self._sizes
        self.table = torch.tensor([piece for run in pieces for piece in run], device=DEVICE)

    def batches(self, text: Text, is_start: Tensor, size: int, is_shuffled: bool = False) -> Iterator[Batch]:
        """Windows of like length, about `size` pieces at a time."""
        touches = ~(self._ends_in_space[text.gaps].roll(1) | is_start)
        rows = torch.stack([text.forms + touches * self._forms, text.gaps + 2 * self._forms], 1)
        firsts = is_start.nonzero()[:, 0]
        words = torch.diff(firsts, append=firsts.new_tensor([len(is_start)]))
        lengths = sum_runs(self._sizes[rows].sum(1), is_start.cumsum(0) - 1, len(firsts))
        order = (lengths + torch.rand(len(lengths), device=DEVICE)).argsort()
        groups = order.split(
            ((lengths[order] + 2).cumsum(0) // size).unique_consecutive(return_counts=True)[1].tolist()
        )
        for number in torch.randperm(len(groups)).tolist() if is_shuffled else range(len(groups)):
            windows = groups[number]
            yield self._batch(rows, runs(firsts[windows], words[windows])[0], lengths[windows])

    def _batch(self, rows: Tensor, words: Tensor, lengths: Tensor) -> Batch:
        rows, tokenizer = rows[words].flatten(), self._tokenizer
        found, owners = runs(self._firsts[rows], self._sizes[rows])
        columns, windows = runs(torch.ones_like(lengths), lengths)
        lengths = lengths.clamp(max=_LONGEST_WINDOW)
        width = -(-(int(lengths.max()) + 2) // 2) * 2
        columns = torch.minimum(columns, lengths[windows])
        pieces = torch.full((len(lengths), width), tokenizer.pad_token_id, device=DEVICE)
        pieces[windows, columns], pieces[:, 0] = self.table[found], tokenizer.cls_token_id
        pieces.scatter_(1, lengths[:, None] + 1, tokenizer.sep_token_id)
        in_words = (owners % 2 == 0).nonzero()[:, 0]
        is_real = torch.arange(width, device=DEVICE) < lengths[:, None] + 2
        return Batch(pieces, is_real, words, (windows * width + columns)[in_words], owners[in_words] // 2)

    @torch.no_grad()
    def read(self, network: Callable[[Tensor, Tensor], Tensor], text: Text, is_start: Tensor) -> Tensor:
        """The network's output for every word, in half precision."""
        outputs = None
        for batch in self.batches(text, is_start, 1 << 17 if DEVICE.type == "cuda" else 1 << 10):
            pooled = batch.pool(network(batch.pieces, batch.is_real)).half()
            outputs = pooled.new_empty(len(is_start), pooled.shape[1]) if outputs is None else outputs
            outputs[batch.words] = pooled
        assert outputs is not None
        return outputs
