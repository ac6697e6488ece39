"""What the results page needs to know of one model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import polyseme
from papers import published
from papers.systems import OURS, WORD_VECTORS, System
from polyseme.evaluation.discovery import find_sets

type Sets = dict[str, tuple[str, Path]]

ON_WORDREP = (*published.WORDREP, "Skip-gram", "MUSE-Boltzmann", *OURS)
_COLLOCATES = 5
# The page's name for a set, its task, and what its file's name holds.
_SETS = [
    ("WS-353", "pairs", ("combined", "wordsim")),
    ("SCWS", "scws", ("",)),
    ("WordRep", "wordrep", ("",)),
    ("effect", "effect", ("",)),
    ("CoarseWSD", "coarsewsd", ("",)),
    ("WSD", "wsd", ("all.",)),
    ("ESL-50", "synonyms", ("esl",)),
    ("RD-300", "synonyms", ("rd",)),
    ("TOEFL-80", "synonyms", ("toefl",)),
]


def locate_sets(folder: Path) -> Sets:
    found, sets = find_sets(folder), {}
    for name, task, starts in _SETS:
        paths = [path for kind, path in found if kind == task and path.name.lower().startswith(starts)]
        if len(paths) > 1:
            raise polyseme.InputError(f"{name} could be {' or '.join(map(str, paths))}; keep one in --sets")
        if paths:
            sets[name] = task, paths[0]
    return sets


def measurements(system: System, sets: Sets) -> dict[str, Callable[..., Any]]:
    """Each is called with the model."""
    is_wanted = {
        "WordRep": system.label in ON_WORDREP,
        "effect": bool(system.reads) or system.label in WORD_VECTORS,
        "WSD": bool(system.reads) and system.preset == "default",
    }
    reports = {
        name: partial(polyseme.evaluate, task=task, path=path)
        for name, (task, path) in sets.items()
        if is_wanted.get(name, True)
    }
    return reports | {"neighbours": _neighbours, "collocates": _collocates}


def _neighbours(model: polyseme.SenseModel) -> dict[str, list[str]]:
    """The word of each sense's nearest sense, the commonest sense first."""
    return {
        word: [name for sense in model.senses(word) for name in _nearest(model, sense.id, 1, "cosine")]
        for word in published.NEIGHBOURS
        if word in model
    }


def _collocates(model: polyseme.SenseModel) -> dict[str, tuple[str, list[str]]]:
    if model.sense_table.output_vectors is None:
        return {}
    tags = {text: model.disambiguate(text, word) for text, (word, _) in published.COLLOCATES.items()}
    return {
        text: (tag.sense, _nearest(model, tag.sense, _COLLOCATES, "collocation"))
        for text, tag in tags.items()
        if tag.sense
    }


def _nearest(model: polyseme.SenseModel, sense: str, count: int, by: str) -> list[str]:
    table, nearest = model.sense_table, model.most_similar(sense, topn=4 * count, by=by)
    return list(dict.fromkeys(table.word_of(table.find(key)) for key, _ in nearest))[:count]
