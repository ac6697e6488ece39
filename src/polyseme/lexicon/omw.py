"""The Open Multilingual Wordnet (Bond and Foster 2013): other languages' lemmas for WordNet 3.0's synsets."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from polyseme.errors import InputError
from polyseme.lexicon.download import default_wordnet
from polyseme.lexicon.inventory import Inventory, ListedSense, Relations, Synset, part_of_speech
from polyseme.lexicon.wordnet import read_wordnet
from polyseme.support.files import file_name

# A synset, the row's language if given, its kind, and the other cells.
_ROW = re.compile(r"\s*(\d{8})-([nvasr]) *\t *(?:([a-z-]{2,3}):)?([\w:]+)\s*\t(.*)", re.IGNORECASE)
_ROW_WITH_ANY_DELIMITER = re.compile(r"\W*\d{8}-[nvasr]\W+(?:\w+:)?(?:lemma|def|exe)\b")
_HEADER = re.compile(r"#[^\t]*\t *([\w-]+)")
_OFFSET = re.compile(r"(\d{8})-([nvasr])$")
_LINES_SNIFFED = 20
# These stand for a meaning that the language has no word for.
_GAPS = ("GAP!", "PSEUDOGAP!")
# Real files have a few offsets that no WordNet has. Another version lacks far more.
_MAX_STRAY_SHARE = 0.02


def is_omw(lines: Sequence[str]) -> bool:
    return any(map(_ROW_WITH_ANY_DELIMITER.match, lines[:_LINES_SNIFFED]))


def read_omw(lines: Sequence[str], path: Path) -> Inventory:
    """Reads a `.tab` file, whose rows look like `09213565-n  fra:lemma  rive`."""
    rows = list(_rows(lines, path))
    languages = {language for _, language, kind, _ in rows if kind == "lemma"}
    if len(languages) > 1:
        raise InputError(f"{path} has lemmas in {', '.join(sorted(languages)):.200}; give one language")
    texts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for synset, language, kind, text in rows:
        if text and text not in _GAPS and (language in languages or "" in languages):
            texts[synset][kind].append(text)
    synsets = [Synset(name, name[-1], "; ".join(own["def"]), own["exe"]) for name, own in texts.items()]
    senses = [
        ListedSense(f"{lemma.replace(' ', '_')}%{name}", lemma, number)
        for number, (name, own) in enumerate(texts.items())
        for lemma in dict.fromkeys(own["lemma"])
    ]
    inventory = Inventory(file_name(path), synsets, senses, {}, is_english="eng" in languages)
    return linked_to_princeton(inventory, path)


def _rows(lines: Sequence[str], path: Path) -> Iterator[tuple[str, str, str, str]]:
    """Each row's synset, language, kind and text."""
    # A row that names no language has that of the first line: "# Name  fra  URL  licence".
    usual = header[1] if (header := _HEADER.match(lines[0])) else ""
    for number, line in enumerate(lines, 1):
        if row := _ROW.match(line):
            offset, pos, language, kind, rest = row.groups(usual)
            first, *others = rest.split("\t")
            # Definitions and examples are numbered.
            text = " ".join(others) if kind.lower() != "lemma" and first.strip().isdigit() else first
            synset = f"{offset}-{part_of_speech(pos)}"
            yield synset, language.lower(), kind.lower(), " ".join(text.replace("_", " ").split())
        elif line.strip() and not line.lstrip().startswith("#"):
            raise InputError(
                f"{path}, line {number}, is no row of an Open Multilingual Wordnet file; "
                "write a synset such as 09213565-n, a kind such as fra:lemma and a text, with tabs between"
            )


def linked_to_princeton(inventory: Inventory, path: Path) -> Inventory:
    """Adds WordNet 3.0's relations, glosses and sense order to synsets whose ids end in its offsets."""
    folder = default_wordnet()
    princeton = read_wordnet(folder)
    originals = {synset.id: number for number, synset in enumerate(princeton.synsets)}
    offsets = {
        number: f"{found[1]}-{part_of_speech(found[2])}"
        for number, synset in enumerate(inventory.synsets)
        if (found := _OFFSET.search(synset.id))
    }
    # Offsets from 80000000 up are kept for the synsets that a language adds.
    strays = sum(offset not in originals and offset < "8" for offset in offsets.values())
    if strays > _MAX_STRAY_SHARE * len(offsets):
        raise InputError(
            f"{path} names synsets by the offsets of Princeton's WordNet 3.0, and {folder} lacks {strays:,} "
            "of them; set WNSEARCHDIR to Princeton's or NLTK's copy of 3.0, since Debian's offsets differ"
        )
    shared = {originals[offset]: number for number, offset in offsets.items() if offset in originals}

    # Synsets with no word in this language stay in the graph, since they connect those that have one.
    synsets, numbers = list(inventory.synsets), []
    for original, english in enumerate(princeton.synsets):
        numbers.append(shared.get(original, len(synsets)))
        if original not in shared:
            synsets.append(Synset(english.id, english.pos, ""))
        if not (synset := synsets[numbers[-1]]).definition and original in shared:
            synset.english_gloss = english.definition
    _define_undefined(synsets, inventory)
    own, inherited = inventory.relations, princeton.relations
    relations = Relations(
        [*own.sources, *(numbers[source] for source in inherited.sources)],
        [*own.targets, *(numbers[target] for target in inherited.targets)],
        [*own.kinds, *inherited.kinds],
    )

    # The files list senses by offset. How common a meaning is in English is a better guess at their order.
    tags: Counter[int] = Counter()
    for sense in princeton.senses:
        tags[numbers[sense.synset]] += sense.count
    senses = sorted(inventory.senses, key=lambda sense: (sense.lemma.lower(), -tags[sense.synset]))
    forms = {**princeton.forms, **inventory.forms} if inventory.is_english else inventory.forms
    return dataclasses.replace(inventory, synsets=synsets, senses=senses, forms=forms, relations=relations)


def _define_undefined(synsets: list[Synset], inventory: Inventory) -> None:
    """Training needs words of the corpus's language, so synonyms stand in for a missing definition."""
    synonyms = defaultdict(list)
    for sense in inventory.senses:
        synonyms[sense.synset].append(sense.lemma)
    for number, lemmas in synonyms.items():
        synset = synsets[number]
        english = synset.english_gloss if inventory.is_english else ""
        synset.definition = synset.definition or english or ", ".join(lemmas)
