"""Ties a corpus's words to an inventory: which senses each form can have, and how likely each is."""

import dataclasses
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

from polyseme.kernels.tables import Floats, Indices
from polyseme.lexicon.inventory import Inventory
from polyseme.lexicon.morphology import FUNCTION_WORDS
from polyseme.methods.linking import settings
from polyseme.methods.linking.entries import enter_spellings, with_candidates, with_joined_phrases
from polyseme.methods.linking.forms import inflected_senses
from polyseme.methods.linking.glosses import Glosses, definitions
from polyseme.methods.linking.tag_counts import TagCounts, tag_counts
from polyseme.model.labels import Labels
from polyseme.model.matcher import Matcher
from polyseme.support.ragged import owners
from polyseme.text.corpus.encoding import EncodedCorpus
from polyseme.text.marks import WORD

type _Mask = NDArray[np.bool_]


class Link(NamedTuple):
    """A word that the inventory does not cover has a sense of its own. Those come before the inventory's.

    `priors` has each candidate's probability given its entry. `lemma_words` has, for each of the inventory's
    senses, its lemma's index in the vocabulary or -1.
    """

    own_offsets: Indices
    matcher: Matcher
    priors: Floats
    lemma_words: Indices
    glosses: Glosses

    @property
    def own_words(self) -> Indices:
        return np.flatnonzero(np.diff(self.own_offsets))


def link_inventory(inventory: Inventory, corpus: EncodedCorpus, min_share: float = 0) -> Link:
    """`min_share` of a lemma's prior weight is added to each of its senses'."""
    vocabulary, tokenizer = corpus.vocabulary, corpus.tokenizer
    tags = tag_counts(inventory)
    inflected = inflected_senses(inventory, tags, tokenizer.keep_case, min_share)
    matcher, entries = enter_spellings(inflected.spellings, vocabulary, tokenizer)
    tied = inflected.by_entry(entries, len(matcher.heads))
    tied = tied[with_joined_phrases(with_candidates(matcher, tied), tokenizer)]

    odds = (np.diff(tied.indptr[: len(vocabulary) + 1]) == 0).astype(float)
    if inventory.is_english:
        grammar = [number for number, word in enumerate(vocabulary.words) if word.lower() in FUNCTION_WORDS]
        odds[grammar] += settings.GRAMMAR_ODDS * tied[grammar].sum(axis=1)
    is_grammar = (odds > 0) & (vocabulary.frequencies > settings.GRAMMAR_FREQUENCY)
    words = np.flatnonzero(odds)
    own = sparse.csr_array((odds[words], (words, np.arange(len(words)))), (tied.shape[0], len(words)))
    both = sparse.hstack([own, tied], format="csr")
    both.sort_indices()
    priors = both.data / np.repeat(both.sum(axis=1), np.diff(both.indptr))
    return Link(
        np.cumulative_sum(odds > 0, include_initial=True),
        _without_literal_phrases(with_candidates(matcher, both), inventory, tags, corpus, is_grammar),
        priors.astype(np.float32),
        vocabulary.find(tokenizer.normalise(sense.lemma) for sense in inventory.senses),
        definitions(inventory, corpus),
    )


def labels_for(inventory: Inventory, untied_synsets: Indices, is_tied: bool) -> Labels:
    """The labels of some untied senses, by their starting synsets, then if `is_tied` the inventory's."""
    senses, synsets = inventory.senses if is_tied else [], inventory.synsets
    return Labels(
        inventory=inventory.name,
        ids=[sense.id for sense in senses],
        lemmas=[sense.lemma for sense in senses],
        synset_of_sense=untied_synsets.tolist() + [sense.synset for sense in senses],
        synsets=[synset.id for synset in synsets],
        parts_of_speech=[synset.pos for synset in synsets],
        glosses=[synset.english_gloss or synset.definition for synset in synsets],
    )


def _without_literal_phrases(
    matcher: Matcher, inventory: Inventory, tags: TagCounts, corpus: EncodedCorpus, is_grammar: _Mask
) -> Matcher:
    """Stops joining phrases such as "the city" and "live in", which are mostly compositional.

    They start or end with a function word, and are far commoner in the corpus than their tag counts allow.
    """
    runs = np.array_split(corpus.tokens, settings.RUNS_SAMPLED)
    tokens = np.concatenate([run[: settings.TOKENS_SAMPLED // settings.RUNS_SAMPLED] for run in runs])
    entries, firsts = matcher.match(tokens)
    lasts = np.append(firsts[1:], len(tokens)) - 1
    is_doubtful = (lasts > firsts) & (is_grammar[tokens[firsts] & WORD] | is_grammar[tokens[lasts] & WORD])
    uses = np.bincount(entries[is_doubtful] & WORD, minlength=len(matcher.heads))
    expected = uses / len(tokens) * settings.TOKENS_PER_TAG * tags.counts.sum()
    allowed = settings.LITERAL_EXCESS * (_sum_by_entry(matcher, tags.counts) + 0.5)
    is_literal = (uses >= settings.MIN_PHRASE_USES) & (expected > allowed)
    if tags.are_estimated:
        # An estimate cannot know which adverbs and adjectives of one sense are common, but the corpus can.
        is_modifier = np.isin([inventory.synsets[sense.synset].pos for sense in inventory.senses], ("a", "r"))
        rarest = np.bincount(tokens & WORD, minlength=len(corpus.vocabulary) + 1)[matcher.heads]
        is_literal &= (uses < settings.SET_PHRASE_SHARE * rarest) | (_sum_by_entry(matcher, is_modifier) == 0)
    return dataclasses.replace(matcher, is_joined=matcher.is_joined * ~is_literal)


def _sum_by_entry(matcher: Matcher, values: NDArray[np.float64 | np.bool_]) -> NDArray[np.float64]:
    """Adds up a value of the inventory's senses over each entry's candidates."""
    with_own_senses = np.append(np.zeros(matcher.senses.max() + 1 - len(values)), values)
    sums = np.bincount(owners(matcher.offsets), with_own_senses[matcher.senses], len(matcher.heads))
    return np.asarray(sums, np.float64)
