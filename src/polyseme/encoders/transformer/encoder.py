"""Reads words with a transformer from the Hugging Face hub, a window of word pieces at a time."""

import contextlib
import functools
import itertools
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
lazy import torch
lazy import transformers

from polyseme.encoders.space import TOPIC_MEAN, Description, Reading, SpaceEncoder
from polyseme.errors import ModelFileError
from polyseme.kernels.cuda.device import reporting_full_memory
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.lexicon.universal import WORD_CLASSES
from polyseme.support.archive import Arrays, damaged
from polyseme.support.extras import require_extra
from polyseme.support.ragged import runs
from polyseme.text.characters import LINE_END_HYPHEN, PASSAGE_SEPARATOR, from_code_points
from polyseme.text.words import Words
lazy from polyseme.encoders.transformer.network import Base, Head

# In word pieces. Each window of a long passage has a margin at both ends that is only context.
_WINDOW, _MARGIN = 320, 32
_WINDOWS_ON_A_GPU = 64


class _Passage(NamedTuple):
    """Its word pieces. The piece members[i] overlaps the word owners[i], and word w has sizes[w] of them."""

    words: Indices
    pieces: list[int]
    members: Indices
    owners: Indices
    sizes: Indices


class TransformerEncoder(SpaceEncoder):
    """On the CPU each window runs alone, so that rounding cannot make a tag depend on its batch."""

    def __init__(self, description: Description, arrays: Arrays, gpu: str | None = None) -> None:
        super().__init__(description, arrays, gpu)
        self._batch_size, self._device = (_WINDOWS_ON_A_GPU, gpu) if gpu else (1, "cpu")
        # PyTorch spreads one product over all the cores, and tokenizers cannot be shared.
        self._lock = threading.Lock()

    def load(self) -> None:
        """Fetches the base, if this is its first use. A failure is one line with the remedy."""
        with self._lock:
            self._networks  # noqa: B018

    @functools.cached_property
    def _networks(self) -> tuple[Any, Base, Head]:
        for module in "torch", "transformers":
            require_extra("transformers", module)
        name, revision = str(self.description.base), self.description.revision
        try:
            with _quietly():
                tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
                base = Base(name, revision, self.description.layers, self._device != "cpu")
        except Exception as error:  # Its errors come from several libraries, and share no base.
            raise ModelFileError(
                f"the {self.name} encoder needs {name} from the Hugging Face hub, and cannot get it "
                f"({type(error).__name__}); connect once to download it, or use the fast encoder"
            ) from error
        try:
            width = base.model.config.hidden_size * len(self.description.layers)
            head = Head(width, len(self.arrays["hidden.bias"]), WIDTH + len(WORD_CLASSES))
            head.load_state_dict(
                {name: torch.tensor(array) for name, array in self.arrays.items() if name != TOPIC_MEAN}
            )
        except (KeyError, RuntimeError) as error:
            raise damaged(f"the {self.name} encoder", f"its head does not fit {name}") from error
        # A hub tokenizer may come set to cut text off, and the windows are made here.
        tokenizer.backend_tokenizer.no_truncation()
        tokenizer.backend_tokenizer.no_padding()
        with reporting_full_memory():
            return tokenizer, base.eval().to(self._device), head.eval().to(self._device, base.model.dtype)

    def _read_text(self, words: Words) -> Reading:
        outputs, spans = np.zeros((len(words.starts), WIDTH + len(WORD_CLASSES)), np.float32), words.spans
        text, separators = _plain_text(words), np.flatnonzero(words.points == PASSAGE_SEPARATOR)
        bounds = np.concatenate([[-1], separators, [len(text)]])
        with self._lock:
            passages = []
            for first, past in itertools.pairwise(np.unique(words.offsets).tolist()):
                after = bounds.searchsorted(spans.starts[first])
                origin = int(bounds[after - 1])
                passage = " " + text[origin + 1 : bounds[after]]
                starts, ends = spans.starts[first:past] - origin, spans.ends[first:past] - origin
                passages.append(self._into_pieces(passage, first, starts, ends))
            passages.sort(key=lambda passage: len(passage.pieces))  # Like lengths need little padding.
            for batch in itertools.batched(passages, self._batch_size, strict=False):
                with torch.inference_mode(), reporting_full_memory():
                    outputs[np.concatenate([passage.words for passage in batch])] = self._read_passages(batch)
        powers = np.exp(outputs[:, WIDTH:] - outputs[:, WIDTH:].max(1, keepdims=True))
        return Reading(
            unit(outputs[:, :WIDTH]), np.asarray(powers / powers.sum(1, keepdims=True), np.float32)
        )

    def _into_pieces(self, text: str, first_word: int, starts: Indices, ends: Indices) -> _Passage:
        found = self._networks[0].backend_tokenizer.encode(text, add_special_tokens=False)
        offsets = np.array(found.offsets, np.int64).reshape(-1, 2)
        # A run of spaces would become pieces of its own.
        is_kept = offsets[:, 0] < offsets[:, 1]
        pieces, offsets = np.array(found.ids)[is_kept].tolist(), offsets[is_kept]
        firsts = offsets[:, 1].searchsorted(starts, "right")
        sizes, words = (offsets[:, 0].searchsorted(ends) - firsts).clip(0), np.arange(len(starts))
        return _Passage(first_word + words, pieces, runs(firsts, sizes), np.repeat(words, sizes), sizes)

    def _read_passages(self, passages: Sequence[_Passage]) -> Floats:
        """The head's outputs for each word, from the mean state of the pieces that overlap it."""
        tokenizer, base, head = self._networks
        tensor = functools.partial(torch.tensor, device=self._device)
        windows, done = [], 0
        for words, pieces, members, owners, _ in passages:
            for start, first, past, end in _windows(len(pieces)):
                inside = (members >= first) & (members < past)
                own = [tokenizer.cls_token_id, *pieces[start:end], tokenizer.sep_token_id]
                windows.append((own, 1 + members[inside] - start, done + owners[inside]))
            done += len(words)
        sums = torch.zeros(done, len(head.mean), device=self._device)
        for batch in itertools.batched(windows, self._batch_size, strict=False):
            rows, columns, targets = zip(*batch, strict=True)
            lengths = np.array(list(map(len, rows)))
            is_real = np.arange(lengths.max()) < lengths[:, None]
            padded = np.full(is_real.shape, tokenizer.pad_token_id)
            padded[is_real] = np.concatenate(rows)
            states = base(tensor(padded), None if is_real.all() else tensor(is_real)).flatten(0, 1)
            sources = np.concatenate([row * lengths.max() + own for row, own in enumerate(columns)])
            sums.index_add_(0, tensor(np.concatenate(targets)), states[tensor(sources)].float())
        means = sums / tensor(np.concatenate([passage.sizes for passage in passages]).clip(1))[:, None]
        return np.asarray(head(means.to(head.mean.dtype)).float().cpu().numpy())


def _windows(pieces: int) -> Iterator[tuple[int, int, int, int]]:
    """Where each window starts, where the pieces that it answers for start and end, and where it ends."""
    count = 1 if pieces <= _WINDOW else -(-pieces // (_WINDOW - 2 * _MARGIN))
    for first, past in itertools.pairwise(number * pieces // count for number in range(count + 1)):
        yield max(first - _MARGIN, 0), first, past, min(past + _MARGIN, pieces)


def _plain_text(words: Words) -> str:
    """With the spaces, hyphens and quotes that the head was trained on. No character changes its place."""
    points = words.points.copy()
    points[points == LINE_END_HYPHEN] = ord("-")
    points[(points < ord(" ")) | (points == 0xA0) | ((points >= 0xD800) & (points <= 0xDFFF))] = ord(" ")
    return from_code_points(points).replace("``", ' "').replace("''", '" ')


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """transformers would report the layers that are left out, and the library never prints."""
    logging: Any = transformers.logging
    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()
