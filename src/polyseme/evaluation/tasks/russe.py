"""RUSSE'2018 (Panchenko et al. 2018): sense induction for Russian words."""

import difflib
import io
import re
from collections import defaultdict
from pathlib import Path

from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import InputError
from polyseme.evaluation import clustering
from polyseme.evaluation.reading import Use, marked_use, parsing, require_items
from polyseme.evaluation.report import Report
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike, open_text
from polyseme.text.readers.delimited import table_rows

_COLUMNS = "word", "gold_sense_id", "positions"


def read_uses(path: PathLike) -> dict[str, list[tuple[Use, str]]]:
    """For each word, its uses and their classes. A context is one use, however often it has the word."""
    file, uses = Path(path, "train.csv") if Path(path).is_dir() else path, defaultdict(list)
    with open_text(file, option="") as stream:
        table = stream.read()
    if missing := {*_COLUMNS, "context"} - set(re.findall(r"\w+", table.lower())):
        raise InputError(f"{file} has no column {min(missing)}; give one of RUSSE's train.csv files")
    for record in table_rows(io.StringIO(table), file, "context", table):
        cells = {name.strip().lower(): str(cell).strip() for name, cell in record.fields.items()}
        word, gold, positions = (cells.get(column, "") for column in _COLUMNS)
        with parsing(
            f"{file}, line {record.place},", "have a word, a gold_sense_id, and its positions, such as 0-5"
        ):
            if not (word and gold):
                raise ValueError(word, gold)
            uses[word].append((_use(word, positions, record.text), gold))
    return dict(require_items(list(uses.items()), file))


def _use(word: str, positions: str, context: str) -> Use:
    """Takes the position that is spelled most like the word, since a few published ones miss it."""
    spans = [(int(start), int(end)) for start, end in (span.split("-") for span in positions.split(","))]
    best = max(
        spans, key=lambda span: difflib.SequenceMatcher(a=word, b=context[slice(*span)].lower()).ratio()
    )
    start, end = best
    if context[start - 1 : start].isalpha() or context[end : end + 1].isalpha():
        raise ValueError(best)
    return marked_use(context, start, end)


def score(subject: SenseModel | SpaceEncoder, path: PathLike) -> Report:
    words = {
        word: clustering.Tagged([gold for _, gold in uses], _senses(subject, [use for use, _ in uses]))
        for word, uses in read_uses(path).items()
    }
    return clustering.report_by_word(words)


def _senses(subject: SenseModel | SpaceEncoder, uses: list[Use]) -> list[str | None]:
    if isinstance(subject, SpaceEncoder):
        return list(map(str, subject.cluster([use.text for use in uses], [use.span for use in uses])))
    return [subject.disambiguate(text, span=span).sense for text, span in uses]
