"""All-words disambiguation in the unified format of Raganato, Camacho-Collados and Navigli (2017)."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from polyseme.encoders.space import SpaceEncoder
from polyseme.evaluation import bootstrap
from polyseme.evaluation.report import Report, Score, coverage
from polyseme.evaluation.tagging import FirstSenses, require_inventory, tag_at
from polyseme.lexicon.annotated import AnnotatedText, Mark, read_annotated
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.tags import Tag
from polyseme.support.files import PathLike

# On each side of the target: more than the corpus encoder reads, and few enough to be quick.
_CONTEXT_CHARACTERS = 1000


class _Outcome(NamedTuple):
    source: str
    pos: str
    probability: float
    is_answered: bool
    is_right: bool
    has_first: bool
    is_first_right: bool


def score(model: SenseModel, path: PathLike, raw: bool = False) -> Report:
    """F1 against the first-sense baseline. With `raw`, only the baseline gets gold lemmas and POS tags."""
    inventory, firsts = require_inventory(model, "wsd"), FirstSenses(model)
    # A folder of all the sets holds their union too.
    texts = read_annotated(Path(path, "ALL") if Path(path, "ALL").is_dir() else path)
    outcomes = [outcome for text in texts for outcome in _outcomes(model, text, raw, firsts)]
    parts = {"not_first_sense": _report([outcome for outcome in outcomes if not outcome.is_first_right])}
    for grouping in ("source", "pos"):
        names = sorted({getattr(outcome, grouping) for outcome in outcomes})
        for name in names if len(names) > 1 else ():
            parts[name] = _report([outcome for outcome in outcomes if getattr(outcome, grouping) == name])
    keys = {key for text in texts for mark in text.marks for key in mark.keys}
    notes = {"inventory": inventory, "answers_not_in_inventory": sum(key not in model for key in keys)}
    return msgspec.structs.replace(_report(outcomes), parts=parts, notes=notes)


def _outcomes(model: SenseModel, text: AnnotatedText, raw: bool, firsts: FirstSenses) -> Iterator[_Outcome]:
    for mark, tag in zip(text.marks, _tags(model, text, raw), strict=True):
        sense, first = tag and tag.sense, firsts.find(mark.lemma, mark.pos)
        probability = tag.probability if tag and tag.probability is not None else np.nan
        # Ids in a union of sets start with their set's name.
        source = mark.id.split(".")[0] if mark.id.count(".") > 2 else ""
        is_right, is_first_right = sense in mark.keys, first in mark.keys
        yield _Outcome(source, mark.pos, probability, bool(sense), is_right, bool(first), is_first_right)


def _tags(model: SenseModel, document: AnnotatedText, raw: bool) -> Sequence[Tag | None]:
    text, marks = document
    if raw:
        tags = model.tag(text)
        return [tag_at(tags, mark.start, mark.end) for mark in marks]
    if isinstance(model.encoder, SpaceEncoder):
        spans = [(mark.start, mark.end) for mark in marks]
        return model.disambiguate_many(text, spans, [m.pos for m in marks], [m.lemma for m in marks])
    return [_tag_from_nearby(model, text, mark) for mark in marks]


def _tag_from_nearby(model: SenseModel, text: str, mark: Mark) -> Tag:
    left = max(mark.start - _CONTEXT_CHARACTERS, 0)
    nearby, span = text[left : mark.end + _CONTEXT_CHARACTERS], (mark.start - left, mark.end - left)
    return model.disambiguate(nearby, span=span, pos=mark.pos, lemma=mark.lemma)


def _report(outcomes: list[_Outcome]) -> Report:
    flags = np.array([row[3:] for row in outcomes], bool).reshape(-1, 4)
    is_answered, is_right, has_first, is_first_right = flags.T

    def f1(right: bootstrap.Mask, answered: bootstrap.Mask) -> Score:
        return bootstrap.score(bootstrap.ratio, is_answered, right, (1 + answered) / 2)

    probabilities = [outcome.probability for outcome in outcomes]
    scores = {
        "F1": f1(is_right, is_answered),
        "calibration_error": bootstrap.score(
            bootstrap.calibration_error, is_answered, probabilities, is_right
        ),
    }
    counts = coverage(is_answered.sum(), len(outcomes))
    return Report(*counts, scores, {"first_sense": f1(is_first_right, has_first)})
