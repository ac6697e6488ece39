"""Sorts the corpus's words that have no page by the reason, for the search box to give."""

from collections.abc import Collection
from typing import Any

import numpy as np

from polyseme.explore.reading import Reading
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.support.inert import inert


def words_without_pages(
    model: SenseModel, reading: Reading, sense_counts: Indices, pages: Collection[str]
) -> dict[str, Any]:
    """`forms` maps a form to its lemmas' pages. The rest were given `several` senses, `one`, or `none`."""
    headwords, matcher = model.headwords, model.sense_table.matcher
    spellings = [*model, *matcher.other_words]
    senses_found = np.bincount(headwords.of_sense, sense_counts > 0)
    lemmas = {headwords.names[word]: [word] for word in np.flatnonzero(senses_found).tolist()}
    for entry in np.flatnonzero(reading.index.counts(spellings)).tolist():
        lemmas[spellings[entry]] = np.unique(headwords.of_sense[matcher.candidates(entry)]).tolist()
    found: dict[str, Any] = {"forms": [], "several": [], "one": [], "none": []}
    for spelling, own in lemmas.items():
        if spelling in pages:
            continue
        if shown := [inert(name) for word in own if (name := headwords.names[word]) in pages]:
            found["forms"].append([inert(spelling), *shown])
        else:
            most = min(int(max((senses_found[word] for word in own), default=0)), 2)
            found[("none", "one", "several")[most]].append(inert(spelling))
    return found
