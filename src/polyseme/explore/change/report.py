"""Writes the change results of chosen words as JSON, CSV or an SVG plot."""

from collections.abc import Iterable
from typing import Any

from polyseme.explore.change.figures import Findings, Share, WordChange
from polyseme.explore.change.plot import lay_out
from polyseme.explore.rendering import render
from polyseme.support.files import PathLike
from polyseme.support.outputs import OutputKind
from polyseme.support.sheets import csv_kind, require_format, write_csv, write_json, write_text

_CSV_HEADER = (*WordChange._fields, *("sense_uses" if name == "uses" else name for name in Share._fields))
REPORT_FILES = {
    ".csv": csv_kind("a change report", _CSV_HEADER),
    ".json": OutputKind.starting_with("a change report", rb'\{"groups": \[.*\], "records_left_out": '),
    ".svg": OutputKind.starting_with(
        "a plot of change", rb'<svg [^>]* viewBox="0 0 700 \d+" font-family="sans-serif" color="#222">'
    ),
}


class ChangeReport:
    """A word that was not ranked, for want of uses or of a second sense, has only its shares."""

    def __init__(self, changes: Findings, words: Iterable[str]) -> None:
        self.changes = changes
        self.shares = {word: changes.shares(word) for word in words}
        ranked = {entry.word: entry._asdict() for entry in changes.words}
        self.figures = {
            word: ranked.get(word) or dict.fromkeys(WordChange._fields) | {"word": word}
            for word in self.shares
        }

    def as_dict(self) -> dict[str, Any]:
        changes = self.changes
        return {
            "groups": changes.groups,
            "records_left_out": changes.left_out,
            "words_ranked": len(changes.words),
            "words_flagged": sum(word.flagged for word in changes.words),
            "words": [self.figures[word] | self._details(word) for word in self.shares],
        }

    def _details(self, word: str) -> dict[str, Any]:
        earliest = [{"date": date} | use._asdict() for date, use in self.changes.earliest(word)]
        return {"shares": [share._asdict() for share in self.shares[word]], "earliest": earliest}

    def write(self, path: PathLike) -> None:
        """Writes the format that `path` ends in: .csv, .json or .svg."""
        match require_format(path, REPORT_FILES):
            case ".json":
                write_json(path, self.as_dict())
            case ".csv":
                figures = self.figures
                rows = ((*figures[word].values(), *share) for word in figures for share in self.shares[word])
                write_csv(path, _CSV_HEADER, rows)
            case ".svg":
                plots = [lay_out(self.changes, word, shares) for word, shares in self.shares.items()]
                write_text(path, render("plots.svg", plots=plots))
