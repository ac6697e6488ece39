"""Tags the words and phrases of documents with their senses."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.lexicon.inventory import part_of_speech
from polyseme.model.selector import Selector
from polyseme.model.senses import SenseTable
from polyseme.model.tags import NOT_IN_TEXT, OTHER_PART_OF_SPEECH, UNKNOWN_WORD, Tag
from polyseme.text.forms import keep_known
from polyseme.text.marks import WORD
from polyseme.text.sources import batches, checked_document
from polyseme.text.tokenizer import Document, Tokenizer
from polyseme.text.words import Words, split_phrases, split_words

Span = tuple[int, int]

_BATCH_SIZE = 1 << 15
_WORDS_REMEMBERED = 1 << 17


class _Candidates(NamedTuple):
    rows: Sequence[int]
    ids: Sequence[str]
    vectors: Sequence[Floats]


class Tagger:
    def __init__(self, tokenizer: Tokenizer, senses: SenseTable, selector: Selector | None) -> None:
        self._tokenizer = tokenizer
        self._senses = senses
        self._matcher = senses.matcher
        self._selector = selector
        self._entry = functools.lru_cache(_WORDS_REMEMBERED)(self._find_entry)
        self._candidates = functools.lru_cache(_WORDS_REMEMBERED)(self._find_candidates)

    def tag_many(self, documents: Iterable[Document]) -> Iterator[list[Tag]]:
        for batch in batches(map(checked_document, documents), _BATCH_SIZE):
            words = split_words(batch, self._tokenizer.pretokenized)
            found = self._entries(words)
            tokens, known = _known(found, words.bounds)
            tokens, firsts = self._matcher.match(tokens)
            if len(firsts) < len(known):
                found[known[firsts]] = tokens & WORD
                is_start = found < 0
                is_start[known[firsts]] = True
                words, found = _joined(words, np.flatnonzero(is_start), batch), found[is_start]
            tags = list(self._tags(words, found, tokens))
            yield from (tags[first:last] for first, last in itertools.pairwise(words.cuts.tolist()))

    def _tags(self, words: Words, found: Indices, tokens: Tokens) -> Iterator[Tag]:
        selected = self._select(tokens, np.flatnonzero(self._matcher.sizes(tokens) > 1))
        ranks, shares = iter(selected[0]), iter(selected[1])
        columns = (
            words.starts.tolist(),
            words.ends.tolist(),
            words.texts,
            map(self._candidates, found.tolist()),
        )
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

    def disambiguate(
        self, document: Document, word: str | None, span: Span | None, pos: str | None, lemma: str | None
    ) -> Tag:
        document = checked_document(document)
        words = split_words([document], self._tokenizer.pretokenized)
        target = self._locate(document, words, word, span)
        if target is None:
            start, end = span or (0, 0)
            return Tag(start, end, word or _text(document, start, end), reason=NOT_IN_TEXT)
        start, end = int(words.starts[target.start]), int(words.ends[target.stop - 1])
        text = _text(document, start, end)
        entry = self._entry(text if lemma is None else lemma)
        rows, ids, vectors = self._candidates(entry)
        allowed = self._allowed(rows, pos, lemma)
        if not allowed:
            return Tag(start, end, text, reason=OTHER_PART_OF_SPEECH if rows else UNKNOWN_WORD)
        shares = self._probabilities(words, target, entry) if len(allowed) > 1 else [1.0] * len(rows)
        total = sum(shares[rank] for rank in allowed) if len(allowed) < len(rows) else 1
        probabilities = {ids[rank]: shares[rank] / total if total else 1 / len(allowed) for rank in allowed}
        best = max(allowed, key=shares.__getitem__)
        return Tag(start, end, text, ids[best], probabilities[ids[best]], probabilities, None, vectors[best])

    def _allowed(self, rows: Sequence[int], pos: str | None, lemma: str | None) -> list[int]:
        """The ranks of the candidates that fit. A sense with no part of speech stands in for any."""
        ranks = list(range(len(rows)))
        if lemma is not None:
            ranks = [rank for rank in ranks if self._is_sense_of(rows[rank], lemma)] or ranks
        if pos is None:
            return ranks
        exact = [rank for rank in ranks if self._senses.pos_of(rows[rank]) == part_of_speech(pos)]
        return exact or [rank for rank in ranks if self._senses.pos_of(rows[rank]) is None]

    def _is_sense_of(self, row: int, lemma: str) -> bool:
        one, other = (
            self._tokenizer.normalise(name).replace("_", " ").lower()
            for name in (self._senses.word_of(row), lemma)
        )
        return one == other

    def _probabilities(self, words: Words, target: range, entry: int) -> list[float]:
        """Those of the target's candidates, when it is read as `entry` whatever phrases it lies in."""
        found = self._entries(words)
        found[target.start : target.stop] = -1
        found[target.start] = entry
        tokens, known = _known(found, words.bounds)
        at = int(known.searchsorted(target.start))
        before, after = self._matcher.match(tokens[:at])[0], self._matcher.match(tokens[at + 1 :])[0]
        return self._select(np.concatenate([before, tokens[at : at + 1], after]), np.array([len(before)]))[1]

    def _locate(self, document: Document, words: Words, word: str | None, span: Span | None) -> range | None:
        """Which of the words are meant."""
        if (word is None and span is None) or (span is not None and len(span) != 2):
            raise OptionError("say which word to disambiguate, with word= or span=(start, end)")
        starts, ends = words.starts.tolist(), words.ends.tolist()
        if word is None:
            assert span is not None
            is_whole = span[0] in starts and span[1] in ends and span[0] < span[1]
            return range(starts.index(span[0]), ends.index(span[1]) + 1) if is_whole else None
        found = self._spelled(words, word) or self._inflected(document, words, word)
        spans = {(starts[run.start], ends[run.stop - 1]): run for run in found}
        if span is not None:
            return spans.get((span[0], span[1]))
        if len(found) > 1:
            choices = " or ".join(f"span={choice}" for choice in list(spans)[:5])
            raise OptionError(f"{word!r} occurs {len(found)} times; choose one with {choices}")
        return found[0] if found else None

    def _spelled(self, words: Words, word: str) -> list[range]:
        normalise = self._tokenizer.normalise
        spellings, wanted = list(map(normalise, words.texts)), [normalise(word)]
        if wanted[0] not in spellings and self._entry(word) >= 0:
            wanted = list(map(normalise, split_phrases([word], self._tokenizer.pretokenized).texts))
        size = len(wanted)
        return [
            range(at, at + size)
            for at, spelling in enumerate(spellings)
            if spelling == wanted[0] and spellings[at : at + size] == wanted
        ]

    def _inflected(self, document: Document, words: Words, lemma: str) -> list[range]:
        return [
            range(words.starts.searchsorted(tag.start), words.ends.searchsorted(tag.end) + 1)
            for tag in next(self.tag_many([document]))
            if any(self._is_sense_of(row, lemma) for row in self._candidates(self._entry(tag.text)).rows)
        ]

    def _find_entry(self, text: str) -> int:
        return self._matcher.find(self._tokenizer.normalise(text), self._tokenizer)

    def _entries(self, words: Words) -> Indices:
        return np.fromiter(map(self._entry, words.texts), np.int64, len(words.texts))

    def _find_candidates(self, entry: int) -> _Candidates:
        rows = self._matcher.candidates(entry).tolist() if entry >= 0 else []
        return _Candidates(
            rows, list(map(self._senses.id_of, rows)), [self._senses.vectors[row] for row in rows]
        )

    def _select(self, tokens: Tokens, places: Indices) -> tuple[list[int], list[float]]:
        """Each place's chosen rank, and all their probabilities end to end."""
        if self._selector is None:
            return [], []
        selection = self._selector.select(tokens, places, self._matcher)
        return selection.ranks.tolist(), selection.probabilities.tolist()


def _known(found: Indices, bounds: Tokens) -> tuple[Tokens, Indices]:
    """The tokens of the words that have entries, and which words those are."""
    tokens = bounds | np.arange(len(found), dtype=np.uint32)
    return tokens[: keep_known(tokens, found, 0)[0]], np.flatnonzero(found >= 0)


def _joined(words: Words, firsts: Indices, batch: Sequence[Document]) -> Words:
    """The words again, with each run from one of `firsts` to the next made one."""
    lasts = np.append(firsts[1:], len(words.texts)) - 1
    starts, ends, cuts = words.starts[firsts], words.ends[lasts], firsts.searchsorted(words.cuts)
    texts = [words.texts[first] for first in firsts.tolist()]
    phrases = np.flatnonzero(lasts > firsts)
    for at, document in zip(
        phrases.tolist(), (cuts.searchsorted(phrases, "right") - 1).tolist(), strict=True
    ):
        texts[at] = _text(batch[document], starts[at], ends[at])
    return Words(starts, ends, texts, words.bounds[firsts], cuts)


def _text(document: Document, start: int, end: int) -> str:
    part = document[start:end]
    return part if isinstance(part, str) else " ".join(part)
