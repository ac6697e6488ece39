"""Reads sense-tagged text: SemCor's XML, and the unified format of Raganato et al. (2017)."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import msgspec

from polyseme.errors import InputError
from polyseme.lexicon.inventory import Inventory
from polyseme.lexicon.wordnet import ADJECTIVE_MARKER
from polyseme.support.files import PathLike, format_suffix, open_bytes, open_text
from polyseme.text.readers.sources import files_under


class Mark(NamedTuple):
    """A tagged word or phrase. Any of its `keys` is right."""

    start: int
    end: int
    id: str
    lemma: str
    pos: str
    keys: list[str]


class AnnotatedText(NamedTuple):
    text: str
    marks: list[Mark]


def read_annotated(path: PathLike, with_names: bool = False) -> list[AnnotatedText]:
    """The documents of a file, or of all the XML files under a folder.

    SemCor tags a name as "person", "group" or "location". That is no use of those words, so it is left out
    unless `with_names`.
    """
    files = [file for file in files_under(path) if file == path or format_suffix(file) == ".xml"]
    texts = [text for file in files for text in _read_file(Path(file), with_names)]
    if not any(text.marks for text in texts):
        raise InputError(
            f"{path} has no sense-tagged words; give SemCor's XML, or NAME.data.xml with its key file"
        )
    return texts


def with_tag_counts(inventory: Inventory, texts: list[AnnotatedText]) -> Inventory:
    """The greater of the two counts is kept, since an inventory's own may come from the same text."""
    counts = Counter(key for text in texts for mark in text.marks for key in mark.keys)
    if not any(sense.id in counts for sense in inventory.senses):
        raise InputError(
            f"no key in --annotated is a sense of {inventory.name}; give the inventory of its tags"
        )
    senses = [
        msgspec.structs.replace(sense, count=max(sense.count, counts[sense.id])) for sense in inventory.senses
    ]
    return dataclasses.replace(inventory, senses=senses)


def _read_file(path: Path, with_names: bool) -> Iterator[AnnotatedText]:
    try:
        with open_bytes(path) as stream:
            root = ElementTree.parse(stream).getroot()
        if root.tag in ("contextfile", "context"):
            for document in root.iter("context"):
                yield _joined(_semcor_token(token, with_names) for token in _tokens(document))
        elif root.find(".//instance") is not None:
            answers = _Answers(path)
            yield from (_joined(map(answers.token, _tokens(document))) for document in root.iter("text"))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"{path} should be XML whose instances have an id, a lemma and a pos ({error})"
        ) from None


def _tokens(document: Element) -> Iterator[Element]:
    return (element for element in document.iter() if element.tag in ("wf", "punc", "instance"))


# A token's text and, if it is tagged, a Mark's fields from `id` on.
type _Token = tuple[str, tuple[str, str, str, list[str]] | None]


def _semcor_token(token: Element, with_names: bool) -> _Token:
    lemma, senses = token.get("lemma", ""), ADJECTIVE_MARKER.sub("", token.get("lexsn", ""))
    if not senses or ("pn" in token.attrib and not with_names):
        return token.text or "", None
    sense_keys = [f"{lemma}%{sense}" for sense in senses.split(";")]
    return token.text or "", ("", lemma, token.get("pos", ""), sense_keys)


class _Answers:
    def __init__(self, data: Path) -> None:
        name = data.name.lower().rpartition(".xml")[0].removesuffix(".data") + ".gold.key.txt"
        matches = (file for file in data.parent.iterdir() if file.name.lower() == name)
        self._path = next(matches, data.with_name(name))
        with open_text(self._path) as lines:
            self._keys = {fields[0]: fields[1:] for fields in map(str.split, lines) if fields}

    def token(self, token: Element) -> _Token:
        if token.tag != "instance":
            return token.text or "", None
        name = token.attrib["id"]
        if not self._keys.get(name):
            raise InputError(
                f"{self._path} has no answer for {name}; give the key file that goes with the XML"
            )
        return token.text or "", (name, token.attrib["lemma"], token.attrib["pos"], self._keys[name])


def _joined(tokens: Iterable[_Token]) -> AnnotatedText:
    texts, marks, start = [], [], 0
    for spelling, tagged in tokens:
        texts.append(" ".join(spelling.replace("_", " ").split()))
        if tagged:
            marks.append(Mark(start, start + len(texts[-1]), *tagged))
        start += len(texts[-1]) + 1
    return AnnotatedText(" ".join(texts), marks)
