"""Builds a matcher from the spellings of an inventory's forms."""

import dataclasses
import re

import numpy as np
lazy from scipy import sparse

from polyseme.kernels.tables import Indices
from polyseme.model.matcher import Matcher
from polyseme.support.ragged import offsets_of
from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN, WORD
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary
from polyseme.text.words import split_phrases

# Without its signs, "C++" or "#metoo" would be another word.
_HAS_EDGE_SYMBOL = re.compile(r"^[#@$+&*%]|[#@$+&*%]$")


def enter_spellings(
    spellings: list[str], vocabulary: Vocabulary, tokenizer: Tokenizer
) -> tuple[Matcher, Indices]:
    """A matcher with no candidates yet, and each spelling's entry in it, or -1 if it has no words."""
    words = split_phrases(spellings, tokenizer.pretokenized)
    index = dict(vocabulary.index)
    texts = map(tokenizer.normalise, words.texts())
    numbers = np.array([index.setdefault(text, len(index)) for text in texts], np.int64)
    whole = {
        at: index.setdefault(tokenizer.normalise(spelling), len(index))
        for at, spelling in enumerate(spellings)
        if _HAS_EDGE_SYMBOL.search(spelling.removesuffix("'s"))
    }
    links = numbers | (words.spans.bounds & (AFTER_BREAK | AFTER_HYPHEN))
    firsts, lengths = words.offsets[:-1], np.diff(words.offsets)
    entries = np.full(len(spellings), -1)
    entries[lengths > 0] = numbers[firsts[lengths > 0]]
    entries[list(whole)], lengths[list(whole)] = list(whole.values()), 1
    # A phrase's head is its rarest word in the vocabulary, or -1 while there is none.
    heads = np.append(np.arange(len(vocabulary)), np.full(len(index) - len(vocabulary), -1))
    steps = np.empty(0, np.int64)  # The phrase trie's edges: an entry in the high 32 bits, a link in the low.
    for depth in range(1, lengths.max()):
        longer = lengths > depth
        edges = entries[longer] << 32 | links[firsts[longer] + depth]
        new_steps, positions = np.unique(edges, return_inverse=True)
        entries[longer] = len(heads) + positions
        heads = np.append(heads, np.maximum(heads[new_steps >> 32], heads[new_steps & WORD]))
        steps = np.append(steps, new_steps)
    heads[heads < 0] = len(vocabulary)
    phrase_offsets = offsets_of(steps >> 32, len(heads))
    other_words, nothing = list(index)[len(vocabulary) :], np.zeros_like(phrase_offsets)
    trie = phrase_offsets, steps & 0xFFFFFFFF, np.zeros(len(heads), np.uint8)
    return Matcher(vocabulary, other_words, nothing, nothing[:0], heads, *trie), entries


def with_candidates(matcher: Matcher, senses_by_entry: sparse.csr_array) -> Matcher:
    offsets, senses = senses_by_entry.indptr.astype(np.int64), senses_by_entry.indices.astype(np.int64)
    is_joined = (np.diff(offsets) > 0).view(np.uint8)
    return dataclasses.replace(matcher, offsets=offsets, senses=senses, is_joined=is_joined)


def with_joined_phrases(matcher: Matcher, tokenizer: Tokenizer) -> Indices:
    """The entry whose senses each entry takes: its own, except that "hot_dog" takes those of "hot dog"."""
    words, sources = matcher.vocabulary.words, np.arange(len(matcher.heads))
    uncovered = np.flatnonzero(np.diff(matcher.offsets[: len(words) + 1]) == 0).tolist()
    joined = np.array([number for number in uncovered if not words[number].isalnum()], np.int64)
    entries = matcher.find_phrases([words[number] for number in joined.tolist()], tokenizer)
    sources[joined[entries >= 0]] = entries[entries >= 0]
    return sources
