"""The tagging pipeline: tokenize a batch, look up entries, match phrases and score the candidate senses."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from polyseme.encoders.protocol import Encoder, Uses
from polyseme.encoders.space import SpaceEncoder
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.selector import Selector
from polyseme.model.tagging.tags import Grammar, TagArrays
from polyseme.support.ragged import owners
from polyseme.text.corpus.passages import Block, split_block
from polyseme.text.forms import keep_known
from polyseme.text.lookup import Lookup
from polyseme.text.marks import AFTER_BREAK, AFTER_UNKNOWN_WORD, STARTS_SENTENCE, WORD
from polyseme.text.segmentation import Unspaced, find_unspaced
from polyseme.text.tokenizer import Document, Tokenizer
from polyseme.text.words import Words, split_words


class Basis(NamedTuple):
    """What tags in the sense space rest on: each word's bare vector and classes, and each tag's first word.

    Passage p has the words from offsets[p] on.
    """

    bare: Floats
    classes: Floats
    offsets: Indices
    first_words: Indices


class Analysis(NamedTuple):
    """The tags, each tag's entry, and the ambiguous entries' distributions over senses, concatenated.

    With an encoder of the sense space there is a `basis`. If the keys are an inventory's, each tag also has
    its use's vector.
    """

    tags: TagArrays
    entries: Indices
    sense_probabilities: Floats
    unspaced: Unspaced
    basis: Basis | None = None
    vectors: Floats | None = None


class Analyser:
    def __init__(self, tokenizer: Tokenizer, senses: SenseTable, selector: Selector | None) -> None:
        self.tokenizer = tokenizer
        self.senses = senses
        self._matcher = senses.matcher
        self._scorer = selector and selector.among(senses.matcher)
        self._lookup = Lookup(functools.partial(senses.find_entries, tokenizer=tokenizer))

    def read(self, batch: Sequence[Document]) -> Words:
        return self._rejoin(split_words(batch, self.tokenizer.pretokenized))

    def read_block(self, block: Block, with_margins: bool = False) -> Words:
        return self._rejoin(split_block(block, self.tokenizer.pretokenized, with_margins))

    def entries(self, words: Words) -> Indices:
        """Each word's entry, or -1."""
        return self._lookup.entries(words)

    def match(self, words: Words) -> tuple[Tokens, Indices]:
        """The known words and phrases as entries with boundary flags, and the word at which each starts."""
        tokens, known = known_tokens(self.entries(words), words)
        entries, firsts = self._matcher.match(tokens)
        return entries, known[firsts]

    def analyse(self, batch: Sequence[Document], min_probability: float) -> Analysis:
        return self._analyse(self.read(batch), batch, min_probability)

    def analyse_block(self, block: Block, min_probability: float, wanted: Indices | None = None) -> Analysis:
        """A part of a long passage is tagged with its margins, so that words at its edges have context.

        A whole passage with none of the `wanted` entries is tagged as if it were empty.
        """
        words = self.read_block(block, with_margins=True)
        if wanted is not None and not block[0].part:
            entries = self.entries(words)
            kept = set(owners(words.offsets)[np.isin(entries, wanted)].tolist())
            fewer = [
                one if at in kept else msgspec.structs.replace(one, text="") for at, one in enumerate(block)
            ]
            return self.analyse_block(fewer, min_probability)._replace(
                unspaced=find_unspaced(words, entries < 0)
            )
        analysis = self._analyse(words, [passage.text for passage in block], min_probability)
        return _crop(analysis, len(part.before), len(block[0].text)) if (part := block[0].part) else analysis

    def _rejoin(self, words: Words) -> Words:
        """Rejoins words that were split at a line-end hyphen or a clitic, if the model knows them whole."""
        if len(words.after_line_end):
            words = words.mended(lambda word: self._matcher.find(word, self.tokenizer) >= 0)
        if (cuts := words.after_clitic_cuts()) and (listed := self._matcher.phrase_words_with_clitics):
            normalise = self.tokenizer.normalise
            words = words.joined([at for at in cuts if normalise(words.spelling(at - 1, at)) in listed])
        return words

    def _analyse(self, words: Words, batch: Sequence[Document], min_probability: float) -> Analysis:
        entries, matcher = self.entries(words), self._matcher
        unspaced = find_unspaced(words, entries < 0)
        tokens, known = known_tokens(entries, words)
        tokens, firsts = matcher.match(tokens)
        # A tag starts at each unknown word, and at the first word of each entry.
        is_start, matched = entries < 0, known[firsts]
        entries[matched], is_start[matched] = tokens & WORD, True
        starts = is_start.nonzero()[0]
        entries = entries[starts]

        sizes, candidates = matcher.sizes(tokens), matcher.offsets[tokens & WORD]
        confidences, sense_probabilities = np.ones(len(tokens), np.float32), np.empty(0, np.float32)
        basis = None
        if scorer := self._scorer:
            positions = (sizes > 1).nonzero()[0]
            if isinstance(scorer.encoder, SpaceEncoder):
                (vectors, classes), bare = scorer.encoder.read_in_full(words)
                basis = Basis(bare, classes, words.offsets, starts)
                selection = scorer.score(tokens[positions], [vectors[matched[positions]]])
            else:
                selection = scorer.select(tokens, positions, words, matched)
            ranks, offsets, sense_probabilities = selection
            candidates[positions] += ranks
            confidences[positions] = sense_probabilities[offsets[:-1] + ranks]
        senses, probabilities = np.full(len(starts), -1), np.full(len(starts), np.nan, np.float32)
        has_senses = sizes > 0
        tagged = (entries >= 0).nonzero()[0][has_senses]
        senses[tagged], probabilities[tagged] = (
            matcher.senses[candidates[has_senses]],
            confidences[has_senses],
        )
        senses[probabilities < np.float64(min_probability)] = -1

        ends = words.ends[np.concatenate([starts, [len(is_start)]])[1:] - 1]
        opens_sentence = words.spans.bounds[starts] & STARTS_SENTENCE > 0
        cuts = starts.searchsorted(words.offsets)
        tags = TagArrays(batch, cuts, words.starts[starts], ends, senses, probabilities, opens_sentence)
        return Analysis(tags, entries, sense_probabilities, unspaced, basis)

    def probabilities(self, words: Words, target: range, entry: int) -> list[float]:
        """The distribution over `entry`'s senses. The `target` words count as `entry`, even in a phrase."""
        assert self._scorer
        entries = self.entries(words)
        entries[target.start] = entry
        tokens, known = known_tokens(entries, words)
        at, past = known.searchsorted((target.start, target.stop))
        before, firsts = self._matcher.match(tokens[:at])
        after, later_firsts = self._matcher.match(tokens[past:])
        tokens = np.concatenate([before, tokens[at : at + 1], after])
        first_words = known[np.concatenate([firsts, [at], past + later_firsts])]
        selection = self._scorer.select(tokens, np.array([len(before)]), words, first_words)
        return list(selection.probabilities.tolist())

    def embed(self, encoder: Encoder, texts: Sequence[str], starts: Sequence[int]) -> Floats:
        """The vector of the use at each text's `start`, or zeros if the model does not know its word."""
        words = self.read(texts)
        passages = owners(words.offsets)
        is_wanted = words.starts == np.array(starts)[passages]
        entries, first_words = self.match(words)
        if len(in_phrases := np.setdiff1d(np.flatnonzero(is_wanted), first_words)):
            words.spans.bounds[in_phrases] |= AFTER_BREAK
            entries, first_words = self.match(words)
        passages, positions = passages[first_words], np.flatnonzero(is_wanted[first_words])
        vectors = np.zeros((len(texts), encoder.width), np.float32)
        uses = Uses(self._matcher.as_words(entries), positions, words, first_words)
        if batches := list(map(np.copy, encoder.encode(uses))):
            vectors[passages[positions]] = np.concatenate(batches)
        return vectors


