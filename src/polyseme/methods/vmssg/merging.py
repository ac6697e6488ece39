"""Merges an inventory's senses that the corpus cannot tell apart: the future work of CNN-VMSSG's paper."""

import dataclasses
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.methods.linking.entries import with_candidates
from polyseme.model.labels import Labels
from polyseme.model.matcher import Matcher


class TiedSenses(NamedTuple):
    """Senses as training leaves them. `priors` has each candidate's, and `masses` each cluster's weight."""

    labels: Labels
    matcher: Matcher
    priors: Floats
    vectors: Floats
    centroids: Floats
    masses: NDArray[np.float64]


def merge_senses(senses: TiedSenses, min_cosine: float) -> TiedSenses:
    """A sense joins the first one listed, of its lemma and part of speech, whose centroid is that close."""
    labels, matcher, rows = senses.labels, senses.matcher, np.arange(len(senses.vectors))
    first = len(rows) - len(labels.ids)
    assignments = _assignments(labels, senses.centroids, min_cosine)
    kept, positions = np.unique(assignments, return_inverse=True)
    joins = sparse.csr_array((np.ones(len(rows), np.float32), (rows, positions)))
    shape = len(matcher.heads), len(rows)
    priors = sparse.csr_array((senses.priors, matcher.senses, matcher.offsets), shape) @ joins
    priors.sort_indices()
    masses = np.bincount(positions, senses.masses).astype(float)
    means = sparse.csr_array(((senses.masses / masses[positions]).astype(np.float32), (positions, rows)))
    moved = rows[assignments != rows].tolist()
    merged = {labels.ids[row - first]: labels.ids[assignments[row] - first] for row in moved}
    labels = labels.keeping(kept.tolist(), merged)
    vectors, centroids = means @ senses.vectors, unit(means @ senses.centroids)
    matcher = dataclasses.replace(with_candidates(matcher, priors), is_joined=matcher.is_joined)
    return TiedSenses(labels, matcher, priors.data, vectors, centroids, masses)


def _assignments(labels: Labels, centroids: Floats, min_cosine: float) -> Indices:
    """For each sense, the row that it merges into, which may be its own."""
    assignments = np.arange(len(centroids))
    kept: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, lemma in enumerate(labels.lemmas, len(assignments) - len(labels.ids)):
        siblings = kept[lemma, labels.parts_of_speech[labels.synset_of_sense[row]]]
        close = (other for other in siblings if centroids[row] @ centroids[other] > min_cosine)
        assignments[row] = next(close, row)
        if assignments[row] == row:
            siblings.append(row)
    return assignments
