"""Rewrites an edit file with another model's sense ids, and comments out edits that may no longer hold."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from polyseme.curation.edits import Edit, EditError, parse
from polyseme.curation.plan import Plan
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.support.outputs import OutputKind, start_of

CHECK, _ALREADY_MERGED = "# check:", "# Already one sense:"
# An edit is doubtful if more than this share of the uses came from another sense, or has split off.
_MAX_IMPURITY = 0.2


def edit_file_kind(model: SenseModel) -> OutputKind:
    """Recognises an edit file. "drop the kids at school" parses too, so some line must name a sense."""

    def is_about_a_sense(edit: Edit) -> bool:
        return edit.line.startswith((CHECK, _ALREADY_MERGED)) or any(
            "#" in sense or model.sense_table.find(sense) is not None for sense in edit.senses
        )

    def recognises(path: Path) -> bool:
        *whole_lines, _ = start_of(path).decode("utf-8-sig", "replace").split("\n")
        edits = [parse(Edit(str(path), line)) for line in whole_lines]
        return any(map(is_about_a_sense, edits))

    return OutputKind("an edit file", recognises)


class EditRewriter(NamedTuple):
    """`assignments` maps old senses to new. `origins` maps a new sense to the one it split from, or -1."""

    old: SenseModel
    new: SenseModel
    assignments: Indices
    origins: Indices

    def carry(self, edits: list[Edit]) -> list[str]:
        plan = Plan(self.old, edits)
        lines = {edit.place: self._line(edit, rows, plan) for edit, rows in plan.steps}
        originals = {edit.place: edit.line for edit in edits}
        # Edits that were valid for the old model may now conflict, as by dropping a word's last sense.
        while True:
            try:
                Plan(self.new, [parse(Edit(place, line)) for place, line in lines.items()])
                return list(lines.values())
            except EditError as error:
                lines[error.place] = f"{CHECK} {error.cause}: {originals[error.place]}"

    def _line(self, edit: Edit, rows: list[int], plan: Plan) -> str:
        for doubt in filter(None, (self._doubt(row, plan) for row in rows)):
            return f"{CHECK} {doubt}: {edit.line}"
        senses = list(dict.fromkeys(map(self.new.sense_table.id_of, self.assignments[rows].tolist())))
        if edit.verb == "merge" and len(senses) == 1:
            return f"{_ALREADY_MERGED} {edit.line}"
        return edit.about(senses)

    def _doubt(self, row: int, plan: Plan) -> str | None:
        old, new, target = self.old.sense_table, self.new.sense_table, self.assignments[row]
        if target < 0:
            return f"the new model lacks the word of {old.id_of(row)}"
        headwords = self.old.headwords.of_sense
        merged = np.flatnonzero((self.assignments == target) & (headwords == headwords[row]))
        others = merged[plan.assignments[merged] != plan.assignments[row]]
        if old.counts[others].sum() > _MAX_IMPURITY * old.counts[merged].sum():
            other = others[old.counts[others].argmax()]
            return f"{old.id_of(row)} and {old.id_of(other)} are both {new.id_of(target)}"
        split_off = np.flatnonzero(self.origins == row)
        if new.counts[split_off].sum() > _MAX_IMPURITY * new.counts[[*split_off, target]].sum():
            other = split_off[new.counts[split_off].argmax()]
            return f"{old.id_of(row)} has split into {new.id_of(target)} and {new.id_of(other)}"
        return None
