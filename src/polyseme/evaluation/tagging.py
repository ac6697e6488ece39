"""Shared by the tasks that score an inventory's tags: the tag at a gold word, and the first sense."""

import bisect

from polyseme.errors import OptionError
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.analysis import Analyser
from polyseme.model.tagging.tags import Tag
from polyseme.model.tagging.targeting import Disambiguator


def require_inventory(model: SenseModel, task: str) -> str:
    """The name of the model's inventory."""
    labels = model.sense_table.labels
    if not (labels and labels.ids):
        raise OptionError(
            f"{task} needs senses tied to an inventory; train with --inventory and the default preset"
        )
    return labels.inventory


def tag_at(tags: list[Tag], start: int, end: int) -> Tag | None:
    """The first of a text's tags that overlaps those characters."""
    at = bisect.bisect_right(tags, start, key=lambda tag: tag.end)
    return tags[at] if at < len(tags) and tags[at].start < end else None


class FirstSenses:
    """The baseline that reads no text: a lemma's first sense in the inventory's order."""

    def __init__(self, model: SenseModel) -> None:
        self._table = model.sense_table
        self._disambiguator = Disambiguator(Analyser(model.tokenizer, self._table, None))

    def find(self, lemma: str, pos: str) -> str | None:
        rows = self._disambiguator.candidates(lemma, pos)
        return self._table.id_of(min(rows)) if rows else None
