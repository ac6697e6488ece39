"""SenseModel.disambiguate: locates one target word or phrase, and scores the senses that fit its filters."""

import bisect
import functools
import operator
from collections.abc import Callable, Iterable, Sequence

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats
from polyseme.lexicon.inventory import part_of_speech
from polyseme.model.tagging.analysis import Analyser
from polyseme.model.tagging.lexemes import glossed_lexeme
from polyseme.model.tagging.tags import NOT_IN_TEXT, OTHER_PART_OF_SPEECH, UNKNOWN_WORD, Tag, text_of
from polyseme.text.segmentation import SegmentationCheck
from polyseme.text.tokenizer import Document
from polyseme.text.words import Words, split_phrases

type Span = tuple[int, int]
# The candidates' probabilities and, in the sense space, the use's vector and its class if it is a name.
type Scored = tuple[list[float], Floats | None, int | None]
# Scores a target's words as an entry, among the ranks of its candidates that are allowed.
type Scorer = Callable[[range, int, list[int]], Scored]

_TARGETS_REMEMBERED = 1 << 14


class Disambiguator:
    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._tokenizer = analyser.tokenizer
        self._senses = analyser.senses
        self._candidates = functools.lru_cache(_TARGETS_REMEMBERED)(self._find_candidates)
        self._entry = functools.lru_cache(_TARGETS_REMEMBERED)(self._find_entry)
        self._lexeme = functools.lru_cache(_TARGETS_REMEMBERED)(
            functools.partial(glossed_lexeme, self._senses)
        )

    def disambiguate(
        self, document: Document, word: str | None, span: Span | None, pos: str | None, lemma: str | None
    ) -> Tag:
        if not all(isinstance(name, str | None) for name in (word, pos, lemma)):
            raise OptionError("word, pos and lemma are strings")
        span = None if span is None else _checked_span(span)
        words = self._analyser.read([document])
        return self._tag(document, words, self._scorer(words), word, span, pos, lemma)

    def disambiguate_many(self, document: Document, targets: Iterable[tuple[Span, str, str]]) -> list[Tag]:
        """Each target is a span, a part of speech and a lemma."""
        words = self._analyser.read([document])
        score = self._scorer(words)
        return [
            self._tag(document, words, score, None, _checked_span(span), pos, lemma)
            for span, pos, lemma in targets
        ]

    def candidates(self, lemma: str, pos: str) -> list[int]:
        """The rows of the senses that a target with this lemma and part of speech may get."""
        rows = self._candidates(self._entry(lemma))[0]
        return [rows[rank] for rank in self._allowed(rows, pos, lemma)]

    def _tag(
        self,
        document: Document,
        words: Words,
        score: Scorer,
        word: str | None,
        span: Span | None,
        pos: str | None,
        lemma: str | None,
    ) -> Tag:
        target = self._locate(document, words, word, span)
        if target is None:
            start, end = span or (0, 0)
            return Tag(start, end, word or text_of(document[start:end]), reason=NOT_IN_TEXT)
        start, end = int(words.starts[target.start]), int(words.ends[target.stop - 1])
        text = text_of(document[start:end])
        spelling = text if words.are_tokens else words.spelling(target.start, target.stop - 1)
        is_word = len(target) > 1 or words.spans.hashes[target.start]
        if lemma is None and pos is None and (tag := self._running_tag(document, start, end)):
            return tag
        entry = self._entry(lemma) if lemma is not None else self._entry(spelling) if is_word else -1
        rows, ids = self._candidates(entry)
        allowed = self._allowed(rows, pos, lemma)
        if not allowed:
            return Tag(start, end, text, reason=OTHER_PART_OF_SPEECH if rows else UNKNOWN_WORD)
        scores, context, word_class = score(target, entry, allowed)
        total = sum(scores[rank] for rank in allowed) if len(allowed) < len(rows) else 1
        probabilities = {ids[rank]: scores[rank] / total if total else 1 / len(allowed) for rank in allowed}
        best = max(allowed, key=scores.__getitem__)
        rest = self._senses.vectors[rows[best]], self._lexeme(rows[best], word_class), context
        return Tag(start, end, text, ids[best], probabilities[ids[best]], probabilities, None, *rest)

    def _running_tag(self, document: Document, start: int, end: int) -> Tag | None:
        """The tag that covers the target in running text, where that should be preferred."""
        return None

    def _scorer(self, words: Words) -> Scorer:
        return functools.partial(self._score, words)

    def _score(self, words: Words, target: range, entry: int, allowed: list[int]) -> Scored:
        if len(allowed) == 1:
            return [1.0] * (allowed[0] + 1), None, None
        return self._analyser.probabilities(words, target, entry), None, None

    def _allowed(self, rows: Sequence[int], pos: str | None, lemma: str | None) -> list[int]:
        """The ranks of the candidates that fit `lemma` and `pos`. One with no part of speech fits any."""
        ranks = list(range(len(rows)))
        if lemma is not None:
            ranks = [rank for rank in ranks if self._is_sense_of(rows[rank], lemma)] or ranks
        if pos is None:
            return ranks
        exact = [rank for rank in ranks if self._senses.pos_of(rows[rank]) == part_of_speech(pos)]
        return exact or [rank for rank in ranks if self._senses.pos_of(rows[rank]) is None]

    def _is_sense_of(self, row: int, lemma: str) -> bool:
        names = self._senses.word_of(row), lemma
        one, other = (self._tokenizer.normalise(name).replace("_", " ").lower() for name in names)
        return one == other

    def _locate(self, document: Document, words: Words, word: str | None, span: Span | None) -> range | None:
        """The target's indices in `words`, or None if it is not there."""
        starts, ends = words.starts.tolist(), words.ends.tolist()
        if span is not None:
            # The span may include punctuation, as in "U.S.", but must not cut a word.
            start, end = span
            inside = range(bisect.bisect_right(ends, start), bisect.bisect_left(starts, end))
            if not inside or not 0 <= start <= starts[inside[0]] < ends[inside[-1]] <= end <= len(document):
                return None
            is_named = (
                word is None
                or inside in self._spelled(words, word)
                or inside in self._inflected(document, words, word)
            )
            return inside if is_named else None
        if word is None:
            raise OptionError("say which word to disambiguate, with word= or span=(start, end)")
        found = self._spelled(words, word) or self._inflected(document, words, word)
        if len(found) > 1:
            choices = " or ".join(f"span={starts[run.start], ends[run.stop - 1]}" for run in found[:5])
            raise OptionError(f"{word!r} occurs {len(found)} times; choose one with {choices}")
        return found[0] if found else None

    def _spelled(self, words: Words, word: str) -> list[range]:
        normalise = self._tokenizer.normalise
        spellings, wanted = list(map(normalise, words.texts())), [normalise(word)]
        if wanted[0] not in spellings and self._entry(word) >= 0:
            wanted = list(map(normalise, split_phrases([word], self._tokenizer.pretokenized).texts()))
        size = len(wanted)
        return [
            range(at, at + size)
            for at, spelling in enumerate(spellings)
            if spelling == wanted[0] and spellings[at : at + size] == wanted
        ]

    def _inflected(self, document: Document, words: Words, lemma: str) -> list[range]:
        """Where `lemma` occurs inflected: as a tagged word or phrase, or failing that inside a phrase."""

        def is_form(entry: int) -> bool:
            return any(self._is_sense_of(row, lemma) for row in self._candidates(entry)[0])

        tags, entries, _, unspaced, *_ = self._analyser.analyse([document], 0)
        SegmentationCheck().add(unspaced)
        return [
            range(words.starts.searchsorted(start), words.ends.searchsorted(end) + 1)
            for start, end, entry in zip(tags.starts, tags.ends, entries.tolist(), strict=True)
            if is_form(entry)
        ] or [range(at, at + 1) for at, text in enumerate(words.texts()) if is_form(self._entry(text))]

    def _find_candidates(self, entry: int) -> tuple[list[int], list[str]]:
        rows = self._senses.matcher.candidates(entry).tolist() if entry >= 0 else []
        return rows, list(map(self._senses.id_of, rows))

    def _find_entry(self, text: str) -> int:
        return int(self._senses.find_entries([text], self._tokenizer)[0])


def _checked_span(span: Span) -> Span:
    try:
        start, end = map(operator.index, span)
    except TypeError, ValueError:
        raise OptionError(f"a span is two whole numbers, (start, end), not {span!r:.60}") from None
    return start, end