def _crop(analysis: Analysis, start: int, length: int) -> Analysis:
    """Keeps one text's tags that overlap start : start + length, with offsets relative to `start`."""
    tags, basis = analysis.tags, analysis.basis
    inside = slice(tags.ends.searchsorted(start, "right"), tags.starts.searchsorted(start + length))
    starts, ends = ((bounds[inside] - start).clip(0, length) for bounds in (tags.starts, tags.ends))
    columns = tags.senses[inside], tags.probabilities[inside], tags.opens_sentence[inside]
    grammar = tags.grammar and Grammar(*(column[inside] for column in tags.grammar))
    return analysis._replace(
        tags=TagArrays(tags.documents, np.array([0, len(starts)]), starts, ends, *columns, grammar),
        basis=basis and basis._replace(first_words=basis.first_words[inside]),
    )


def known_tokens(entries: Indices, words: Words) -> tuple[Tokens, Indices]:
    """Drops unknown words. Returns the rest as entry ids with boundary flags, and their word indices."""
    tokens = words.spans.bounds | np.arange(len(entries), dtype=np.uint32)
    tokens[1:][entries[:-1] < 0] |= AFTER_UNKNOWN_WORD
    return tokens[: keep_known(tokens, entries, 0)[0]], (entries >= 0).nonzero()[0]
