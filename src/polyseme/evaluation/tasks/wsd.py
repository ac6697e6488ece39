"""All-words disambiguation in the unified format of Raganato, Camacho-Collados and Navigli (2017)."""

import bisect
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from polyseme.errors import OptionError
from polyseme.evaluation import bootstrap
from polyseme.evaluation.reading import require_items
from polyseme.evaluation.report import Report, Score, coverage
from polyseme.lexicon.annotated import AnnotatedText, Mark, read_annotated
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.tags import Tag
from polyseme.support.files import PathLike

# On each side of the target: more than the corpus encoder reads, and few enough to be quick.
_CONTEXT_CHARACTERS = 1000


class _Outcome(NamedTuple):
    source: str
    pos: str
    is_answered: bool
    is_right: bool
    has_first: bool
    is_first_right: bool


def score(model: SenseModel, path: PathLike, raw: bool = False) -> Report:
    """F1 against the first-sense baseline. With `raw`, only the baseline gets gold lemmas and POS tags."""
    labels = model.sense_table.labels
    if not (labels and labels.ids):
        raise OptionError(
            "wsd needs senses tied to an inventory; train with --inventory and the default preset"
        )
    # A folder of all the sets holds their union too.
    texts = read_annotated(Path(path, "ALL") if Path(path, "ALL").is_dir() else path)
    outcomes = require_items([outcome for text in texts for outcome in _outcomes(model, text, raw)], path)
    parts = {"not_first_sense": _report([outcome for outcome in outcomes if not outcome.is_first_right])}
    for grouping in ("source", "pos"):
        names = sorted({getattr(outcome, grouping) for outcome in outcomes})
        for name in names if len(names) > 1 else ():
            parts[name] = _report([outcome for outcome in outcomes if getattr(outcome, grouping) == name])
    keys = {key for text in texts for mark in text.marks for key in mark.keys}
    notes = {"inventory": labels.inventory, "answers_not_in_inventory": sum(key not in model for key in keys)}
    return msgspec.structs.replace(_report(outcomes), parts=parts, notes=notes)


def _outcomes(model: SenseModel, text: AnnotatedText, raw: bool) -> Iterator[_Outcome]:
    running_tags = model.tag(text.text) if raw else []
    for mark in text.marks:
        left = max(mark.start - _CONTEXT_CHARACTERS, 0)
        nearby, span = text.text[left : mark.end + _CONTEXT_CHARACTERS], (mark.start - left, mark.end - left)
        tag = model.disambiguate(nearby, span=span, pos=mark.pos, lemma=mark.lemma)
        first = min(tag.probabilities, key=lambda sense: model.sense_table.find(sense) or 0, default=None)
        sense = _sense_at(running_tags, mark) if raw else tag.sense
        # Ids in a union of sets start with their set's name.
        source = mark.id.split(".")[0] if mark.id.count(".") > 2 else ""
        is_right, is_first_right = sense in mark.keys, first in mark.keys
        yield _Outcome(source, mark.pos, sense is not None, is_right, bool(first), is_first_right)


def _sense_at(tags: list[Tag], mark: Mark) -> str | None:
    at = bisect.bisect_right(tags, mark.start, key=lambda tag: tag.end)
    return tags[at].sense if at < len(tags) and tags[at].start < mark.end else None


def _report(outcomes: list[_Outcome]) -> Report:
    flags = np.array([row[2:] for row in outcomes], bool).reshape(-1, 4)
    is_answered, is_right, has_first, is_first_right = flags.T

    def f1(right: bootstrap.Mask, answered: bootstrap.Mask) -> Score:
        return bootstrap.score(bootstrap.ratio, is_answered, right, (1 + answered) / 2)

    counts = coverage(is_answered.sum(), len(outcomes))
    return Report(*counts, {"F1": f1(is_right, is_answered)}, {"first_sense": f1(is_first_right, has_first)})
