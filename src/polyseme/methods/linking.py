"""Ties a corpus's words to an inventory: which senses each form can have, and how likely each is."""

import dataclasses
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import sparse

from polyseme.kernels.tables import Floats, Indices
from polyseme.lexicon.inventory import Inventory
from polyseme.lexicon.morphology import FUNCTION_WORDS, Morphology
from polyseme.model.labels import Labels
from polyseme.model.matcher import Matcher
from polyseme.text.corpus import Corpus
from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN, WORD
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary
from polyseme.text.words import split_phrases

# Where case is kept, "Bank" may start a sentence and "paris" may be carelessly typed.
_OTHER_CASE_SHARE = 0.1
# How much likelier a function word is to be grammar than to have one of the inventory's senses.
_GRAMMAR_ODDS = 200


class Link(NamedTuple):
    """A word that the inventory does not cover has a sense of its own. Those come before the inventory's.

    `priors` has each candidate's probability given its entry. `lemma_words` has, for each of the inventory's
    senses, its lemma's place in the vocabulary or -1.
    """

    own_offsets: Indices
    matcher: Matcher
    priors: Floats
    lemma_words: Indices

    @property
    def own_words(self) -> Indices:
        return np.flatnonzero(np.diff(self.own_offsets))


def link_inventory(inventory: Inventory, corpus: Corpus) -> Link:
    vocabulary, tokenizer = corpus.vocabulary, corpus.tokenizer
    lemmas, senses_by_lemma = _lemmas(inventory)
    spellings, lemma_numbers, shares = _inflect(lemmas, inventory, tokenizer.keep_case)
    matcher, entries = _enter(spellings, vocabulary, tokenizer)
    has_words = entries >= 0
    lemmas_by_entry = sparse.csr_array(
        (shares[has_words], (entries[has_words], lemma_numbers[has_words])), (len(matcher.heads), len(lemmas))
    )
    tied = lemmas_by_entry @ senses_by_lemma
    tied = tied[_with_joined_phrases(with_candidates(matcher, tied), tokenizer)]

    odds = (np.diff(tied.indptr[: len(vocabulary) + 1]) == 0).astype(float)
    if inventory.is_english:
        grammar = [number for number, word in enumerate(vocabulary.words) if word.lower() in FUNCTION_WORDS]
        odds[grammar] += _GRAMMAR_ODDS * tied[grammar].sum(axis=1)
    words = np.flatnonzero(odds)
    own = sparse.csr_array((odds[words], (words, np.arange(len(words)))), (tied.shape[0], len(words)))
    both = sparse.hstack([own, tied], format="csr")
    both.sort_indices()
    priors = both.data / np.repeat(both.sum(axis=1), np.diff(both.indptr))
    return Link(
        np.cumulative_sum(odds > 0, include_initial=True),
        with_candidates(matcher, both),
        priors.astype(np.float32),
        vocabulary.find(tokenizer.normalise(sense.lemma) for sense in inventory.senses),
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
        glosses=[synset.definition for synset in synsets],
    )


def _lemmas(inventory: Inventory) -> tuple[list[tuple[str, str]], sparse.csr_array]:
    """Each lemma with a part of speech, and the weights of its senses: tag count, plus one over rank."""
    numbers: dict[tuple[str, str], int] = {}
    ranks: Counter[str] = Counter()
    rows, weights = [], []
    for sense in inventory.senses:
        pos = inventory.synsets[sense.synset].pos
        ranks[name := f"{sense.lemma.lower()} {pos}"] += 1
        rows.append(numbers.setdefault((sense.lemma, pos), len(numbers)))
        weights.append(sense.count + 1 / ranks[name])
    return list(numbers), sparse.csr_array((weights, (rows, np.arange(len(rows)))))


def _inflect(
    lemmas: list[tuple[str, str]], inventory: Inventory, keep_case: bool
) -> tuple[list[str], Indices, Floats]:
    """Every form, with its lemma's number and its share of that lemma's uses."""
    morphology = Morphology(inventory)
    spellings: list[str] = []
    numbers: list[int] = []
    shares: list[float] = []
    for number, (lemma, pos) in enumerate(lemmas):
        forms = morphology.forms(lemma, pos)
        if keep_case:
            forms = {
                other: share * _OTHER_CASE_SHARE
                for form, share in forms.items()
                for other in (form.lower(), form[:1].upper() + form[1:])
            } | forms
        spellings += forms
        numbers += [number] * len(forms)
        shares += forms.values()
    return spellings, np.array(numbers), np.array(shares, np.float32)


def _enter(spellings: list[str], vocabulary: Vocabulary, tokenizer: Tokenizer) -> tuple[Matcher, Indices]:
    """A matcher with no candidates yet, and each spelling's entry in it, or -1 if it has no words."""
    words = split_phrases(spellings, tokenizer.pretokenized)
    index = dict(vocabulary.index)
    numbers = np.array(
        [index.setdefault(tokenizer.normalise(text), len(index)) for text in words.texts], np.int64
    )
    links = numbers | (words.bounds & (AFTER_BREAK | AFTER_HYPHEN))
    firsts, lengths = words.cuts[:-1], np.diff(words.cuts)
    entries = np.full(len(spellings), -1)
    entries[lengths > 0] = numbers[firsts[lengths > 0]]
    # A phrase's head is its rarest word in the vocabulary, or -1 while there is none.
    heads = np.append(np.arange(len(vocabulary)), np.full(len(index) - len(vocabulary), -1))
    steps = np.empty(0, np.int64)  # An entry in the high half, and a link from it in the low.
    for depth in range(1, lengths.max()):
        longer = lengths > depth
        new_steps, places = np.unique(
            entries[longer] << 32 | links[firsts[longer] + depth], return_inverse=True
        )
        entries[longer] = len(heads) + places
        heads = np.append(heads, np.maximum(heads[new_steps >> 32], heads[new_steps & WORD]))
        steps = np.append(steps, new_steps)
    heads[heads < 0] = len(vocabulary)
    phrase_offsets = np.searchsorted(steps >> 32, np.arange(len(heads) + 1))
    other_words, nothing = list(index)[len(vocabulary) :], np.zeros_like(phrase_offsets)
    return Matcher(
        vocabulary, other_words, nothing, nothing[:0], heads, phrase_offsets, steps & 0xFFFFFFFF
    ), entries


def with_candidates(matcher: Matcher, senses_by_entry: sparse.csr_array) -> Matcher:
    offsets, senses = senses_by_entry.indptr.astype(np.int64), senses_by_entry.indices.astype(np.int64)
    return dataclasses.replace(matcher, offsets=offsets, senses=senses)


def _with_joined_phrases(matcher: Matcher, tokenizer: Tokenizer) -> Indices:
    """The entry whose senses each entry takes: its own, except that "hot_dog" takes those of "hot dog"."""
    words, sources = matcher.vocabulary.words, np.arange(len(matcher.heads))
    uncovered = np.flatnonzero(np.diff(matcher.offsets[: len(words) + 1]) == 0).tolist()
    joined = np.array([number for number in uncovered if not words[number].isalnum()], np.int64)
    entries = matcher.find_phrases([words[number] for number in joined.tolist()], tokenizer)
    sources[joined[entries >= 0]] = entries[entries >= 0]
    return sources
