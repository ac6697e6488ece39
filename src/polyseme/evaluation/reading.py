"""Helpers for parsing benchmark files, with errors that name the file and line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.support.files import PathLike, open_text
from polyseme.text.readers.delimited import split_cells


class Use(NamedTuple):
    text: str
    span: tuple[int, int]


def numbered_lines(path: PathLike, *usual_names: str, keeps_tabs: bool = False) -> Iterator[tuple[str, str]]:
    """Yields ("FILE, line N,", line) for each non-blank line. In a folder, it reads one of `usual_names`."""
    file = next((Path(path, name) for name in usual_names if Path(path, name).is_file()), path)
    if usual_names and Path(file).is_dir():
        raise InputError(f"{path} has no {' or '.join(usual_names)}; name the set's file")
    with open_text(file, option="") as stream:
        for number, line in enumerate(stream, 1):
            if not line.isspace() or (keeps_tabs and "\t" in line):
                yield f"{file}, line {number},", line.rstrip("\n")


def lines_with_answers(data: Path) -> Iterator[tuple[str, str, str]]:
    """Yields (location, line, answer) from NAME.data.txt and the parallel NAME.gold.txt."""
    gold = data.with_name(data.name.replace(".data.", ".gold."))
    lines, answers = list(numbered_lines(data)), list(numbered_lines(gold))
    if len(lines) != len(answers):
        raise InputError(f"{data} has {len(lines)} lines and {gold} has {len(answers)}; they should match")
    return ((place, line, answer.strip()) for (place, line), (_, answer) in zip(lines, answers, strict=True))


@contextmanager
def parsing(place: str, expected: str) -> Iterator[None]:
    """Turns a ValueError into an InputError that says what the line at `place` should be."""
    try:
        yield
    except ValueError:
        raise InputError(f"{place} should {expected}") from None


def cells(line: str, delimiter: str) -> list[str]:
    """Splits a delimited line, dropping quotes and trailing empty cells, and normalising whitespace."""
    return [" ".join(cell.split()) for cell in split_cells(line.rstrip(f"{delimiter} \t"), delimiter)]


def token_span(text: str, index: str) -> tuple[int, int]:
    """The character span of a token in space-separated text. A bad index is a ValueError."""
    tokens, at = text.split(" "), int(index)
    if not 0 <= at < len(tokens):
        raise ValueError(index)
    start = sum(len(token) + 1 for token in tokens[:at])
    return start, start + len(tokens[at])


def marked_use(text: str, start: int, end: int) -> Use:
    """A span with no word in it is a ValueError. So is a space at its edge, a sign of shifted offsets."""
    word = text[start:end]
    if not (0 <= start < end <= len(text) and word == word.strip() and any(map(str.isalnum, word))):
        raise ValueError(start, end)
    return Use(text, (start, end))


def require_items[Item](items: list[Item], path: PathLike) -> list[Item]:
    if not items:
        raise InputError(f"{path} has no items for this task; check the path and the task's name")
    return items
