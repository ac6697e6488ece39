"""Finds benchmark data sets in a folder, by the file names that they are published under."""

import re
from pathlib import Path

from polyseme.errors import InputError
from polyseme.support.files import first_bytes, open_bytes
from polyseme.text.readers.sources import walk

# A task, a pattern for a file's name, and how many folders above that file its set is.
_FILE_PATTERNS = [
    ("scws", r"ratings\.txt", 0),
    ("pairs", r"combined\.(tab|csv)|simlex-999\.txt|wordsim353\.tsv", 0),
    ("analogies", r"questions-words\.txt", 0),
    ("wordrep", r"\d+-isa\.txt", 1),
    ("effect", r"goldstandard\.tff", 0),
    ("synonyms", r".*\.qst|(esl|rd|toefl|synonyms?)[-_ ]?\d*\.txt", 0),
    ("coarsewsd", r"classes_map\.txt", 2),
    ("wsd", r".*\.data\.xml", 0),
    ("wic", r"dev\.data\.txt", 2),
    ("mcl-wic", r"training\.en-en\.data", 1),
    ("wsi", r"dataset\.txt", 1),
    ("russe", r"train\.csv", 0),
    ("ewt", r"en_ewt-ud-(dev|test)\.conllu", 0),
    ("streusle", r"streusle\.ud_(dev|test)\.conllulex", 0),
]
_PARTS_OF_WSD_ALL = r"(senseval[23]|semeval20(07|13|15))\.data\.xml"


def find_sets(folder: Path) -> list[tuple[str, Path]]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; name the folder that holds the sets")
    files = set(walk(folder, set()))
    has_union = any(file.name == "ALL.data.xml" for file in files)
    wanted = sorted(file for file in files if not _is_skipped(file, files, has_union))
    found = [
        (task, _set_path(folder, file, levels))
        for task, pattern, levels in _FILE_PATTERNS
        for file in wanted
        if re.fullmatch(pattern, file.name, re.IGNORECASE)
    ]
    return list(dict.fromkeys(found))


def _set_path(folder: Path, file: Path, levels: int) -> Path:
    # MCL-WiC is published with a folder for each split.
    levels += file.match("training/training.en-en.data")
    return folder.joinpath(*file.relative_to(folder).parts[: -levels or None])


def _is_skipped(file: Path, files: set[Path], has_union: bool) -> bool:
    """Skips WordSim-353's second copy, the five WSD sets that ALL contains, and unrelated files."""
    if file.name == "train.csv":
        with open_bytes(file) as stream:
            return b"gold_sense_id" not in first_bytes(stream)
    if file.name == "dataset.txt":
        return file.with_name("key.txt") not in files
    if file.name == "combined.csv":
        return file.with_suffix(".tab") in files
    return has_union and bool(re.fullmatch(_PARTS_OF_WSD_ALL, file.name))
