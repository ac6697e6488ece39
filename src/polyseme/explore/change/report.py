"""Writes the change results of chosen words as JSON, CSV or an SVG plot."""

from collections.abc import Iterable, Iterator
from typing import Any

from polyseme.explore.change.figures import Findings, Move, Share, WordChange
from polyseme.explore.change.plot import lay_out
from polyseme.explore.concordance.uses import Use
from polyseme.explore.rendering import render
from polyseme.support.files import PathLike
from polyseme.support.outputs import OutputKind
from polyseme.support.sheets import csv_kind, require_format, write_csv, write_json, write_text

_DISTANCES = "distance", "distance_p"
_FIRST_COLUMNS = WordChange._fields[: -len(_DISTANCES)]
_LAST_COLUMNS = *_DISTANCES, "turn", "sense_label", "group_documents"
_SHARE_COLUMNS = tuple("sense_uses" if name == "uses" else name for name in Share._fields)
REPORT_FILES = {
    ".csv": csv_kind("a change report", (*_FIRST_COLUMNS, *_SHARE_COLUMNS), _LAST_COLUMNS),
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
            "records_outside_periods": changes.outside,
            "documents": dict(zip(changes.groups, changes.documents, strict=True)),
            "thin_groups": changes.thin,
            "words_ranked": len(changes.words),
            "words_flagged": sum(word.flagged for word in changes.words),
            "words": [self.figures[word] | self._details(word) for word in self.shares],
        }

    def _details(self, word: str) -> dict[str, Any]:
        changes, turn = self.changes, self.changes.turn(word)
        return {
            "shares": [share._asdict() for share in self.shares[word]],
            "earliest": _dated(changes.earliest(word)),
            "turn": turn and turn._asdict(),
            "moves": [dict(zip(Move._fields[:-1], move, strict=False)) for move in changes.moves(word)],
            "contrast": _dated(changes.contrast(word)),
        }

    def _rows(self) -> Iterator[tuple[object, ...]]:
        """A row with no share stands for an empty period, or for a ranked word that has one sense."""
        changes, no_share = self.changes, (None,) * len(_SHARE_COLUMNS)
        sizes = dict(zip(changes.groups, changes.documents, strict=True))
        empty = [(None, group, 0, *no_share[3:]) for group, size in sizes.items() if not size]
        for word, figures in self.figures.items():
            first, last = ([figures[name] for name in names] for names in (_FIRST_COLUMNS, _DISTANCES))
            turn, labels = changes.turn(word), changes.labels(word)
            shares: list[Any] = self.shares[word] or [no_share] * (figures["distance"] is not None)
            for share in shares and shares + empty:
                yield *first, *share, *last, turn and turn.after, labels.get(share[0]), sizes.get(share[1])

    def write(self, path: PathLike) -> None:
        """Writes the format that `path` ends in: .csv, .json or .svg."""
        match require_format(path, REPORT_FILES):
            case ".json":
                write_json(path, self.as_dict())
            case ".csv":
                write_csv(path, (*_FIRST_COLUMNS, *_SHARE_COLUMNS, *_LAST_COLUMNS), self._rows())
            case ".svg":
                plots = [
                    lay_out(self.changes, word, shares, self.changes.labels(word))
                    for word, shares in self.shares.items()
                ]
                write_text(path, render("plots.svg", plots=plots))


def _dated(uses: list[tuple[str, Use]]) -> list[dict[str, Any]]:
    return [{"date": date} | use._asdict() for date, use in uses]
