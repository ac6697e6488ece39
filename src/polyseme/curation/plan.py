"""Checks an edit file against a model, and works out what becomes of each sense."""

from collections.abc import Iterable

import numpy as np

from polyseme.curation.edits import Edit
from polyseme.errors import UnknownKeyError
from polyseme.model.sense_model import SenseModel
from polyseme.support.ragged import owners

DROPPED = -1


class Plan:
    """Sense i merges into `assignments[i]`, or is DROPPED. `ids` and `glosses` are by surviving sense.

    An id in the file means the model's sense of that id, or else the one that an earlier line gave that name.
    """

    def __init__(self, model: SenseModel, edits: Iterable[Edit]) -> None:
        self._model = model
        self._table = model.sense_table
        self.assignments = np.arange(len(self._table))
        self._named_rows: dict[str, int] = {}
        self._texts: dict[str, list[tuple[int, str, Edit]]] = {"name": [], "gloss": []}
        self._drops: dict[int, Edit] = {}
        self.steps = [(edit, self._apply(edit)) for edit in edits]
        self.ids, self.glosses = self._texts_by_target("name"), self._texts_by_target("gloss")
        self._require_distinct_ids()
        self._require_a_sense_for_each_word()

    def _apply(self, edit: Edit) -> list[int]:
        """Applies one edit, and returns the senses that it names."""
        named = rows = [self._row(sense, edit) for sense in edit.senses]
        if edit.verb == "name":
            prefix = f"{self._model.headwords.names[self._model.headwords.of_sense[rows[0]]]}#"
            name = edit.text.removeprefix(prefix)
            if not name or "#" in name or not name.isprintable():
                raise edit.error(f"{name!r} cannot be a name; leave out # and control characters")
            new_id = prefix + name
            self._named_rows[new_id] = rows[0]
            self._texts["name"].append((rows[0], new_id, edit))
        elif edit.verb == "gloss":
            self._texts["gloss"].append((rows[0], edit.text, edit))
        elif edit.verb and (rows := [row for row in rows if row not in self._drops]):
            if edit.verb == "merge":
                self._require_siblings(rows, edit)
            moved = np.flatnonzero(np.isin(self.assignments, self.assignments[rows]))
            self.assignments[moved] = self.assignments[rows[0]] if edit.verb == "merge" else DROPPED
            self._drops |= dict.fromkeys(moved.tolist() if edit.verb == "drop" else (), edit)
        return named

    def _row(self, sense: str, edit: Edit) -> int:
        try:
            is_given = sense in self._named_rows and self._table.find(sense) is None
            row = self._named_rows[sense] if is_given else self._model.resolver.require(sense).sense
        except UnknownKeyError as error:
            raise edit.error(error) from None
        if row is None:
            example = self._model.senses(sense)[0].id
            raise edit.error(f"{sense!r} is a word; name one of its senses, such as {example}")
        if row in self._drops and edit.verb != "drop":
            raise edit.error(f"{sense} was dropped at {self._drops[row].place}")
        return row

    def _require_siblings(self, rows: list[int], edit: Edit) -> None:
        members = np.flatnonzero(np.isin(self.assignments, self.assignments[rows])).tolist()
        parts_of_speech = set(map(self._table.pos_of, members)) - {None}
        if len(set(self._model.headwords.of_sense[rows])) > 1 or len(parts_of_speech) > 1:
            raise edit.error("only senses of one word and one part of speech can be merged")

    def _texts_by_target(self, verb: str) -> dict[int, str]:
        texts: dict[int, str] = {}
        for row, text, edit in self._texts[verb]:
            target = int(self.assignments[row])
            if target != DROPPED and texts.setdefault(target, text) != text:
                raise edit.error(f"this sense already has the {verb} {texts[target]!r}; keep one of the two")
        return texts

    def _require_distinct_ids(self) -> None:
        holders: dict[str, int] = {}
        for row, new_id, edit in self._texts["name"]:
            target, other = int(self.assignments[row]), self._table.find(new_id)
            # A merged sense's old id still stands for the sense that took it in.
            survivor = DROPPED if other is None else int(self.assignments[other])
            is_taken = survivor not in (DROPPED, target) and survivor not in self.ids
            if target != DROPPED and (is_taken or holders.setdefault(new_id, target) != target):
                raise edit.error(f"another sense is called {new_id}; merge them, or choose another name")

    def _require_a_sense_for_each_word(self) -> None:
        matcher, words = self._table.matcher, self._table.vocabulary.words
        left = np.bincount(owners(matcher.offsets), self.assignments[matcher.senses] != DROPPED)[: len(words)]
        if not left.all():
            word = int(left.argmin())
            edit = self._drops[int(matcher.candidates(word)[-1])]
            raise edit.error(f"this would leave {words[word]!r} with no sense; keep one")
