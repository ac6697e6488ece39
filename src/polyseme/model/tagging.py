"""Tags the words of documents with their senses."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.model.selector import Selector, ambiguous_places
from polyseme.model.senses import SenseTable
from polyseme.text.characters import code_points
from polyseme.text.forms import keep_known
from polyseme.text.readers import batches, checked_document
from polyseme.text.scanner import Scanner, spans_of_tokens
from polyseme.text.tokenizer import Document, Tokenizer, as_line

UNKNOWN_WORD = "not in the vocabulary"
NOT_IN_TEXT = "not a word of the text"

_BATCH_SIZE = 1 << 16
_SPELLINGS_REMEMBERED = 1 << 17


@dataclass(slots=True)
class Tag:
    """`start` and `end` slice the document as it was given: characters of a string, or items of a list.

    Where there is no `sense`, `reason` says why.
    """

    start: int
    end: int
    text: str
    sense: str | None = None
    probability: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    vector: Floats | None = field(default=None, repr=False, compare=False)
    reason: str | None = None


class Tagger:
    def __init__(self, tokenizer: Tokenizer, senses: SenseTable, selector: Selector | None) -> None:
        self._tokenizer = tokenizer
        self._senses = senses
        self._selector = selector
        index = senses.vocabulary.index
        remembered = functools.lru_cache(_SPELLINGS_REMEMBERED)
        self._word_of = remembered(lambda token: index.get(tokenizer.normalise(token), -1))
        self._ids_of = remembered(senses.ids_of)

    def tag_many(self, documents: Iterable[Document]) -> Iterator[list[Tag]]:
        for batch in batches(map(checked_document, documents), _BATCH_SIZE):
            tagged, bounds = self._split(batch)
            tags = list(itertools.chain.from_iterable(tagged))
            self._choose(tags, bounds)
            yield from tagged

    def disambiguate(self, document: Document, word: str | None, span: tuple[int, int] | None) -> Tag:
        document = checked_document(document)
        (tags,), bounds = self._split([document])
        target = self._locate(tags, word, span)
        if target is None:
            start, end = span or (0, 0)
            text = document[start:end]
            return Tag(
                start, end, word or (text if isinstance(text, str) else " ".join(text)), reason=NOT_IN_TEXT
            )
        self._choose(tags, bounds, target)
        return tags[target]

    def _locate(self, tags: list[Tag], word: str | None, span: tuple[int, int] | None) -> int | None:
        if word is None and span is None:
            raise OptionError("say which word to disambiguate, with word= or span=")
        found = [at for at, tag in enumerate(tags) if span is None or (tag.start, tag.end) == tuple(span)]
        if word is not None:
            wanted = self._tokenizer.normalise(word)
            found = [at for at in found if self._tokenizer.normalise(tags[at].text) == wanted]
        if len(found) > 1:
            spans = " or ".join(f"span=({tags[at].start}, {tags[at].end})" for at in found[:5])
            raise OptionError(f"{word!r} occurs {len(found)} times; choose one with {spans}")
        return found[0] if found else None

    def _split(self, batch: Sequence[Document]) -> tuple[list[list[Tag]], Tokens]:
        """Blank tags for each document, and the bounds before each of them."""
        if not isinstance(batch[0], str):
            tagged = [[Tag(at, at + 1, token) for at, token in enumerate(tokens)] for tokens in batch]
            return tagged, spans_of_tokens(batch).bounds
        lines = [as_line(str(text)) for text in batch]
        spans = Scanner(self._tokenizer.pretokenized).scan(code_points("".join(lines)))
        line_starts = np.cumsum([0, *map(len, lines)])
        cuts = np.searchsorted(spans.starts, line_starts)
        shifts = np.repeat(line_starts[:-1], np.diff(cuts))
        starts, ends = (spans.starts - shifts).tolist(), (spans.ends - shifts).tolist()
        tagged = [
            [
                Tag(start, end, line[start:end])
                for start, end in zip(starts[first:last], ends[first:last], strict=True)
            ]
            for line, (first, last) in zip(lines, itertools.pairwise(cuts.tolist()), strict=True)
        ]
        return tagged, spans.bounds

    def _choose(self, tags: list[Tag], bounds: Tokens, only: int | None = None) -> None:
        """Fills in every tag, or just one."""
        word_list = [self._word_of(tag.text) for tag in tags]
        words = np.array(word_list, np.int64)
        probabilities = self._probabilities(words, bounds, only)
        firsts = self._senses.offsets[words].tolist()
        for at in range(len(tags)) if only is None else [only]:
            tag, word = tags[at], word_list[at]
            if word < 0:
                tag.reason = UNKNOWN_WORD
                continue
            ids, (rank, shares) = self._ids_of(word), probabilities.get(at, (0, [1.0]))
            tag.sense, tag.probability = ids[rank], shares[rank]
            tag.probabilities = dict(zip(ids, shares, strict=True))
            tag.vector = self._senses.vectors[firsts[at] + rank]

    def _probabilities(
        self, words: Indices, bounds: Tokens, only: int | None
    ) -> dict[int, tuple[int, list[float]]]:
        """For each ambiguous token, the rank of its sense and the probabilities of all its candidates."""
        if self._selector is None:
            return {}
        offsets = self._senses.offsets
        known = np.flatnonzero(words >= 0)
        tokens = bounds | np.arange(len(words), dtype=np.uint32)
        tokens = tokens[: keep_known(tokens, words, 0)[0]]
        places = ambiguous_places(tokens, offsets)
        if only is not None:
            places = places[known[places] == only]
        senses, starts, probabilities = self._selector.select(tokens, places, offsets)
        ranks = (senses - offsets[words[known[places]]]).tolist()
        shares = probabilities.tolist()
        candidates = [shares[start:end] for start, end in itertools.pairwise(starts.tolist())]
        return dict(zip(known[places].tolist(), zip(ranks, candidates, strict=True), strict=True))
