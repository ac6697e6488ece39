"""Ranks words by the evidence of several senses in the corpus shown, to choose those that get a page."""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.explore.concordance.uses import CONFIDENT
from polyseme.explore.reading import Batch, Reading
from polyseme.lexicon.english import is_closed_class
from polyseme.model.search.ambiguity import ambiguity
from polyseme.model.sense_model import SenseModel
from polyseme.text.characters import LETTER, character_classes, code_points

_TOKENS_SURVEYED = 4_000_000  # About this much of a longer corpus is tagged, evenly spread.
# Where more of the words in mid-sentence lack a small first letter, as in German, that marks no name.
_MAX_CAPITALISED = 0.25
_USES_FOR_A_SENSE = 3  # Fewer confident uses may all be wrong tags.


class _Counts(NamedTuple):
    """For each sense: its uses, the confident ones, those in mid-sentence, and those capitalised there."""

    uses: NDArray[np.float64]
    confident: NDArray[np.float64]
    inside: NDArray[np.float64]
    capitalised: NDArray[np.float64]


def rank_by_evidence(model: SenseModel, reading: Reading) -> dict[str, float]:
    """Every word of the corpus that has several senses in the model, with its score, the best first.

    The score is `most_ambiguous`'s on the confident uses, times the share of uses that are confident, and
    the share that are not written as names.
    """
    headwords, counts = model.headwords, _survey(model, reading)
    attested = np.where(counts.confident >= _USES_FOR_A_SENSE, counts.confident, 0).astype(np.int64)
    uses, confident, inside, capitalised = (np.bincount(headwords.of_sense, column) for column in counts)
    scores = np.zeros(len(uses))
    if attested.any():
        table = dataclasses.replace(model.sense_table, counts=attested)
        scores[: len(model)] = ambiguity(table, headwords) * (confident / uses.clip(1))[: len(model)]
    if capitalised.sum() < _MAX_CAPITALISED * inside.sum():
        scores *= (1 - capitalised / inside.clip(1)) ** 2
    words = np.flatnonzero((uses > 0) & (np.bincount(headwords.of_sense) > 1))
    scores[words] *= [not is_closed_class(headwords.names[word]) for word in words]
    ranked = words[np.lexsort((-uses[words], -scores[words]))]
    return {headwords.names[word]: float(scores[word]) for word in ranked}


def _survey(model: SenseModel, reading: Reading) -> _Counts:
    counts = _Counts(*np.zeros((len(_Counts._fields), len(model.sense_table))))
    step = max(round(int(reading.index.counts(model).sum()) / _TOKENS_SURVEYED), 1)
    blocks = itertools.islice(reading.index.blocks(), None, None, step)
    for batch in reading.tagged(model, "choosing words", blocks):
        tags = batch.tags
        is_use = (tags.senses >= 0) & ~batch.is_repeat
        is_inside = is_use & ~tags.opens_sentence
        kinds = is_use, is_use & (tags.probabilities >= CONFIDENT), is_inside, is_inside & _capitalised(batch)
        for column, is_counted in zip(counts, kinds, strict=True):
            np.add.at(column, tags.senses[is_counted], 1)
    return counts


def _capitalised(batch: Batch) -> NDArray[np.bool_]:
    texts = [passage.text for passage in batch.passages]
    offsets = np.cumsum([0, *map(len, texts)])
    letters = code_points("".join(texts))[offsets[batch.owners] + batch.tags.starts]
    return np.asarray(character_classes("running")[letters] == LETTER)
