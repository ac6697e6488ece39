"""Reads words with a transformer from the Hugging Face hub, a window of word pieces at a time."""

import contextlib
import functools
import itertools
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
lazy import torch
lazy import transformers

from polyseme.encoders.space import TOPIC_MEAN, Description, Reading, SpaceEncoder
from polyseme.errors import ModelFileError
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


class TransformerEncoder(SpaceEncoder):
    """Each window runs alone, with no padding, so that rounding cannot make a tag depend on its batch."""

    def __init__(self, description: Description, arrays: Arrays) -> None:
        super().__init__(description, arrays)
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
                base = Base(name, revision, self.description.layers)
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
        return tokenizer, base.eval(), head.eval().to(base.model.dtype)

    def _read_text(self, words: Words) -> Reading:
        outputs, spans = np.zeros((len(words.starts), WIDTH + len(WORD_CLASSES)), np.float32), words.spans
        text, separators = _plain_text(words), np.flatnonzero(words.points == PASSAGE_SEPARATOR)
        bounds = np.concatenate([[-1], separators, [len(text)]])
        with self._lock:
            for first, past in itertools.pairwise(np.unique(words.offsets).tolist()):
                after = bounds.searchsorted(spans.starts[first])
                origin = int(bounds[after - 1])
                passage = " " + text[origin + 1 : bounds[after]]
                outputs[first:past] = self._read_passage(
                    passage, spans.starts[first:past] - origin, spans.ends[first:past] - origin
                )
        powers = np.exp(outputs[:, WIDTH:] - outputs[:, WIDTH:].max(1, keepdims=True))
        return Reading(
            unit(outputs[:, :WIDTH]), np.asarray(powers / powers.sum(1, keepdims=True), np.float32)
        )

    def _read_passage(self, passage: str, starts: Indices, ends: Indices) -> Floats:
        """The head's outputs for each word, from the mean state of the pieces that overlap it."""
        tokenizer, base, head = self._networks
        found = tokenizer.backend_tokenizer.encode(passage, add_special_tokens=False)
        offsets = np.array(found.offsets, np.int64).reshape(-1, 2)
        # A run of spaces would become pieces of its own.
        is_kept = offsets[:, 0] < offsets[:, 1]
        pieces, offsets = np.array(found.ids)[is_kept].tolist(), offsets[is_kept]
        firsts = offsets[:, 1].searchsorted(starts, "right")
        sizes = (offsets[:, 0].searchsorted(ends) - firsts).clip(0)
        members, owners = runs(firsts, sizes), np.repeat(np.arange(len(starts)), sizes)
        with torch.inference_mode():
            sums = torch.zeros(len(starts), len(head.mean))
            for start, first, past, end in _windows(len(pieces)):
                states = base(
                    torch.tensor([[tokenizer.cls_token_id, *pieces[start:end], tokenizer.sep_token_id]])
                )[0, 1:]
                inside = (members >= first) & (members < past)
                sums.index_add_(0, torch.from_numpy(owners[inside]), states[members[inside] - start].float())
            means = sums / torch.from_numpy(sizes.clip(1))[:, None]
            return np.asarray(head(means.to(head.mean.dtype)).float().numpy())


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
