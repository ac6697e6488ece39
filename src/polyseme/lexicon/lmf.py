"""Reads WN-LMF, the XML of the Global WordNet Association, through the wn package."""

import tarfile
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

lazy import wn
lazy from wn import lmf, project
lazy from wn.compat import sensekey

from polyseme.errors import InputError
from polyseme.extras import require_extra
from polyseme.lexicon.inventory import Inventory, ListedSense, Relations, Synset, part_of_speech


def read_lmf(path: Path) -> Inventory:
    require_extra("lmf", "wn")
    try:
        lexicons = [
            lexicon
            for package in project.iterpackages(path)
            for lexicon in lmf.load(package.resource_file(), progress_handler=None)["lexicons"]
        ]
        if len(lexicons) != 1 or "extends" in lexicons[0]:
            raise InputError(f"{path} should hold one whole lexicon, not several or an extension; give one")
        return _inventory(lexicons[0])
    # wn checks required attributes with assert.
    except (
        wn.Error,
        OSError,
        EOFError,
        tarfile.TarError,
        zlib.error,
        LookupError,
        ValueError,
        AssertionError,
    ) as error:
        raise InputError(
            f"{path} is not valid WN-LMF ({error!r:.100}); it starts with an XML declaration and a DOCTYPE "
            "on a line each, in UTF-8 with no byte-order mark, and 'python -m wn validate' checks the rest. "
            "An archive of WordNet's database files must be a zip, or unpacked"
        ) from error


def _inventory(lexicon: Any) -> Inventory:
    records = lexicon.get("synsets", [])
    numbers = {record["id"]: number for number, record in enumerate(records)}
    synsets = [
        Synset(
            record["id"],
            part_of_speech(record.get("partOfSpeech", "")),
            "; ".join(_texts(record, "definitions")),
            _texts(record, "examples"),
        )
        for record in records
    ]
    links = [
        (number, relation)
        for number, record in enumerate(records)
        for relation in record.get("relations", [])
    ]
    ranked = []
    first_entries: dict[tuple[str, str], int] = {}
    forms: dict[tuple[str, str], list[str]] = defaultdict(list)
    for entry in lexicon.get("entries", []):
        lemma, pos = entry["lemma"]["writtenForm"], part_of_speech(entry["lemma"]["partOfSpeech"])
        forms[lemma.lower(), pos] += [form["writtenForm"] for form in entry.get("forms", [])]
        for sense in entry.get("senses", []):
            # Links may lead to senses as well as to synsets.
            number = numbers[sense["id"]] = numbers[sense["synset"]]
            synsets[number].pos = synsets[number].pos or pos
            count = sum(count["value"] for count in sense.get("counts", []))
            # Since version 1.4, senses may be numbered, across entries that differ only in case.
            order = first_entries.setdefault((lemma.lower(), pos), len(first_entries)), sense.get("n", 0)
            ranked.append((order, ListedSense(_sense_id(sense, lexicon), lemma, number, max(count, 0))))
            links += [(number, relation) for relation in sense.get("relations", [])]
    senses = [sense for _, sense in sorted(ranked, key=lambda pair: pair[0])]
    links = [(number, relation) for number, relation in links if relation["target"] in numbers]
    relations = Relations(
        [number for number, _ in links],
        [numbers[relation["target"]] for _, relation in links],
        [relation["relType"] for _, relation in links],
    )
    name, is_english = f"{lexicon['label']} {lexicon['version']}", lexicon["language"].split("-")[0] == "en"
    return Inventory(name, synsets, senses, dict(forms), relations, is_english)


def _texts(record: Any, field: str) -> list[str]:
    return [item["text"] for item in record.get(field, [])]


def _sense_id(sense: Any, lexicon: Any) -> str:
    """The sense key, where the lexicon has one: as metadata, or escaped in Open English WordNet's ids."""

    identifier = (sense.get("meta") or {}).get("identifier", "")
    if "%" in identifier:
        return str(identifier)
    if lexicon["id"] == "oewn" and "__" in sense["id"]:
        flavor = sensekey.SENSE_ID_LEXICONS.get(f"oewn:{lexicon['version']}", "oewn-v2")
        return sensekey.unescape(sense["id"].removeprefix("oewn-"), flavor=flavor)
    return str(sense["id"])
