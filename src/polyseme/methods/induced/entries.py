"""What `induced` finds senses of: words or, for an encoder that reads text, lemmas and frequent phrases."""

import dataclasses
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from polyseme.kernels.tables import Indices
from polyseme.lexicon.english import is_closed_class, is_english, is_numeral
from polyseme.methods.induced import settings
from polyseme.methods.induced.resolution import resolution
from polyseme.methods.linking.entries import enter_spellings
from polyseme.model.matcher import Matcher
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.ragged import runs, sizes_of
from polyseme.text.marks import BOUNDS, WORD
from polyseme.text.vocabulary import Vocabulary
from polyseme.training.loop import Trainer


class Entries(NamedTuple):
    """Each of the matcher's entries has the senses of the word heads[e], or none if that is -1.

    The matcher's vocabulary is the corpus's, and then a word such as "new_york" for each row of `phrases`.
    `counts` has each word's uses with those of its inflections, less those inside phrases.
    """

    matcher: Matcher
    heads: Indices
    counts: Indices
    phrases: Indices

    @classmethod
    def of_words(cls, vocabulary: Vocabulary) -> Entries:
        words = np.arange(len(vocabulary) + 1)
        return cls(
            Matcher.plain(vocabulary, words), words[:-1], vocabulary.counts, np.empty((0, 2), np.int64)
        )

    def with_senses(self, offsets: Indices) -> Matcher:
        """The matcher, when word w owns the senses from offsets[w] to offsets[w + 1]."""
        sizes = np.where(self.heads < 0, 0, sizes_of(offsets, self.heads))
        return dataclasses.replace(
            self.matcher,
            offsets=np.cumulative_sum(sizes, include_initial=True),
            senses=runs(offsets[self.heads], sizes),
        )

    def splittable(self, min_count: int) -> Indices:
        """The words that are frequent enough, other than numerals, function words and phrases."""
        vocabulary = self.matcher.vocabulary
        is_whole = is_closed_class if is_english(vocabulary.words, vocabulary.counts.tolist()) else is_numeral
        frequent = np.flatnonzero(self.counts[: len(vocabulary) - len(self.phrases)] >= min_count).tolist()
        return np.array([word for word in frequent if not is_whole(vocabulary.words[word])], np.int64)


def lemmas_and_phrases(trainer: Trainer, english: SenseModel | None) -> Entries:
    """Only English has lemmas, which come from the model `en`."""
    corpus = trainer.corpus
    words, phrases = corpus.vocabulary.words, _phrases(trainer)
    names = [f"{words[first]}_{words[second]}" for first, second in phrases.tolist()]
    extended = Vocabulary(words + names, np.append(corpus.vocabulary.counts, np.ones(len(names), np.int64)))
    # The first spelling stands in for the phrases where there are none.
    matcher, entries = enter_spellings([words[0], *names], extended, corpus.tokenizer)
    matcher.heads[len(words) : len(extended)] = phrases.max(1)  # The text may write one with an underscore.
    heads = np.full(len(matcher.heads), -1)
    heads[: len(extended)] = np.arange(len(extended))
    if english:
        heads[: len(words)] = _lemmas(corpus.vocabulary, english)
    is_phrase = entries[1:] >= len(extended) + len(matcher.other_words)
    heads[entries[1:][is_phrase]] = len(words) + np.flatnonzero(is_phrase)
    matcher = dataclasses.replace(matcher, is_joined=(heads >= 0).view(np.uint8))
    counts = np.zeros(len(extended), np.int64)
    for chunk in trainer.chunks:
        np.add.at(counts, heads[matcher.match(chunk)[0] & WORD], 1)
    extended.counts[len(words) :] = counts[len(words) :].clip(1)
    return Entries(matcher, heads, counts, phrases)


def _lemmas(vocabulary: Vocabulary, english: SenseModel) -> Indices:
    """Each word's likeliest lemma by WordNet's priors, or the word itself if it is a lemma of any weight."""
    selector, table, words = english.parts.selector, english.sense_table, vocabulary.words
    assert isinstance(selector, SpaceSelector)
    entries = np.array([-1 if is_closed_class(word) else table.matcher.find_word(word) for word in words])
    sizes = np.where(entries < 0, 0, sizes_of(table.matcher.offsets, entries))
    forms, parts = np.repeat(np.arange(len(words)), sizes), runs(table.matcher.offsets[entries], sizes)
    lemmas = vocabulary.find(
        name if name.islower() else "" for name in map(table.word_of, table.matcher.senses[parts].tolist())
    )
    # A lemma that the corpus lacks, or a name, leaves the form as it is.
    lemmas, weights = np.where(lemmas < 0, forms, lemmas), np.exp(selector.biases[parts])
    shares = sparse.csr_array(
        (weights / np.bincount(forms, weights)[forms], (forms, lemmas)), (len(words),) * 2
    )
    own = np.arange(len(words))
    limits = np.where(
        [word.endswith("s") for word in words],
        settings.MAX_OWN_SHARE_OF_A_PLURAL,
        settings.MAX_OWN_LEMMA_SHARE,
    )
    is_inflected = (sizes > 0) & (shares.diagonal() < limits)
    heads = np.where(is_inflected, (shares - sparse.diags_array(shares.diagonal())).argmax(1), own)
    # "Found" stays a lemma if "founded" needs it, though it is mostly a form of "find".
    heads[heads[is_inflected]] = heads[is_inflected]
    return heads


def _phrases(trainer: Trainer) -> Indices:
    """The (phrases, 2) pairs of words with a high normalised pointwise mutual information (Bouma 2009)."""
    corpus = trainer.corpus
    vocabulary, step = corpus.vocabulary, len(corpus.tokens) // settings.TOKENS_SEARCHED_FOR_PHRASES + 1
    min_count = resolution(corpus).split_count
    may_join = vocabulary.counts >= min_count
    frequent = np.flatnonzero(may_join).tolist()
    may_join[frequent] = [
        vocabulary.words[at].isalpha() and not is_closed_class(vocabulary.words[at]) for at in frequent
    ]
    found, chunks = [], trainer.chunks[::step]
    for chunk in chunks:
        words = (chunk & WORD).astype(np.int64)
        is_pair = may_join[words[:-1]] & may_join[words[1:]] & (chunk[1:] & BOUNDS == 0)
        found.append((words[:-1] << 32 | words[1:])[is_pair])
    pairs, counts = np.unique(np.concatenate(found), return_counts=True)
    joint = counts / sum(map(len, chunks))
    pairs = np.stack([pairs >> 32, pairs & WORD], 1)
    information = np.log(joint / vocabulary.frequencies[pairs].prod(1)) / -np.log(joint)
    pairs = pairs[(joint * len(corpus.tokens) >= min_count) & (information >= settings.MIN_PHRASE_NPMI)]
    is_new = vocabulary.find("_".join(map(vocabulary.words.__getitem__, pair)) for pair in pairs.tolist()) < 0
    return np.asarray(pairs[is_new])
