"""Finds evaluation sets in a folder, by the file names that their makers gave them."""

import os
import re
from pathlib import Path

# A task, a pattern for the end of a file's path, and how many folders above that file its set is.
_SIGNS = [
    ("scws", r"ratings\.txt", 0),
    ("pairs", r"combined\.(tab|csv)|simlex-999\.txt|wordsim353\.tsv", 0),
    ("analogies", r"questions-words\.txt", 0),
    ("wordrep", r"\d+-isa\.txt", 1),
    ("effect", r"goldstandard\.tff", 0),
    ("synonyms", r"[^/]*\.qst|(esl|rd|toefl|synonyms?)([-_\d][^/]*)?\.txt", 0),
    ("coarsewsd", r"classes_map\.txt", 2),
    ("wsd", r"[^/]*\.data\.xml", 0),
    ("wic", r"dev/dev\.data\.txt", 2),
    ("wsi", r"dataset\.txt", 1),
]


def find_sets(folder: Path) -> list[tuple[str, Path]]:
    files = sorted(
        Path(inner, name) for inner, _, names in os.walk(folder, followlinks=True) for name in names
    )
    found = []
    for task, pattern, levels in _SIGNS:
        matches = [
            file for file in files if re.search(f"/({pattern})$", f"/{file.as_posix()}", re.IGNORECASE)
        ]
        paths = [file.parents[levels - 1] if levels else file for file in _without_repeats(matches)]
        found += [(task, path if path.is_relative_to(folder) else folder) for path in dict.fromkeys(paths)]
    return found


def _without_repeats(files: list[Path]) -> list[Path]:
    """WordSim-353 comes in two forms, and the WSD sets with their union."""
    unions = [file for file in files if file.name == "ALL.data.xml"]
    return unions or [
        file for file in files if file.suffix != ".csv" or file.with_suffix(".tab") not in files
    ]
