"""The senses that a corpus has and a dictionary lacks."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from polyseme.curation.pairing import Pairs, best_of_each, pair_senses
from polyseme.encoders.corpus.encoder import as_corpus_encoder
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.model.sense_model import SenseModel
from polyseme.support.ragged import owners

# Some glosses, such as those of numbers, are like no context. So a sibling must fit clearly better.
_POOR_FIT, _MIN_CONTRAST = 0.15, 0.2


class Gap(NamedTuple):
    """`fit` is the cosine of the sense's contexts with the gloss of `nearest`, the best that its word has."""

    sense: str
    uses: int
    share: float
    fit: float
    nearest: str


def find_gaps(induced: SenseModel, linked: SenseModel) -> list[Gap]:
    """The clearest first. It goes by glosses, since training draws a listed sense towards unlisted uses."""
    table, headwords = induced.sense_table, induced.headwords.of_sense
    (senses, nearest), fits = _best_fits(induced, linked)
    best_of_word = np.zeros(len(induced), np.float32)
    np.maximum.at(best_of_word, headwords[senses], fits)
    contrasts, uses = best_of_word[headwords[senses]] - fits, table.counts[senses]
    shares = uses / np.bincount(headwords, table.counts)[headwords[senses]]
    clearness = contrasts * np.log1p(uses) * (1 if table.stabilities is None else table.stabilities[senses])
    gaps = np.flatnonzero((fits < _POOR_FIT) & (contrasts >= _MIN_CONTRAST) & (uses > 0))
    return [
        Gap(
            induced.sense_ids[senses[at]],
            int(uses[at]),
            float(shares[at]),
            float(fits[at]),
            linked.sense_ids[nearest[at]],
        )
        for at in gaps[np.argsort(-clearness[gaps], stable=True)]
    ]


def _best_fits(induced: SenseModel, linked: SenseModel) -> tuple[Pairs, Floats]:
    """Each sense of an ambiguous word with the listed sense whose gloss is most like its contexts."""
    pairs, selector = pair_senses(induced, linked), induced.parts.selector
    is_asked = induced.headwords.has_siblings()[pairs.ones] & (pairs.others >= linked.sense_table.first_tied)
    if selector is None or not is_asked.any():
        return Pairs(pairs.ones[:0], pairs.others[:0]), np.empty(0, np.float32)
    rows, glosses = np.unique(pairs.others[is_asked], return_inverse=True)
    pairs = Pairs(pairs.ones[is_asked], glosses)
    features = as_corpus_encoder(selector.encoder, "finding a dictionary's gaps").features
    contexts = _gloss_contexts(induced, linked, rows, features)
    keys = selector.keys[:, : contexts.shape[1]]
    if selector.folding:
        keys, trained = np.zeros((len(induced.sense_table), keys.shape[1]), np.float32), keys
        np.add.at(keys, selector.folding.senses(induced.sense_table.matcher), trained[selector.folding.keys])
    fits = np.concatenate([np.vecdot(unit(keys[ones]), contexts[others]) for ones, others in pairs.blocks()])
    best = best_of_each(pairs.ones, fits)
    return Pairs(pairs.ones[best], rows[pairs.others[best]]), fits[best]


def _gloss_contexts(induced: SenseModel, linked: SenseModel, rows: Indices, features: Floats) -> Floats:
    """Each gloss as the other model would see it around a use, without the lemma itself."""
    senses = [linked.sense_table.describe(rows[at : at + 1])[0] for at in range(len(rows))]
    lemmas = induced.vocabulary.find(induced.tokenizer.normalise(sense.word) for sense in senses)
    sums = [np.empty((0, features.shape[1]), np.float32)]
    for tags in induced.tag_arrays(sense.gloss or "" for sense in senses):
        glosses, words = owners(tags.cuts), induced.headwords.of_sense[tags.senses]
        counts = (tags.senses >= 0) & (words != lemmas[sum(map(len, sums)) + glosses])
        sums.append(
            sparse.csr_array((counts, (glosses, words)), (len(tags.documents), len(features)), np.float32)
            @ features
        )
    return unit(np.concatenate(sums))
