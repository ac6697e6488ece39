"""Finds the induced senses that a dictionary lacks: those whose key is far from every gloss of the word."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from polyseme.curation.pairing import Pairs, argmax_by_group, pair_senses
from polyseme.encoders.corpus.encoder import as_corpus_encoder
from polyseme.encoders.space import SpaceEncoder
from polyseme.kernels.tables import Floats, unit
from polyseme.model.replacing import sense_keys
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import Sense
from polyseme.model.tagging.selector import Selector
from polyseme.support.ragged import owners
lazy from polyseme.methods.glossary.gloss_keys import gloss_keys

# A gap's cosine with its best gloss is under _POOR_FIT. Some glosses, such as those of numbers, resemble no
# context at all, so another sense of the word must also fit better by _MIN_CONTRAST.
_POOR_FIT, _POOR_FIT_IN_SPACE, _MIN_CONTRAST = 0.15, 0.45, 0.2


class Gap(NamedTuple):
    """An unlisted sense. `fit` is the cosine of its key with the closest gloss, which is `nearest`'s."""

    sense: str
    uses: int
    share: float
    fit: float
    nearest: str


def find_gaps(induced: SenseModel, linked: SenseModel) -> list[Gap]:
    """The gaps, clearest first. It compares glosses, as training pulls sense vectors to unlisted uses."""
    table, headwords = induced.sense_table, induced.headwords.of_sense
    (senses, nearest), fits = _best_fits(induced, linked)
    best_of_word = np.zeros(len(induced), np.float32)
    np.maximum.at(best_of_word, headwords[senses], fits)
    contrasts, uses = best_of_word[headwords[senses]] - fits, table.counts[senses]
    shares = uses / np.bincount(headwords, table.counts)[headwords[senses]]
    confidence = contrasts * np.log1p(uses) * (1 if table.stabilities is None else table.stabilities[senses])
    poor_fit = _POOR_FIT_IN_SPACE if isinstance(induced.encoder, SpaceEncoder) else _POOR_FIT
    gaps = np.flatnonzero((fits < poor_fit) & (contrasts >= _MIN_CONTRAST) & (uses > 0))
    order = gaps[np.argsort(-confidence[gaps], stable=True)]
    columns = (column[order].tolist() for column in (senses, uses, shares, fits, nearest))
    return [
        Gap(induced.sense_ids[sense], count, share, fit, linked.sense_ids[listed])
        for sense, count, share, fit, listed in zip(*columns, strict=True)
    ]


def _best_fits(induced: SenseModel, linked: SenseModel) -> tuple[Pairs, Floats]:
    """Pairs each sense of an ambiguous word with the dictionary sense whose gloss is closest to its key."""
    pairs, selector = pair_senses(induced, linked), induced.parts.selector
    is_asked = induced.headwords.has_siblings()[pairs.sources] & (
        pairs.targets >= linked.sense_table.first_tied
    )
    if not isinstance(selector, Selector) or not is_asked.any():
        return Pairs(pairs.sources[:0], pairs.targets[:0]), np.empty(0, np.float32)
    rows, glosses = np.unique(pairs.targets[is_asked], return_inverse=True)
    pairs = Pairs(pairs.sources[is_asked], glosses)
    senses = [linked.sense_table.describe(rows[at : at + 1])[0] for at in range(len(rows))]
    if isinstance(selector.encoder, SpaceEncoder):
        contexts = gloss_keys(selector.encoder, [s.word for s in senses], [s.gloss or "" for s in senses])
    else:
        features = as_corpus_encoder(selector.encoder, "finding a dictionary's gaps").features
        contexts = _gloss_contexts(induced, senses, features)
    keys = sense_keys(induced)[:, : contexts.shape[1]]
    fits = np.concatenate(
        [np.vecdot(unit(keys[sources]), contexts[targets]) for sources, targets in pairs.blocks()]
    )
    best = argmax_by_group(pairs.sources, fits)
    return Pairs(pairs.sources[best], rows[pairs.targets[best]]), fits[best]


def _gloss_contexts(induced: SenseModel, senses: list[Sense], features: Floats) -> Floats:
    """Embeds each gloss as a unit bag of the induced model's context features, leaving out the lemma."""
    lemmas = induced.vocabulary.find(induced.tokenizer.normalise(sense.word) for sense in senses)
    sums = [np.empty((0, features.shape[1]), np.float32)]
    for tags in induced.tag_arrays(sense.gloss or "" for sense in senses):
        glosses, words = owners(tags.cuts), induced.headwords.of_sense[tags.senses]
        counts = (tags.senses >= 0) & (words != lemmas[sum(map(len, sums)) + glosses])
        # Not the encoder's sum: a gloss has no target position to decay from, so its words weigh equally.
        bags = sparse.csr_array((counts, (glosses, words)), (len(tags.documents), len(features)), np.float32)
        sums.append(bags @ features)
    return unit(np.concatenate(sums))
