"""Tags a batch of documents, as arrays. Every other kind of tagging is built on this."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polyseme.encoders.protocol import Encoder, Uses
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.selector import Selector
from polyseme.model.tagging.tags import TagArrays
from polyseme.support.ragged import owners
from polyseme.text.corpus.passages import Block, split_block
from polyseme.text.forms import keep_known
from polyseme.text.lookup import Lookup
from polyseme.text.marks import STARTS_SENTENCE, WORD
from polyseme.text.segmentation import Unspaced, find_unspaced
from polyseme.text.tokenizer import Document, Tokenizer
from polyseme.text.words import Words, split_words


class Analysis(NamedTuple):
    """Beside the tags: each one's entry, and end to end the probabilities of the ambiguous ones' senses."""

    tags: TagArrays
    entries: Indices
    shares: Floats
    unspaced: Unspaced


class Analyser:
    def __init__(self, tokenizer: Tokenizer, senses: SenseTable, selector: Selector | None) -> None:
        self.tokenizer = tokenizer
        self.senses = senses
        self._matcher = senses.matcher
        self._scorer = selector and selector.among(senses.matcher)
        self._lookup = Lookup(functools.partial(senses.find_entries, tokenizer=tokenizer))

    def read(self, batch: Sequence[Document]) -> Words:
        return self._mended(split_words(batch, self.tokenizer.pretokenized))

    def analyse(self, batch: Sequence[Document], min_probability: float) -> Analysis:
        return self._analyse(self.read(batch), batch, min_probability)

    def analyse_block(self, block: Block, min_probability: float) -> Analysis:
        """A part of a long text is read with its margins, so that its ends have their context."""
        words = self._mended(split_block(block, self.tokenizer.pretokenized, with_margins=True))
        analysis = self._analyse(words, [passage.text for passage in block], min_probability)
        if part := block[0].part:
            return analysis._replace(tags=_within(analysis.tags, len(part.before), len(block[0].text)))
        return analysis

    def _mended(self, words: Words) -> Words:
        """Joins the words that the scanner left in two and the model knows as one."""
        if len(words.after_line_end):
            words = words.mended(lambda word: self._matcher.find(word, self.tokenizer) >= 0)
        if listed := self._matcher.phrase_words_with_clitics:
            words = words.joined(
                [
                    second
                    for second in words.after_clitic_cuts()
                    if self.tokenizer.normalise(words.spelling(second - 1, second)) in listed
                ]
            )
        return words

    def _analyse(self, words: Words, batch: Sequence[Document], min_probability: float) -> Analysis:
        entries, matcher = self._lookup.entries(words), self._matcher
        unspaced = find_unspaced(words, entries < 0)
        tokens, known = known_tokens(entries, words)
        tokens, firsts = matcher.match(tokens)
        # A tag starts at each unknown word, and at the first word of each entry.
        is_start, matched = entries < 0, known[firsts]
        entries[matched], is_start[matched] = tokens & WORD, True
        starts = is_start.nonzero()[0]
        entries = entries[starts]

        sizes, candidates = matcher.sizes(tokens), matcher.offsets[tokens & WORD]
        chances, shares = np.ones(len(tokens), np.float32), np.empty(0, np.float32)
        if self._scorer:
            positions = (sizes > 1).nonzero()[0]
            ranks, offsets, shares = self._scorer.select(tokens, positions, words, matched)
            candidates[positions] += ranks
            chances[positions] = shares[offsets[:-1] + ranks]
        senses, probabilities = np.full(len(starts), -1), np.full(len(starts), np.nan, np.float32)
        has_senses = sizes > 0
        tagged = (entries >= 0).nonzero()[0][has_senses]
        senses[tagged], probabilities[tagged] = matcher.senses[candidates[has_senses]], chances[has_senses]
        senses[probabilities < np.float64(min_probability)] = -1

        ends = words.ends[np.concatenate([starts, [len(is_start)]])[1:] - 1]
        opens_sentence = words.spans.bounds[starts] & STARTS_SENTENCE > 0
        cuts = starts.searchsorted(words.offsets)
        tags = TagArrays(batch, cuts, words.starts[starts], ends, senses, probabilities, opens_sentence)
        return Analysis(tags, entries, shares, unspaced)

    def probabilities(self, words: Words, target: range, entry: int) -> list[float]:
        """Those of `entry`'s candidates, with the target's words read as that whatever phrase they lie in."""
        assert self._scorer
        entries = self._lookup.entries(words)
        entries[target.start] = entry
        tokens, known = known_tokens(entries, words)
        at, past = known.searchsorted((target.start, target.stop))
        (before, firsts), (after, later) = (
            self._matcher.match(tokens[:at]),
            self._matcher.match(tokens[past:]),
        )
        tokens, firsts = (
            np.concatenate([before, tokens[at : at + 1], after]),
            np.concatenate([firsts, [at], past + later]),
        )
        return list(
            self._scorer.select(tokens, np.array([len(before)]), words, known[firsts]).probabilities.tolist()
        )

    def embed(self, encoder: Encoder, texts: Sequence[str], starts: Sequence[int]) -> Floats:
        """The vector of the use at each text's `start`, or zeros if the model does not know its word."""
        words = self.read(texts)
        tokens, known = known_tokens(self._lookup.entries(words), words)
        entries, firsts = self._matcher.match(tokens)
        first_words, vectors = known[firsts], np.zeros((len(texts), encoder.width), np.float32)
        passages = owners(words.offsets)[first_words]
        positions = np.flatnonzero(words.starts[first_words] == np.array(starts)[passages])
        if batches := list(
            map(np.copy, encoder.encode(Uses(self._matcher.as_words(entries), positions, words, first_words)))
        ):
            vectors[passages[positions]] = np.concatenate(batches)
        return vectors


def _within(tags: TagArrays, start: int, length: int) -> TagArrays:
    """The tags of one text that lie in a stretch of it, with offsets into that stretch."""
    inside = slice(tags.ends.searchsorted(start, "right"), tags.starts.searchsorted(start + length))
    starts, ends = ((bounds[inside] - start).clip(0, length) for bounds in (tags.starts, tags.ends))
    columns = tags.senses[inside], tags.probabilities[inside], tags.opens_sentence[inside]
    return TagArrays(tags.documents, np.array([0, len(starts)]), starts, ends, *columns)


def known_tokens(entries: Indices, words: Words) -> tuple[Tokens, Indices]:
    """The tokens of the words that have entries, and which words those are."""
    tokens = words.spans.bounds | np.arange(len(entries), dtype=np.uint32)
    return tokens[: keep_known(tokens, entries, 0)[0]], (entries >= 0).nonzero()[0]
