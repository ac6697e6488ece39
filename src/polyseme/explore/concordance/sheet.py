"""Every use of a word as a row of a sheet, to be filtered, sorted, labelled, and read back by `teach`."""

import csv
import functools
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from polyseme.errors import OptionError
from polyseme.explore.concordance.uses import Use, tagged_uses
from polyseme.explore.dating.dates import Date, parse_date
from polyseme.explore.dating.names import DATE_FIELDS, NAME_FIELDS, dates_in_names
from polyseme.explore.dating.periods import as_dates, natural_key
from polyseme.explore.reading import Reading
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike, open_text
from polyseme.support.inert import as_cell
from polyseme.support.outputs import OutputKind, require_output
from polyseme.support.sheets import write_csv
from polyseme.text.corpus.passages import Passage
from polyseme.text.readers.sources import Source

HEADER = "left", "word", "right", "sense", "probability", "label", "source"
_WORD = re.compile(r"\w+")


class Row(NamedTuple):
    """A use, and the fields of its record."""

    use: Use
    fields: dict[str, str]


def _is_unlabelled_sheet(path: Path, columns: Collection[str] | None = None) -> bool:
    """With `columns`, it may have no others, since those would be the user's own."""
    with open_text(path, "utf-8") as stream:
        rows, label = csv.reader(stream), HEADER.index("label")
        try:
            header = tuple(next(rows, ()))
            is_ours = header[: len(HEADER)] == HEADER and (columns is None or set(header) <= set(columns))
            return is_ours and not any(any(row[label : label + 1]) for row in rows)
        except csv.Error:
            return False


SHEET = OutputKind("a concordance with no labels", _is_unlabelled_sheet)

_ORDERS: dict[str, Callable[[Use], Any]] = {
    "left": lambda use: _WORD.findall(use.left.casefold())[::-1],
    "right": lambda use: _WORD.findall(use.right.casefold()),
    "sense": lambda use: use.sense,
    "probability": lambda use: -use.probability,
}


def find_uses(
    model: SenseModel,
    corpus: Source,
    word: str,
    senses: Iterable[str] = (),
    where: Mapping[str, str] = frozendict(),
    sort: str | None = None,
    **options: Any,
) -> list[Row]:
    """Every use in `corpus` that `model` gives a sense of `word`, or one of `senses`, as (use, fields) pairs.

    Without `senses`, a use that is far from all of the word's senses is listed too, with the sense "".
    `where` keeps the records whose fields have those values, in any case. `sort` is "left", "right", "sense",
    "probability" or a field, such as a date; by default the order is the corpus's.
    `options` are as for `concordance`.

    >>> rows = polyseme.find_uses(model, [{"text": "river bank", "year": 1850}], "bank")
    >>> rows[0].use.sense, rows[0].fields
    ('bank#2', {'year': '1850'})
    """
    table, reading = model.sense_table, Reading(corpus, **options)
    senses = [senses] if isinstance(senses, str) else list(senses)
    wanted, sort_field = _sense_rows(model, word, senses), "" if sort in _ORDERS else sort or ""
    text_field, found, passages = options.get("text_field", "text").casefold(), [], []
    missing, has_uses = list(where), False
    blocks = reading.index.blocks_with(
        table.matcher.written_forms(table.matcher.entries_with(wanted)), in_repeats=True
    )
    for batch in reading.tagged(model, "finding uses", blocks):
        positions = np.flatnonzero(np.isin(batch.tags.senses if senses else batch.nearest_senses(), wanted))
        for position, use in zip(
            positions.tolist(), tagged_uses(model, reading, batch, positions), strict=True
        ):
            passage = batch.passages[batch.owners[position]]
            missing, has_uses = [name for name in missing if not passage.value(name)], True
            if all(passage.value(name).casefold() == str(value).casefold() for name, value in where.items()):
                names = (name for name in passage.fields if name.strip().casefold() != text_field)
                found.append(Row(use, {name: passage.value(name) for name in names}))
                passages.append(msgspec.structs.replace(passage, text=""))
    values = _sort_values(passages, sort_field) if sort_field else []
    if has_uses and (missing or (values and not any(values))):
        raise OptionError(
            f"no record with {word!r} has a field {(*missing, sort)[0]!r}; name one that they have, or file"
        )
    if sort_field:
        return [found[at] for at in _order_of_values(values, [row.use.source for row in found])]
    return sorted(found, key=lambda row: _ORDERS[sort](row.use)) if sort else found


def write_sheet(path: PathLike, rows: Sequence[Row]) -> None:
    """A field that is named like one of the sheet's own columns gets "field " before its name."""
    names = list(dict.fromkeys(name for row in rows for name in row.fields))
    header = (
        *HEADER,
        *("field " * (name.strip().casefold().removesuffix("s") in HEADER) + name for name in names),
    )
    cells = (
        (
            use.left.strip(),
            use.text,
            use.right.strip(),
            use.sense,
            use.probability,
            "",
            use.source,
            *(fields.get(name, "") for name in names),
        )
        for use, fields in rows
    )
    is_earlier = functools.partial(_is_unlabelled_sheet, columns=[*header, *map(as_cell, header)])
    require_output(path, OutputKind("a concordance with the same columns and no labels", is_earlier))
    write_csv(path, header, cells)


def _sense_rows(model: SenseModel, word: str, senses: list[str]) -> Indices:
    own = model.resolver.require_word(word).rows
    chosen = [model.resolver.require(sense).sense for sense in senses]
    for sense, row in zip(senses, chosen, strict=True):
        if row is None or row not in own:
            raise OptionError(
                f"{sense!r} is no sense of {word!r}; name one such as {model.senses(word)[0].id}"
            )
    return np.array(chosen) if chosen else own


def _sort_values(passages: list[Passage], field: str) -> list[str]:
    """The dates in the names of files or folders stand for those names, or for a date that is missing."""
    values = [passage.value(field) for passage in passages]
    lacks_date = field.lower() in DATE_FIELDS and not any(values)
    for place in NAME_FIELDS if lacks_date else [field] * (field.lower() in NAME_FIELDS):
        names = [passage.value(place) for passage in passages]
        if dates := dates_in_names(set(names)):
            return [dates.get(name, "") for name in names]
        if lacks_date and len(set(names)) == 1 and names[0]:  # One file needs no sorting.
            return names
    return values


def _order_of_values(values: list[str], sources: list[str]) -> list[int]:
    """By date if they are dates, and otherwise alphabetically. Missing values come last."""
    places = {value: source for value, source in zip(values, sources, strict=True) if value}
    has_dates = any(parse_date(value, is_surely_date=False) for value in places)
    dates = dict(zip(places, as_dates(places, None if has_dates else "none", None) or (), strict=False))

    def key(at: int) -> tuple[bool, tuple[int, int, int], str]:
        date = dates.get(values[at]) if dates else Date(0)
        return not (values[at] and date), (date or Date(0))[:3], "" if dates else natural_key(values[at])

    return sorted(range(len(values)), key=key)
