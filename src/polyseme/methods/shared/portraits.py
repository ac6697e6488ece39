"""Describes induced senses for a reader: by collocates, by substitutes, and by WordNet's nearest gloss."""

from collections.abc import Iterator, Sequence

import numpy as np

from polyseme.kernels.tables import Floats, Indices, Tokens, unit
from polyseme.lexicon.english import is_closed_class
from polyseme.model.search.top_k import Space
from polyseme.model.sense_model import SenseModel
from polyseme.support.ragged import distinct
from polyseme.text.marks import STARTS_SENTENCE, WORD
from polyseme.text.vocabulary import Vocabulary

_WORDS_SHOWN, _REACH, _MIN_COOCCURRENCES = 6, 4, 2
# A gloss whose key has a lower cosine with the sense's is more often wrong than right. Set by reading.
_MIN_GLOSS_COSINE = 0.55


def collocates(
    tokens: Tokens, positions: Indices, senses: Indices, sources: Indices, vocabulary: Vocabulary
) -> list[list[str]]:
    """For each sense, the words near its uses in their sentences that its siblings' uses mostly lack.

    They rank by count x pointwise mutual information, the salience of Kilgarriff and Tugwell (2001). A word
    counts once for each of the uses' `sources`, or the names that one document repeats would win.
    """
    steps = np.arange(1, _REACH + 1)
    right, left = positions[:, None] + steps, positions[:, None] - steps
    is_open = [tokens.take(side, mode="wrap") & STARTS_SENTENCE == 0 for side in (right, left + 1)]
    is_near = np.hstack([np.logical_and.accumulate(side, 1) for side in is_open])
    words = (tokens.take(np.hstack([right, left]), mode="wrap") & WORD).astype(np.int64)
    is_near &= words != (tokens[positions] & WORD)[:, None]
    found, columns = np.unique(words[is_near], return_inverse=True)
    sizes = np.bincount(senses)
    cells = senses.repeat(is_near.sum(1)) * len(found) + columns
    cells = distinct(cells << 32 | sources.repeat(is_near.sum(1))) >> 32
    counts = np.bincount(cells, minlength=len(sizes) * len(found)).reshape(len(sizes), -1)
    rates = counts / sizes[:, None]
    expected = 2 * _REACH * vocabulary.counts[found] / vocabulary.total
    salience = np.log1p(counts) * np.log((rates + 1e-9) / expected) * rates / rates.sum(0)
    salience[counts < _MIN_COOCCURRENCES] = 0
    lists = []
    for scores in salience:
        best = (-scores).argsort(stable=True)[: 3 * _WORDS_SHOWN]
        names = (vocabulary.words[word] for word in found[best[scores[best] > 0]].tolist())
        lists.append([name for name in names if _is_shown(name)][:_WORDS_SHOWN])
    return lists


def substitutes(keys: Floats, own: Sequence[str], pool: Floats, names: Sequence[str]) -> Iterator[list[str]]:
    """For each key, the `names` of the nearest rows of `pool`, other than forms of its `own` word."""
    for word, ranking in zip(own, Space(pool).nearest(list(keys), 3 * _WORDS_SHOWN), strict=True):
        yield list(
            dict.fromkeys(
                names[row] for row, _ in ranking if not names[row].startswith(word) and _is_shown(names[row])
            )
        )[:_WORDS_SHOWN]


def nearest_gloss(english: SenseModel, word: str, key: Floats) -> str | None:
    """That of the word's nearest sense in `en`, whose vectors are its keys, if it is near."""
    if not (meaning := english.resolver.find(word, may_be_id=False)):
        return None
    cosines = unit(english.sense_vectors[meaning.rows]) @ key
    nearest = meaning.rows[[cosines.argmax()]]
    return english.sense_table.describe(nearest)[0].gloss if cosines.max() >= _MIN_GLOSS_COSINE else None


def _is_shown(word: str) -> bool:
    return word.isprintable() and not is_closed_class(word)
