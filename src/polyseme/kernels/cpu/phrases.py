"""Finds the longest known phrases in a run of tokens."""

from typing import NamedTuple

import numpy as np

from polyseme.jit import inlined, kernel
from polyseme.kernels.tables import Indices, Tokens
from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN, BOUNDS, STARTS_DOCUMENT, WORD


class Trie(NamedTuple):
    """Entry e goes on with links[offsets[e] : offsets[e + 1]], which rise. The last entries are the links.

    A link is the next word, with the mark of the break or hyphen that must come before it.
    """

    offsets: Indices
    links: Indices


@kernel
def join_phrases(tokens: Tokens, trie: Trie, candidates: Indices, entries: Tokens, firsts: Indices) -> int:
    """Fills in an entry, and the place of its first token, for each word or phrase. Returns how many.

    A phrase counts only if `candidates`, the offsets of each entry's senses, gives it some.
    """
    count = start = 0
    while start < len(tokens):
        longest = entry = np.int64(tokens[start] & WORD)
        end = at = start + 1
        while at < len(tokens):
            entry = _follow(trie, entry, tokens[at])
            if entry < 0:
                break
            at += 1
            if candidates[entry + 1] > candidates[entry]:
                longest, end = entry, at
        entries[count], firsts[count] = longest | (tokens[start] & BOUNDS), start
        count += 1
        start = end
    return count


@inlined
def _follow(trie: Trie, entry: np.int64, token: np.uint32) -> np.int64:
    """The text may have a hyphen where a phrase has a space, but not the reverse: "has been" is no noun."""
    if token & STARTS_DOCUMENT:
        return np.int64(-1)
    word = np.int64(token & WORD)
    if token & AFTER_BREAK:
        return _find(trie, entry, word | AFTER_BREAK)
    found = _find(trie, entry, word | AFTER_HYPHEN) if token & AFTER_HYPHEN else np.int64(-1)
    return found if found >= 0 else _find(trie, entry, word)


@inlined
def _find(trie: Trie, entry: np.int64, link: np.int64) -> np.int64:
    low, high = trie.offsets[entry], trie.offsets[entry + 1]
    while low < high:
        middle = (low + high) >> 1
        if trie.links[middle] == link:
            return np.int64(len(trie.offsets) - 1 - len(trie.links) + middle)
        if trie.links[middle] < link:
            low = middle + 1
        else:
            high = middle
    return np.int64(-1)
