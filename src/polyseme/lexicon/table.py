"""Reads a user's own dictionary: a TSV or CSV file with a row for each sense."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from polyseme.errors import InputError
from polyseme.lexicon.inventory import Inventory, ListedSense, Synset, part_of_speech
from polyseme.support.files import file_name
from polyseme.text.readers.delimited import named_rows

# In the order that a file without a header has them, each with the names that a header may use.
_COLUMNS = {
    "lemma": ("lemma", "word", "headword", "term"),
    "id": ("id", "senseid", "sensekey", "key", "sense"),
    "gloss": ("gloss", "definition", "meaning"),
    "pos": ("pos", "partofspeech"),
    "examples": ("examples", "example"),
    "forms": ("forms", "inflections"),
    "count": ("count", "frequency"),
}
_REQUIRED = ("lemma", "id", "gloss")
# Other words in this column are the end of a gloss that had a bare delimiter in it.
_OTHER_LABEL = re.compile(r" (?:phrase|name|form|expression|number)$")
_WHOLE_NUMBER = re.compile(r"\d{1,15}(?:[.,]0{1,2})?|\d(?:[.,]\d+)?[eE]\+?(?:0?\d|1[0-4])")
_MISSING = ("", "na", "n/a", "nan")


def read_table(lines: Iterable[str], path: Path) -> Inventory:
    synsets: dict[tuple[str, str, str], Synset] = {}
    rows: dict[tuple[str, str, str], tuple[str, int]] = {}
    forms: dict[tuple[str, str], list[str]] = defaultdict(list)
    uncommented = ("\n" if line.startswith("# ") else line for line in lines)
    for place, row in named_rows(uncommented, path, _COLUMNS, _REQUIRED):
        lemma, pos, gloss = " ".join(row["lemma"].split()), part_of_speech(row["pos"]), row["gloss"]
        if " " in pos and not _OTHER_LABEL.search(pos):
            raise InputError(f"{place} has {pos!r:.60} for a part of speech; put quotes around the gloss")
        if not (lemma and row["id"]):
            raise InputError(f"{place} has no {'id' if lemma else 'lemma'}; every row needs its own")
        if rows.setdefault((lemma, pos, row["id"]), (gloss, _count(row["count"], place)))[0] != gloss:
            raise InputError(f"{place} gives {lemma!r} the id {row['id']!r} again; give each sense its own")
        synset = synsets.setdefault((row["id"], pos, gloss), Synset(row["id"], pos, gloss))
        synset.examples = list(dict.fromkeys([*synset.examples, *_items(row["examples"], r"[|\n]")]))
        forms[lemma.lower(), pos] += _items(row["forms"], r"[|;,\n]")
    numbers = {key: number for number, key in enumerate(synsets)}
    ids = _unique_ids(list(rows))
    senses = [
        ListedSense(sense_id, lemma, numbers[given, pos, gloss], count)
        for sense_id, ((lemma, pos, given), (gloss, count)) in zip(ids, rows.items(), strict=True)
    ]
    return Inventory(file_name(path), list(synsets.values()), senses, dict(forms))


def _unique_ids(rows: list[tuple[str, str, str]]) -> list[str]:
    """The ids as given, unless they restart with each lemma or are shared by synonyms."""
    for pattern in ("{2}", "{0}%{2}", "{0}%{1}:{2}"):
        ids = [pattern.format(*row) for row in rows]
        if len(set(ids)) == len(ids):
            break
    return ids


def _items(cell: str, separator: str) -> list[str]:
    return [item.strip() for item in re.split(separator, cell) if item.strip()]


def _count(cell: str, place: str) -> int:
    number = _WHOLE_NUMBER.fullmatch("0" if cell.lower() in _MISSING else cell)
    if number is None:
        raise InputError(f"{place} has the count {cell!r:.40}; write a whole number, in digits alone")
    return round(float(number[0].replace(",", ".")))
