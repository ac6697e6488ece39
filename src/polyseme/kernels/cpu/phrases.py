"""Looks up phrases in a run of tokens, over a trie: the longest match, or every match."""

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.support.jit import SHORT_IN_WORDS, inlined, tagging_kernel
from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN, AFTER_UNKNOWN_WORD, BOUNDS, STARTS_PASSAGE, WORD


@tagging_kernel(SHORT_IN_WORDS)
def join_phrases(
    tokens: Tokens,
    offsets: Indices,
    links: Indices,
    is_wanted: NDArray[np.uint8],
    entries: Tokens,
    firsts: Indices,
) -> int:
    """Fills in the entry and first token of each word or wanted phrase. Returns how many.

    Entry e's trie edges are links[offsets[e] : offsets[e + 1]], sorted. They lead to the last entries.
    A link is the next word, with the mark of the break or hyphen that must come before it.
    """
    count = start = 0
    while start < len(tokens):
        longest = entry = np.int64(tokens[start] & WORD)
        end = at = start + 1
        while at < len(tokens):
            entry = _follow(offsets, links, entry, tokens[at])
            if entry < 0:
                break
            at += 1
            if is_wanted[entry]:
                longest, end = entry, at
        entries[count], firsts[count] = longest | (tokens[start] & BOUNDS), start
        count += 1
        start = end
    return count


@tagging_kernel(SHORT_IN_WORDS)
def list_phrases(
    words: Indices,
    bounds: Tokens,
    offsets: Indices,
    links: Indices,
    is_wanted: NDArray[np.uint8],
    found: Indices,
) -> int:
    """Fills `found`'s rows with each phrase's first word, the word after it, and its entry. Returns how many.

    A word is its entry, or -1. Phrases for which there is no room are still counted.
    """
    count = 0
    for start in range(len(words)):
        entry, at = np.int64(words[start]), start + 1
        while entry >= 0 and at < len(words) and words[at] >= 0:
            entry = _follow(offsets, links, entry, np.uint32(words[at]) | bounds[at])
            at += 1
            if entry >= 0 and is_wanted[entry]:
                if count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = start, at, entry
                count += 1
    return count


@tagging_kernel(SHORT_IN_WORDS)
def drop_overlaps(firsts: Indices, pasts: Indices, scores: Floats, is_kept: NDArray[np.bool_]) -> None:
    """Of two sorted phrases that overlap, keeps the one that holds the other, or else the higher scoring."""
    for one in range(len(firsts)):
        other = one + 1
        while is_kept[one] and other < len(firsts) and firsts[other] < pasts[one]:
            is_longer = firsts[other] == firsts[one] and pasts[other] > pasts[one]
            is_likelier = pasts[other] > pasts[one] and scores[other] > scores[one]
            is_kept[one] = not (is_kept[other] and (is_longer or is_likelier))
            other += 1
        for loser in range(one + 1, other if is_kept[one] else 0):
            is_kept[loser] = False


@inlined
def _follow(offsets: Indices, links: Indices, entry: np.int64, token: np.uint32) -> np.int64:
    """The text may have a hyphen where a phrase has a space, but not the reverse: "has been" is no noun."""
    if token & STARTS_PASSAGE or token & AFTER_UNKNOWN_WORD == AFTER_UNKNOWN_WORD:
        return np.int64(-1)
    word = np.int64(token & WORD)
    if token & AFTER_BREAK:
        return _find(offsets, links, entry, word | AFTER_BREAK)
    found = _find(offsets, links, entry, word | AFTER_HYPHEN) if token & AFTER_HYPHEN else np.int64(-1)
    return found if found >= 0 else _find(offsets, links, entry, word)


@inlined
def _find(offsets: Indices, links: Indices, entry: np.int64, link: np.int64) -> np.int64:
    low, high = offsets[entry], offsets[entry + 1]
    while low < high:
        middle = (low + high) >> 1
        if links[middle] == link:
            return np.int64(len(offsets) - 1 - len(links) + middle)
        if links[middle] < link:
            low = middle + 1
        else:
            high = middle
    return np.int64(-1)
