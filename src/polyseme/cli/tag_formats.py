"""The formats of `polyseme tag`. A writer yields the text for a batch of records and their tags."""

import functools
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from json.encoder import encode_basestring_ascii as quoted

import numpy as np

from polyseme.cli.conllu import Conllu, Token
from polyseme.cli.json_tags import JsonTags
from polyseme.errors import InputError
from polyseme.inert import one_line
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import SenseTable
from polyseme.model.tags import TagArrays
from polyseme.text.characters import code_points
from polyseme.text.records import Record

Writer = Callable[[Sequence[Record], TagArrays], Iterator[str]]

# A very long line is written in pieces of this many tags.
_TAGS_AT_ONCE = 1 << 14
_NOT_PLAIN_ASCII = re.compile(r"[^\0-~]+")


def writer(name: str, model: SenseModel, tags_field: str) -> Writer:
    if name == "jsonl":
        return functools.partial(_json_lines, JsonTags(model.sense_ids), tags_field)
    if name == "inline":
        as_words = ["_".join(sense.split()) for sense in model.sense_ids]
        return functools.partial(_inline, _telling_senses(model.sense_table), as_words)
    return functools.partial(_conllu, Conllu(model.sense_table))


def _each_tag(tags: TagArrays, first: int, last: int) -> Iterator[Token]:
    columns = tags.starts, tags.ends, tags.senses, tags.probabilities
    return zip(*(column[first:last].tolist() for column in columns), strict=True)


def _with_cuts(records: Sequence[Record], tags: TagArrays) -> Iterator[tuple[Record, tuple[int, int]]]:
    return zip(records, itertools.pairwise(tags.cuts.tolist()), strict=True)


def _json_lines(json_tags: JsonTags, field: str, records: Sequence[Record], tags: TagArrays) -> Iterator[str]:
    for record, (first, last) in _with_cuts(records, tags):
        yield f"{_opened(record, field)}{quoted(field)}:["
        points = code_points(record.text)
        for at in range(first, last, _TAGS_AT_ONCE):
            objects = json_tags.write(points, tags, slice(at, min(at + _TAGS_AT_ONCE, last)))
            yield objects[1:] if at == first else objects
        yield "]}\n"


def _opened(record: Record, field: str) -> str:
    """The record as a JSON object with room for one more field. Its own line keeps numbers as written."""
    if field in record.fields:
        raise InputError(f"a record already has a field {field!r}; name another with --tags-field")
    if not record.fields:
        return "{"
    line = (record.line or json.dumps(record.fields)).strip()
    return _NOT_PLAIN_ASCII.sub(lambda run: quoted(run[0])[1:-1], line[:-1]) + ","


def _telling_senses(table: SenseTable) -> list[bool]:
    """Those of an inventory, and of words with several of their own."""
    sizes = np.diff(table.offsets)
    return [*np.repeat(sizes > 1, sizes).tolist(), *[True] * (len(table) - table.first_tied)]


def _inline(
    is_telling: list[bool], sense_ids: list[str], records: Sequence[Record], tags: TagArrays
) -> Iterator[str]:
    """A word stays as it is if it has no sense, or if its id would say nothing more."""
    for record, (first, last) in _with_cuts(records, tags):
        pieces: list[str] = []
        done = 0
        for start, end, sense, _ in _each_tag(tags, first, last):
            if sense >= 0 and is_telling[sense]:
                pieces += record.text[done:start], sense_ids[sense]
                done = end
        yield one_line("".join([*pieces, record.text[done:]])) + "\n"


def _conllu(conllu: Conllu, records: Sequence[Record], tags: TagArrays) -> Iterator[str]:
    for record, (first, last) in _with_cuts(records, tags):
        yield from conllu.document(
            record, _each_tag(tags, first, last), tags.opens_sentence[first:last].tolist()
        )
