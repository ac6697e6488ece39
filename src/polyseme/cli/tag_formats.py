"""The formats of `polyseme tag`. A writer yields the text for a batch of records and their tags."""

import functools
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from json.encoder import encode_basestring_ascii as quoted
from typing import NamedTuple

import numpy as np
import regex

from polyseme.cli.json_tags import JsonTags
from polyseme.errors import InputError
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import SenseTable
from polyseme.model.tags import TagArrays
from polyseme.text.characters import code_points
from polyseme.text.records import Record

Writer = Callable[[Sequence[Record], TagArrays], Iterator[str]]

# A very long line is written in pieces of this many tags.
_TAGS_AT_ONCE = 1 << 14
_NOT_PLAIN_ASCII = re.compile(r"[^\0-~]+")
_LINE_BREAKS = re.compile(r"[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_SIGN = regex.compile(r"(\S)\1*\p{M}*")
_UNIVERSAL_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}


def writer(name: str, model: SenseModel, tags_field: str) -> Writer:
    if name == "jsonl":
        return functools.partial(_json_lines, JsonTags(model.sense_ids), tags_field)
    if name == "inline":
        as_words = ["_".join(sense.split()) for sense in model.sense_ids]
        return functools.partial(_inline, _telling_senses(model.sense_table), as_words)
    return functools.partial(_conllu, model, itertools.count(1))


def _each_tag(tags: TagArrays, first: int, last: int) -> Iterator[tuple[int, int, int, float]]:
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
        yield _one_line("".join([*pieces, record.text[done:]])) + "\n"


class _Token(NamedTuple):
    start: int
    end: int
    sense: int = -1
    probability: float = 0


def _conllu(
    model: SenseModel, numbers: Iterator[int], records: Sequence[Record], tags: TagArrays
) -> Iterator[str]:
    for record, (first, last) in _with_cuts(records, tags):
        number = next(numbers)
        name = record.fields.get("id", number)
        sentences = _sentences(
            record.text, _each_tag(tags, first, last), tags.opens_sentence[first:last].tolist()
        )
        for place, tokens in enumerate(sentences, 1):
            lines = [f"# newdoc id = {name if isinstance(name, str) else json.dumps(name)}"] * (place == 1)
            lines += (
                f"# sent_id = {number}-{place}",
                f"# text = {record.text[tokens[0].start : tokens[-1].end]}",
            )
            rows = ("\t".join(_columns(model, record.text, at, token)) for at, token in enumerate(tokens, 1))
            yield "\n".join([*map(_one_line, lines), *rows, "", ""])


def _sentences(
    text: str, tags: Iterator[tuple[int, int, int, float]], opens: list[bool]
) -> Iterator[list[_Token]]:
    """The tags and the signs between them. A sign that touches a sentence's first word belongs to it."""
    tokens: list[_Token] = []
    done = 0
    for word, is_first in zip(map(_Token._make, tags), opens, strict=True):
        tokens += (_Token(*sign.span()) for sign in _SIGN.finditer(text, done, word.start))
        tokens.append(word)
        if is_first and done:
            cut = len(tokens) - 1
            while tokens[cut - 1].end == tokens[cut].start and tokens[cut - 1].start > done:
                cut -= 1
            yield tokens[:cut]
            tokens = tokens[cut:]
        done = word.end
    tokens += (_Token(*sign.span()) for sign in _SIGN.finditer(text, done))
    if tokens:
        yield tokens


def _columns(model: SenseModel, text: str, number: int, token: _Token) -> list[str]:
    table, lemma, pos, notes = model.sense_table, "_", "_", []
    if token.sense >= 0:
        sense = table.id_of(token.sense).replace("|", "\\p")
        notes = [f"Sense={sense}", f"SenseProbability={token.probability:.4f}"]
        if token.sense >= table.first_tied:
            lemma, pos = table.word_of(token.sense), _UNIVERSAL_TAGS.get(table.pos_of(token.sense) or "", "_")
    if text[token.end : token.end + 1].strip():
        notes.append("SpaceAfter=No")
    notes.append(f"TokenRange={token.start}:{token.end}")
    cells = [str(number), text[token.start : token.end], lemma, pos, *"_____", "|".join(notes)]
    return list(map(_one_line, cells))


def _one_line(text: str) -> str:
    return _LINE_BREAKS.sub(" ", text)
