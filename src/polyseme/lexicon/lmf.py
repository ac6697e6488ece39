"""Reads WN-LMF, the XML of the Global WordNet Association, in any version of its schema.

The wn package's loader compares a file's first two lines with fixed strings, and so refuses valid files.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from polyseme.errors import InputError
from polyseme.lexicon.inventory import Inventory, ListedSense, Relations, Synset, part_of_speech, precedence
from polyseme.lexicon.omw import linked_to_princeton
from polyseme.support.files import open_bytes

_BYTES_SNIFFED = 1 << 14
_ROOT_ELEMENT = re.compile(rb"[^\w<]*(?:<[?!].*?)?<LexicalResource", re.DOTALL)
# Dublin Core's namespace changed in version 1.1.
_IDENTIFIERS = (
    "{https://globalwordnet.github.io/schemas/dc/}identifier",
    "{http://purl.org/dc/elements/1.1/}identifier",
)
# An XML id cannot hold bank%1:14:00::, so Open English WordNet writes oewn-bank__1.14.00..
_KEY_IN_ID = re.compile(r"__([1-5])\.(\d\d)\.(\d\d)\.(.*)\.(\d*)$")


class _Sense(NamedTuple):
    id: str
    key: str
    synset: str
    rank: int | None


@dataclass
class _Entry:
    lemma: str = ""
    pos: str = ""
    is_satellite: bool = False
    forms: list[str] = field(default_factory=list)
    senses: list[_Sense] = field(default_factory=list)


@dataclass
class _Lexicon:
    """One <Lexicon> or <LexiconExtension>. An extension adds to its base's items by repeating their ids."""

    id: str
    version: str
    label: str
    language: str
    base: str = ""
    requires: list[str] = field(default_factory=list)
    entries: list[tuple[str, _Entry]] = field(default_factory=list)
    synsets: list[Synset] = field(default_factory=list)
    counts: list[tuple[str, int]] = field(default_factory=list)
    links: list[tuple[str, str, str]] = field(default_factory=list)


def is_lmf(path: Path) -> bool:
    with open_bytes(path) as stream:
        return bool(_ROOT_ELEMENT.match(stream.read(_BYTES_SNIFFED)))


def read_lmf(files: Sequence[Path], source: Path) -> Inventory:
    """Joins the lexicons and extensions of `files`, which came from `source`."""
    found = {(lexicon.id, lexicon.version): lexicon for file in files for lexicon in _read_lexicons(file)}
    lexicons = sorted(found.values(), key=lambda lexicon: bool(lexicon.base))
    _require_one_wordnet(lexicons, source)
    try:
        inventory = _inventory(lexicons)
    except KeyError as error:
        raise _invalid(source, f"it refers to {error!s:.80}, which it does not define") from error
    # The Open Multilingual Wordnet's lexicons take their structure from its copy of WordNet 3.0.
    return linked_to_princeton(inventory, source) if "omw-en" in lexicons[0].requires else inventory


