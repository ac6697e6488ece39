"""Tags a batch of documents, as arrays. Every other kind of tagging is built on this."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.model.lookup import Lookup
from polyseme.model.selector import Selector
from polyseme.model.senses import SenseTable
from polyseme.model.tags import TagArrays
from polyseme.text.forms import keep_known
from polyseme.text.marks import STARTS_SENTENCE, WORD
from polyseme.text.tokenizer import Document, Tokenizer
from polyseme.text.words import Words, split_words


class Analysis(NamedTuple):
    """Beside the tags: each one's entry, and end to end the probabilities of the ambiguous ones' senses."""

    tags: TagArrays
    entries: Indices
    shares: Floats


class Analyser:
    def __init__(self, tokenizer: Tokenizer, senses: SenseTable, selector: Selector | None) -> None:
        self.tokenizer = tokenizer
        self.senses = senses
        self._matcher = senses.matcher
        self._chooser = selector and selector.among(senses.matcher)
        self._lookup = Lookup(senses.matcher, tokenizer)

    def analyse(self, batch: Sequence[Document], min_probability: float) -> Analysis:
        words, matcher = split_words(batch, self.tokenizer.pretokenized), self._matcher
        entries = self._lookup.entries(words)
        tokens, known = known_tokens(entries, words)
        tokens, firsts = matcher.match(tokens)
        # A tag starts at each unknown word, and at the first word of each entry.
        is_start, matched = entries < 0, known[firsts]
        entries[matched], is_start[matched] = tokens & WORD, True
        starts = is_start.nonzero()[0]
        entries = entries[starts]

        sizes, candidates = matcher.sizes(tokens), matcher.offsets[tokens & WORD]
        chances, shares = np.ones(len(tokens), np.float32), np.empty(0, np.float32)
        if self._chooser:
            places = (sizes > 1).nonzero()[0]
            ranks, offsets, shares = self._chooser.select(tokens, places)
            candidates[places] += ranks
            chances[places] = shares[offsets[:-1] + ranks]
        senses, probabilities = np.full(len(starts), -1), np.full(len(starts), np.nan, np.float32)
        has_senses = sizes > 0
        tagged = (entries >= 0).nonzero()[0][has_senses]
        senses[tagged], probabilities[tagged] = matcher.senses[candidates[has_senses]], chances[has_senses]
        senses[probabilities < np.float64(min_probability)] = -1

        ends = words.ends[np.concatenate([starts, [len(is_start)]])[1:] - 1]
        opens_sentence = words.spans.bounds[starts] & STARTS_SENTENCE > 0
        cuts = starts.searchsorted(words.cuts)
        tags = TagArrays(batch, cuts, words.starts[starts], ends, senses, probabilities, opens_sentence)
        return Analysis(tags, entries, shares)

    def probabilities(self, words: Words, target: range, entry: int) -> list[float]:
        """Those of `entry`'s candidates, with the target's words read as that whatever phrase they lie in."""
        assert self._chooser
        entries = self._lookup.entries(words)
        entries[target.start] = entry
        tokens, known = known_tokens(entries, words)
        at, past = known.searchsorted((target.start, target.stop))
        before, after = self._matcher.match(tokens[:at])[0], self._matcher.match(tokens[past:])[0]
        tokens = np.concatenate([before, tokens[at : at + 1], after])
        return list(self._chooser.select(tokens, np.array([len(before)])).probabilities.tolist())


def known_tokens(entries: Indices, words: Words) -> tuple[Tokens, Indices]:
    """The tokens of the words that have entries, and which words those are."""
    tokens = words.spans.bounds | np.arange(len(entries), dtype=np.uint32)
    return tokens[: keep_known(tokens, entries, 0)[0]], (entries >= 0).nonzero()[0]
