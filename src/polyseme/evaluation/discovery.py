"""Finds evaluation sets in a folder, by the file names that their makers gave them."""

import re
from pathlib import Path

from polyseme.errors import InputError
from polyseme.text.readers.sources import walk

# A task, a pattern for a file's name, and how many folders above that file its set is.
_SIGNS = [
    ("scws", r"ratings\.txt", 0),
    ("pairs", r"combined\.(tab|csv)|simlex-999\.txt|wordsim353\.tsv", 0),
    ("analogies", r"questions-words\.txt", 0),
    ("wordrep", r"\d+-isa\.txt", 1),
    ("effect", r"goldstandard\.tff", 0),
    ("synonyms", r".*\.qst|(esl|rd|toefl|synonyms?)[-_ ]?\d*\.txt", 0),
    ("coarsewsd", r"classes_map\.txt", 2),
    ("wsd", r".*\.data\.xml", 0),
    ("wic", r"dev\.data\.txt", 2),
    ("wsi", r"dataset\.txt", 1),
]
_IN_THE_UNION = r"(senseval[23]|semeval20(07|13|15))\.data\.xml"


def find_sets(folder: Path) -> list[tuple[str, Path]]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; name the folder that holds the sets")
    files = set(walk(folder, set()))
    has_union = any(file.name == "ALL.data.xml" for file in files)
    wanted = sorted(file for file in files if not _is_passed_over(file, files, has_union))
    found = [
        (task, folder.joinpath(*file.relative_to(folder).parts[: -levels or None]))
        for task, pattern, levels in _SIGNS
        for file in wanted
        if re.fullmatch(pattern, file.name, re.IGNORECASE)
    ]
    return list(dict.fromkeys(found))


def _is_passed_over(file: Path, files: set[Path], has_union: bool) -> bool:
    """WordSim-353 comes in two forms, five WSD sets have a union, and dataset.txt is a common name."""
    if file.name == "dataset.txt":
        return file.with_name("key.txt") not in files
    if file.name == "combined.csv":
        return file.with_suffix(".tab") in files
    return has_union and bool(re.fullmatch(_IN_THE_UNION, file.name))
