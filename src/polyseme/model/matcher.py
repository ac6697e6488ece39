"""Maps words and multiword expressions to their candidate senses, for both training and tagging."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Indices, Tokens, read_only
from polyseme.support.ragged import sizes_of
from polyseme.text.closed_classes import CLITICS, without_clitics
from polyseme.text.marks import BOUNDS, WORD
from polyseme.text.tokenizer import Tokenizer, plain_letters
from polyseme.text.vocabulary import Vocabulary
lazy from polyseme.kernels.cpu.phrases import join_phrases, list_phrases
lazy from polyseme.text.words import split_phrases


@dataclass(frozen=True, eq=False)
class Matcher:
    """Entries are numbered: the vocabulary's words, then `other_words`, then phrases and their prefixes.

    Entry e has the candidates senses[offsets[e] : offsets[e + 1]]. As context for another word it counts as
    the word heads[e], or as padding if none of its words is in the vocabulary. `phrase_offsets` and
    `phrase_links` are a trie (see `join_phrases`). Only the phrases with `is_joined` set are matched in text.
    """

    vocabulary: Vocabulary
    other_words: list[str]
    offsets: Indices
    senses: Indices
    heads: Indices
    phrase_offsets: Indices
    phrase_links: Indices
    is_joined: NDArray[np.uint8]

    @classmethod
    def plain(cls, vocabulary: Vocabulary, offsets: Indices) -> Matcher:
        """For a model with no inventory: each word has its own senses, and there are no phrases."""
        words, senses = np.arange(len(vocabulary)), np.arange(offsets[-1])
        empty_trie = np.zeros_like(offsets), words[:0]
        return cls(vocabulary, [], offsets, senses, words, *empty_trie, np.ones(len(words), np.uint8))

    def candidates(self, entry: int) -> Indices:
        return self.senses[self.offsets[entry] : self.offsets[entry + 1]]

    def find(self, spelling: str, tokenizer: Tokenizer) -> int:
        return int(self.find_many([spelling], tokenizer)[0])

    def find_many(self, spellings: Sequence[str], tokenizer: Tokenizer) -> Indices:
        """The entry of each word as written, or of a phrase written as one token; -1 if there is none."""
        spellings = list(map(tokenizer.normalise, spellings))
        entries = np.fromiter(map(self.find_word, spellings), np.int64, len(spellings))
        unknown = np.flatnonzero(entries < 0).tolist()
        joined = [at for at in unknown if not spellings[at].isalnum() and spellings[at] not in CLITICS]
        if joined and self._has_dictionary:
            entries[joined] = self.find_phrases([spellings[at] for at in joined], tokenizer)
        for at in joined if not tokenizer.pretokenized else ():
            if entries[at] < 0 and "'" in spellings[at]:
                entries[at] = self.find_word(without_clitics(spellings[at]))
        return entries

    def spellings(self, entry: int) -> list[str]:
        """The word of an entry, or the words of its phrase."""
        if (link := entry - self._first_phrase) >= 0:
            return self.spellings(int(self._prefixes(link))) + self.spellings(
                int(self.phrase_links[link] & WORD)
            )
        other = entry - len(self.vocabulary)
        return [self.vocabulary.words[entry] if other < 0 else self.other_words[other]]

    def entries_with(self, senses: Indices) -> Indices:
        """The entries that have any of the senses among their candidates."""
        return np.unique(self.offsets.searchsorted(np.flatnonzero(np.isin(self.senses, senses)), "right") - 1)

    def entries_leading_to(self, senses: Indices) -> Indices:
        """Those entries, with every prefix of the phrases among them. Any use of the senses starts at one."""
        found = [self.entries_with(senses)]
        while len(links := found[-1][found[-1] >= self._first_phrase] - self._first_phrase):
            found.append(np.setdiff1d(self._prefixes(links), np.concatenate(found)))
        return np.concatenate(found)

    def _prefixes(self, links: Indices | int) -> Indices:
        return np.asarray(self.phrase_offsets.searchsorted(links, "right") - 1)

    @property
    def _first_phrase(self) -> int:
        return len(self.vocabulary) + len(self.other_words)

    def written_forms(self, entries: Indices) -> list[str]:
        """Their words and phrases. A phrase may also be written as one token."""
        return list({joiner.join(self.spellings(entry)) for entry in entries.tolist() for joiner in " _"})

    @functools.cached_property
    def phrase_words_with_clitics(self) -> frozenset[str]:
        """Phrase words such as "parkinson's". There are none if "'s" is itself a word of the model."""
        if not len(self.phrase_links) or self.find_word("'s") >= 0:
            return frozenset()
        words = self.vocabulary.words + self.other_words
        in_phrases = np.diff(self.phrase_offsets) > 0
        in_phrases[self.phrase_links & WORD] = True
        return frozenset(word for word in itertools.compress(words, in_phrases.tolist()) if "'" in word)

    def find_phrases(self, phrases: Sequence[str], tokenizer: Tokenizer) -> Indices:
        """The entry that spans each whole phrase, or -1."""
        words = split_phrases(phrases, tokenizer.pretokenized)
        found = np.array([self.find_word(tokenizer.normalise(text)) for text in words.texts()], np.int64)
        tokens = words.spans.bounds | np.maximum(found, 0).astype(np.uint32)
        entries, firsts = self._match(tokens, self._has_senses)
        units = np.searchsorted(firsts, words.offsets)
        unknown = np.searchsorted(np.flatnonzero(found < 0), words.offsets)
        is_whole = (np.diff(units) == 1) & (np.diff(unknown) == 0)
        result = np.full(len(phrases), -1)
        result[is_whole] = entries[units[:-1][is_whole]] & WORD
        return result

    def match(self, tokens: Tokens) -> tuple[Tokens, Indices]:
        """Greedy longest match. Returns the text's entries, and the token at which each starts."""
        return self._match(tokens, self.is_joined)

    def all_phrases(self, words: Indices, bounds: Tokens) -> Indices:
        """Three rows: each match's first word, the word after it, and its entry. Unknown `words` are -1."""
        found = np.empty((len(words) // 4, 3), np.int64)
        while (count := list_phrases(words, bounds, *self._trie, read_only(self.is_joined), found)) > len(
            found
        ):
            found = np.empty((count, 3), np.int64)
        return found[:count].T

    def _match(self, tokens: Tokens, is_wanted: NDArray[np.uint8]) -> tuple[Tokens, Indices]:
        if not len(self.phrase_links):
            return tokens, np.arange(len(tokens))
        entries, firsts = np.empty(len(tokens), np.uint32), np.empty(len(tokens), np.int64)
        count = join_phrases(read_only(tokens), *self._trie, read_only(is_wanted), entries, firsts)
        return entries[:count], firsts[:count]

    def as_words(self, entries: Tokens) -> Tokens:
        """Replaces each entry by its head word, and keeps its boundary flags."""
        if not self._has_dictionary:
            return entries
        return np.asarray(self.heads[entries & WORD].astype(np.uint32) | (entries & BOUNDS))

    def sizes(self, entries: Tokens | Indices) -> Indices:
        """The number of candidate senses of each entry."""
        return sizes_of(self.offsets, entries & WORD)

    def find_word(self, spelling: str) -> int:
        word = self.vocabulary.index.get(spelling)
        return self._other_index.get(spelling, -1) if word is None else word

    @functools.cached_property
    def _trie(self) -> tuple[Indices, Indices]:
        return read_only(self.phrase_offsets), read_only(self.phrase_links)

    @functools.cached_property
    def _has_senses(self) -> NDArray[np.uint8]:
        return (np.diff(self.offsets) > 0).view(np.uint8)

    @property
    def _has_dictionary(self) -> bool:
        return len(self.heads) > len(self.vocabulary)

    @functools.cached_property
    def _other_index(self) -> dict[str, int]:
        first = len(self.vocabulary)
        # A stored vocabulary may have a word only with a ligature or a long s.
        words = self.vocabulary.words
        plain = {plain_letters(word): at for at, word in enumerate(words) if not word.isascii()}
        return dict(zip(self.other_words, range(first, first + len(self.other_words)), strict=True)) | plain
