"""Tags the words of documents with their senses."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.model.selector import Selector, ambiguous_places
from polyseme.model.senses import SenseTable
from polyseme.text.characters import code_points
from polyseme.text.forms import keep_known
from polyseme.text.scanner import Scanner, spans_of_tokens
from polyseme.text.sources import batches, checked_document
from polyseme.text.tokenizer import Document, Tokenizer, as_line

UNKNOWN_WORD = "not in the vocabulary"
NOT_IN_TEXT = "not a word of the text"

_BATCH_SIZE = 1 << 15
_WORDS_REMEMBERED = 1 << 17


# Tags are made by the million, and tracking them for cycles would take longer than making them.
class Tag(msgspec.Struct, gc=False, eq=False):
    """`start` and `end` slice the document as it was given: characters of a string, or items of a list.

    Where there is no `sense`, `reason` says why.
    """

    start: int
    end: int
    text: str
    sense: str | None = None
    probability: float | None = None
    probabilities: dict[str, float] = msgspec.field(default_factory=dict)
    reason: str | None = None
    vector: Floats | None = None

    def _without_vector(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__struct_fields__ if name != "vector"}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tag) and self._without_vector() == other._without_vector()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return f"Tag({', '.join(f'{name}={value!r}' for name, value in self._without_vector().items())})"


class _Words(NamedTuple):
    """The words of a batch, end to end. Document d has those from cuts[d] to cuts[d + 1]."""

    starts: list[int]
    ends: list[int]
    texts: list[str]
    bounds: Tokens
    cuts: list[int]


class _Candidates(NamedTuple):
    word: int
    ids: Sequence[str]
    vectors: Sequence[Floats]


class Tagger:
    def __init__(self, tokenizer: Tokenizer, senses: SenseTable, selector: Selector | None) -> None:
        self._tokenizer = tokenizer
        self._senses = senses
        self._selector = selector
        self._candidates = functools.lru_cache(_WORDS_REMEMBERED)(self._look_up)

    def tag_many(self, documents: Iterable[Document]) -> Iterator[list[Tag]]:
        for batch in batches(map(checked_document, documents), _BATCH_SIZE):
            words = self._split(batch)
            tags = list(self._tags(words, slice(0, len(words.texts))))
            yield from (tags[first:last] for first, last in itertools.pairwise(words.cuts))

    def disambiguate(self, document: Document, word: str | None, span: tuple[int, int] | None) -> Tag:
        document = checked_document(document)
        words = self._split([document])
        target = self._locate(words, word, span)
        if target is not None:
            return next(self._tags(words, slice(target, target + 1)))
        start, end = span or (0, 0)
        text = document[start:end]
        return Tag(
            start, end, word or (text if isinstance(text, str) else " ".join(text)), reason=NOT_IN_TEXT
        )

    def _locate(self, words: _Words, word: str | None, span: tuple[int, int] | None) -> int | None:
        if (word is None and span is None) or (span is not None and len(span) != 2):
            raise OptionError("say which word to disambiguate, with word= or span=(start, end)")
        spans = list(zip(words.starts, words.ends, strict=True))
        found = [at for at in range(len(spans)) if span is None or spans[at] == tuple(span)]
        if word is not None:
            wanted = self._tokenizer.normalise(word)
            found = [at for at in found if self._tokenizer.normalise(words.texts[at]) == wanted]
        if len(found) > 1:
            choices = " or ".join(f"span={spans[at]}" for at in found[:5])
            raise OptionError(f"{word!r} occurs {len(found)} times; choose one with {choices}")
        return found[0] if found else None

    def _split(self, batch: Sequence[Document]) -> _Words:
        if not isinstance(batch[0], str):
            starts = [at for tokens in batch for at in range(len(tokens))]
            texts, cuts = list(itertools.chain(*batch)), [0, *itertools.accumulate(map(len, batch))]
            return _Words(starts, [start + 1 for start in starts], texts, spans_of_tokens(batch).bounds, cuts)
        text = "".join(as_line(str(document)) for document in batch)
        spans = Scanner(self._tokenizer.pretokenized).scan(code_points(text))
        texts = [
            text[start:end] for start, end in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
        ]
        line_starts = np.cumsum([0, *(len(document) + 1 for document in batch)])
        firsts = np.searchsorted(spans.starts, line_starts)
        shifts = np.repeat(line_starts[:-1], np.diff(firsts))
        starts, ends = (spans.starts - shifts).tolist(), (spans.ends - shifts).tolist()
        return _Words(starts, ends, texts, spans.bounds, firsts.tolist())

    def _look_up(self, text: str) -> _Candidates:
        word = self._senses.vocabulary.index.get(self._tokenizer.normalise(text))
        if word is None:
            return _Candidates(-1, (), ())
        vectors = tuple(self._senses.vectors[row] for row in self._senses.rows_of(word))
        return _Candidates(word, tuple(self._senses.ids_of(word)), vectors)

    def _tags(self, words: _Words, wanted: slice) -> Iterator[Tag]:
        candidates = list(map(self._candidates, words.texts))
        ranks, shares = self._select(
            np.array([word for word, _, _ in candidates], np.int64), words.bounds, wanted
        )
        columns = words.starts[wanted], words.ends[wanted], words.texts[wanted], candidates[wanted]
        for start, end, text, (_, ids, vectors) in zip(*columns, strict=True):
            if len(ids) > 1:
                # Each word takes its own shares, and leaves the rest in the iterator.
                rank, probabilities = next(ranks), dict(zip(ids, shares))  # noqa: B905
                yield Tag(
                    start, end, text, ids[rank], probabilities[ids[rank]], probabilities, None, vectors[rank]
                )
            elif ids:
                yield Tag(start, end, text, ids[0], 1.0, {ids[0]: 1.0}, None, vectors[0])
            else:
                yield Tag(start, end, text, reason=UNKNOWN_WORD)

    def _select(self, words: Indices, bounds: Tokens, wanted: slice) -> tuple[Iterator[int], Iterator[float]]:
        """For the wanted words that are ambiguous, each one's chosen rank, and all their probabilities."""
        if self._selector is None:
            return iter(()), iter(())
        offsets, known = self._senses.offsets, np.flatnonzero(words >= 0)
        tokens = bounds | np.arange(len(words), dtype=np.uint32)
        tokens = tokens[: keep_known(tokens, words, 0)[0]]
        places = ambiguous_places(tokens, offsets)
        places = places[(known[places] >= wanted.start) & (known[places] < wanted.stop)]
        selection = self._selector.select(tokens, places, offsets)
        ranks = selection.senses - offsets[words[known[places]]]
        return iter(ranks.tolist()), iter(selection.probabilities.tolist())