def _invalid(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is not valid WN-LMF ({cause}); give a whole copy of a wordnet's XML")


def _require_one_wordnet(lexicons: list[_Lexicon], source: Path) -> None:
    if not lexicons:
        raise _invalid(source, "it has no Lexicon")
    ids = [lexicon.id for lexicon in lexicons]
    for lexicon in lexicons:
        if lexicon.base and lexicon.base not in ids:
            raise InputError(
                f"{source} only extends the lexicon {lexicon.base!r}; put both in a folder, and name that"
            )
    if len({lexicon.language for lexicon in lexicons}) > 1 or len(set(ids)) < len(ids):
        names = ", ".join(f"{lexicon.id}:{lexicon.version}" for lexicon in lexicons)
        raise InputError(
            f"{source} holds wordnets of several languages or versions ({names:.200}); "
            "give a file or folder that has only one"
        )


def _read_lexicons(path: Path) -> list[_Lexicon]:
    lexicons: list[_Lexicon] = []
    try:
        with open_bytes(path) as stream:
            for event, element in ElementTree.iterparse(stream, ("start", "end")):
                if event == "end" and lexicons:
                    _add(element, lexicons[-1])
                elif element.tag in ("Lexicon", "LexiconExtension"):
                    name, version = element.attrib["id"], element.get("version", "")
                    language = element.attrib["language"].split("-")[0].lower()
                    lexicons.append(_Lexicon(name, version, element.get("label", name), language))
    except KeyError as error:
        raise _invalid(path, f"an element lacks the attribute {error}") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise _invalid(path, f"{error!s:.100}") from error
    return lexicons


def _add(element: Element, lexicon: _Lexicon) -> None:
    match element.tag:
        case "LexicalEntry" | "ExternalLexicalEntry":
            lexicon.entries.append((element.attrib["id"], _entry(element)))
        case "Sense" | "ExternalSense":
            lexicon.counts += [(element.attrib["id"], int(count)) for count in _texts(element, "Count")]
            lexicon.links += _links(element, "SenseRelation")
            return
        case "Synset" | "ExternalSynset":
            pos, definitions = part_of_speech(element.get("partOfSpeech", "")), _texts(element, "Definition")
            examples = _texts(element, "Example")
            lexicon.synsets.append(Synset(element.attrib["id"], pos, "; ".join(definitions), examples))
            lexicon.links += _links(element, "SynsetRelation")
        case "Extends":
            lexicon.base = element.get("ref") or element.attrib["id"]
        case "Requires":
            lexicon.requires.append(element.get("ref") or element.attrib["id"])
        case _:
            return
    element.clear()  # The whole tree would take several times the file's size.


def _texts(element: Element, tag: str) -> list[str]:
    return [text for child in element.findall(tag) if (text := " ".join("".join(child.itertext()).split()))]


def _links(element: Element, tag: str) -> list[tuple[str, str, str]]:
    source = element.attrib["id"]
    return [(source, link.attrib["target"], link.attrib["relType"]) for link in element.findall(tag)]


def _entry(element: Element) -> _Entry:
    entry = _Entry(forms=[form.attrib["writtenForm"] for form in element.findall("Form")])
    if (lemma := element.find("Lemma")) is not None:
        entry.lemma = " ".join(lemma.attrib["writtenForm"].split())
        label = lemma.get("partOfSpeech", "")
        entry.pos, entry.is_satellite = part_of_speech(label), label == "s"
    for sense in element.findall("Sense"):
        key = next((key for name in _IDENTIFIERS if "%" in (key := sense.get(name, ""))), "")
        rank = int(number) if (number := sense.get("n")) else None
        entry.senses.append(_Sense(sense.attrib["id"], key, sense.attrib["synset"], rank))
    return entry


def _inventory(lexicons: list[_Lexicon]) -> Inventory:
    synsets, entries = _joined_synsets(lexicons), _joined_entries(lexicons)
    numbers = {synset.id: number for number, synset in enumerate(synsets)}
    counts: dict[str, int] = defaultdict(int)
    for sense_id, count in (pair for lexicon in lexicons for pair in lexicon.counts):
        counts[sense_id] += max(count, 0)
    ranked: dict[tuple[str, str], list[tuple[tuple[int, bool, int], ListedSense]]] = defaultdict(list)
    forms: dict[tuple[str, str], list[str]] = defaultdict(list)
    for entry in entries:
        headword = entry.lemma.lower(), entry.pos
        forms[headword] += entry.forms
        for position, sense in enumerate(entry.senses, 1):
            # Links may lead to senses as well as to synsets.
            number = numbers[sense.id] = numbers[sense.synset]
            synsets[number].pos = synsets[number].pos or entry.pos
            # Ranks run across entries that differ only in case.
            rank = position if sense.rank is None else sense.rank
            order = rank, sense.rank is None, precedence(entry.lemma, entry.is_satellite)
            listed = ListedSense(_sense_id(sense, entry.lemma), entry.lemma, number, counts.get(sense.id, 0))
            ranked[headword].append((order, listed))
    senses = [sense for pairs in ranked.values() for _, sense in sorted(pairs, key=lambda pair: pair[0])]
    links = sorted(
        (numbers[source], numbers[target], kind)
        for lexicon in lexicons
        for source, target, kind in lexicon.links
        if target in numbers
    )
    name = " + ".join(f"{lexicon.label} {lexicon.version}" for lexicon in lexicons)
    relations = Relations(*map(list, zip(*links, strict=True)))
    return Inventory(name, synsets, senses, dict(forms), relations, lexicons[0].language in ("en", "eng"))


def _joined_synsets(lexicons: list[_Lexicon]) -> list[Synset]:
    synsets: dict[str, Synset] = {}
    for synset in (synset for lexicon in lexicons for synset in lexicon.synsets):
        if (first := synsets.setdefault(synset.id, synset)) is not synset:
            first.definition = "; ".join(filter(None, (first.definition, synset.definition)))
            first.examples = [*first.examples, *synset.examples]
    return list(synsets.values())


def _joined_entries(lexicons: list[_Lexicon]) -> list[_Entry]:
    entries = [pair for lexicon in lexicons for pair in lexicon.entries]
    with_lemma = {entry_id: entry for entry_id, entry in entries if entry.lemma}
    for entry_id, entry in entries:
        if not entry.lemma:
            with_lemma[entry_id].forms += entry.forms
            with_lemma[entry_id].senses += entry.senses
    return [entry for _, entry in entries if entry.lemma]


def _sense_id(sense: _Sense, lemma: str) -> str:
    """The sense key, where the lexicon has one as metadata or inside the XML id."""
    if sense.key or not (fields := _KEY_IN_ID.search(sense.id)):
        return sense.key or sense.id
    # Editions escape the key's lemma in different ways, and the entry has it unescaped.
    return f"{lemma.lower().replace(' ', '_')}%{':'.join(fields.groups()).replace('-sp-', '_')}"
