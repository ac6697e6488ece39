"""Gathers what a word's page shows: its senses, their map and plot, and the list of its uses."""

import shlex
from typing import Any, NamedTuple

import numpy as np

from polyseme.explore.change.figures import Share
from polyseme.explore.change.groups import Groups
from polyseme.explore.change.plot import THIN, lay_out
from polyseme.explore.change.ranking import Changes
from polyseme.explore.concordance.examples import Concordance, Examples
from polyseme.explore.concordance.sheet import HEADER
from polyseme.explore.concordance.uses import CONFIDENT, CONTEXT_CHARACTERS, Use
from polyseme.explore.site.excerpts import WIDER_CONTEXT, Excerpts
from polyseme.explore.site.listing import Uses
from polyseme.explore.site.use_map import map_uses
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import Sense
from polyseme.support.inert import inert
from polyseme.support.ragged import offsets_of

_LABEL_WORDS, _HINT_WORDS = 4, 2
_PLOT_WIDTHS = 700, 344  # A phone gets a plot of its own, since shrinking the other would shrink its text.


class Card(NamedTuple):
    """A sense on its word's page. `share` is of the word's uses in this corpus, and `telling` from it."""

    sense: Sense
    share: float
    telling: list[str]
    neighbours: list[str]
    examples: Examples

    @property
    def label(self) -> str:
        """Empty if the sense has no gloss, and too few uses for collocates."""
        return self.sense.gloss or ("near " + ", ".join(self.telling) if self.telling else "")

    @property
    def hint(self) -> str:
        """A few words, for the lists."""
        return ", ".join(self.telling[:_HINT_WORDS]) or self.label or self.sense.id


class WordPages:
    def __init__(
        self,
        model: SenseModel,
        found: Concordance,
        uses: Uses,
        excerpts: Excerpts,
        dating: tuple[Groups, Changes] | None,
    ) -> None:
        self._model, self._found, self._uses, self._excerpts = model, found, uses, excerpts
        self._groups, self._changes = dating or (None, None)
        self._ranked = {word.word: word for word in self._changes.words} if self._changes else {}
        self._by_sense = np.argsort(uses["sense"], stable=True)
        self._offsets = offsets_of(uses["sense"][self._by_sense], len(model.sense_table))

    def values(self, word: str, rows: list[int], neighbours: list[list[str]]) -> dict[str, Any]:
        """For word.html. `rows` are the senses that the corpus has, the commonest first."""
        table, found = self._model.sense_table, self._found
        senses = {sense.id: sense for sense in table.describe(np.array(self._model.headwords.senses(word)))}
        ids, counts = list(map(table.id_of, rows)), found.counts[rows].tolist()
        samples = list(map(found.sample, rows))
        columns = rows, ids, counts, found.telling_collocates(rows, _LABEL_WORDS), neighbours, samples
        cards = [
            Card(senses.pop(name), count / sum(counts), telling, near, found.examples(row, sample))
            for row, name, count, telling, near, sample in zip(*columns, strict=True)
        ]
        return {
            "word": word,
            "uses": sum(counts),
            "cards": cards,
            "unseen": list(senses.values()),
            "dots": map_uses(ids, counts, samples),
            "listing": self._listing(word, rows, ids),
            "command": f"polyseme concordance MODEL CORPUS --word {shlex.quote(word)} -o uses.csv",
            "confident": CONFIDENT,
        } | self._change_of(word, cards)

    def _listing(self, word: str, rows: list[int], ids: list[str]) -> dict[str, Any]:
        """The uses as columns, in the corpus's order, for scripts/uses.js."""
        runs = [self._by_sense[self._offsets[row] : self._offsets[row + 1]] for row in rows]
        numbers = np.concatenate(runs)
        order = np.argsort(numbers)
        uses = self._uses[numbers[order]]
        return {
            "word": inert(word),
            "header": HEADER,
            "reaches": [CONTEXT_CHARACTERS, WIDER_CONTEXT],
            "senses": list(map(inert, ids)),
            "sense": np.repeat(np.arange(len(rows)), list(map(len, runs)))[order].tolist(),
            "thousandths": (uses["probability"].astype(np.float64) * 1000).astype(int).tolist(),
            **self._excerpts.places(numbers[order]),
            **self._dates(uses["document"].astype(np.int64)),
        }

    def _dates(self, documents: Indices) -> dict[str, Any]:
        """`dates` has each distinct value with its group, in order, and `date` indexes it or is past it."""
        if (groups := self._groups) is None:
            return {}
        units = groups.units[documents]
        values = np.where(units < 0, -1, groups.value_of_unit[units])
        distinct, firsts, numbers = np.unique(values, return_index=True, return_inverse=True)
        units, times = units[firsts], groups.of_unit if groups.timestamps is None else groups.timestamps
        order = np.lexsort((times[units], distinct < 0))
        dates = [
            (inert(groups.value_of(units[at])), inert(groups.names[groups.of_unit[units[at]]]))
            for at in order[distinct[order] >= 0].tolist()
        ]
        return {"dates": dates, "date": np.argsort(order)[numbers].tolist()}

    def _change_of(self, word: str, cards: list[Card]) -> dict[str, Any]:
        if (changes := self._changes) is None:
            return {"shares": {}, "earliest": {}, "change": None, "moves": []}
        shares, ids, change = changes.shares(word), [card.sense.id for card in cards], self._ranked.get(word)
        by_group: dict[str, dict[str, Share]] = {group: {} for group in changes.groups}
        for share in shares:
            by_group[share.group][share.sense] = share
        earliest: dict[str, list[tuple[str, Use]]] = {}
        for date, use in changes.earliest(word):
            earliest.setdefault(use.sense, []).extend([(date, use)] * (use.probability >= CONFIDENT))
        labels = {card.sense.id: card.label for card in cards if card.label}
        is_flagged = bool(change and change.flagged)
        return {
            "shares": by_group if shares else {},
            "figures": [Share._fields, *map(_as_cells, shares)],
            "plots": [lay_out(changes, word, shares, labels, width, ids) for width in _PLOT_WIDTHS],
            "thin_uses": THIN,
            "thin_groups": set(changes.thin),
            "documents": dict(zip(changes.groups, changes.documents, strict=True)),
            "left_out": changes.left_out,
            "change": change,
            "moves": [(ids.index(move.sense), move) for move in changes.moves(word)] if change else [],
            "turn": changes.turn(word) if is_flagged else None,
            "contrast": changes.contrast(word) if is_flagged else [],
            "earliest": earliest,
        }


def _as_cells(share: Share) -> list[str | float]:
    return [inert(value) if isinstance(value, str) else round(value, 4) for value in share]
