"""Builds the static site: a page for each word, and index pages by ambiguity and by change."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polyseme.errors import InputError, OptionError
from polyseme.explore.change.figures import Share
from polyseme.explore.change.groups import sort_into_groups
from polyseme.explore.change.plot import lay_out
from polyseme.explore.change.ranking import Changes
from polyseme.explore.concordance.examples import Concordance, Examples, require_lines
from polyseme.explore.dating.dates import Order
from polyseme.explore.dating.periods import checked_step
from polyseme.explore.reading import Reading
from polyseme.explore.rendering import render
from polyseme.explore.site.folder import SiteFolder, page_name
from polyseme.explore.site.use_map import map_uses
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import Sense
from polyseme.support.files import PathLike
from polyseme.support.progress import Progress
from polyseme.text.readers.sources import Source

_NEIGHBOURS = 10  # Shown on each sense's card.
_MAX_CHANGED = 200  # Caps the pages added for words that change, and so the size of the site.


class _Card(NamedTuple):
    """A sense on its word's page. `share` is of the word's uses in this corpus."""

    sense: Sense
    share: float
    neighbours: list[str]
    examples: Examples


class _Row(NamedTuple):
    """A word in a list."""

    word: str
    uses: int
    shares: list[float]
    hints: list[str]


def build_site(
    model: SenseModel,
    corpus: Source,
    folder: PathLike,
    topn: int = 2000,
    words: Iterable[str] = (),
    lines: int = 8,
    by: str | None = None,
    period: str | int | None = None,
    date_order: Order | None = None,
    title: str = "Word senses",
    **options: Any,
) -> Path:
    """Writes a static site of `model`'s senses in `corpus` to `folder`, and returns its front page's path.

    The `topn` most ambiguous words get a page, and so do `words`. With `by`, so do those that change most.
    `by`, `period` and `date_order` are as in `measure_change`, and `lines` and `options` as in `concordance`.

    >>> polyseme.build_site(model, texts, "site", words=["bank"], title="Banks").name
    'index.html'
    """
    if by is None and (period or date_order):
        raise OptionError("--period and --date-order need --by")
    require_lines(lines)
    reading, step = Reading(corpus, **options), checked_step(period, date_order)
    site = SiteFolder(folder, reading.corpus.paths)
    evidence = dict(model.most_ambiguous(topn)) if topn else {}
    wanted = [*evidence, *map(model.headword, [words] if isinstance(words, str) else words)]
    changes = None
    if by is not None:
        changes = Changes(model, reading, sort_into_groups(reading, by, step, date_order))
        wanted += (word.word for word in changes.words[:_MAX_CHANGED] if word.flagged)
    if not wanted:
        raise OptionError("no word of this model has several senses; name the words to show with --word")
    senses = {word: model.headwords.senses(word) for word in wanted}
    found = Concordance(model, reading, np.concatenate(list(senses.values())), lines)
    pages = _Pages(model, found, senses, changes, {"title": title, "by": by})
    with site:
        rows = pages.write_words(site, reading.progress)
        pages.write_lists(site, rows, evidence)
    return site.path / "index.html"


class _Pages:
    def __init__(
        self,
        model: SenseModel,
        found: Concordance,
        senses: dict[str, list[int]],
        changes: Changes | None,
        names: dict[str, Any],
    ) -> None:
        self._model, self._found, self._changes = model, found, changes
        self._senses = {
            word: sorted(rows, key=lambda row: -found.counts[row])
            for word, rows in senses.items()
            if found.counts[rows].any()
        }
        if not self._senses:
            raise InputError(
                "the corpus has none of the words to show; give text like the model's, or --word"
            )
        self._ranked = {word.word: word for word in changes.words} if changes else {}
        self._common = names | {"links": {word: page_name(word) for word in self._senses}}

    def write_words(self, site: SiteFolder, progress: Progress) -> dict[str, _Row]:
        model, counts, rows = self._model, self._found.counts, {}
        seen = {word: [row for row in senses if counts[row]] for word, senses in self._senses.items()}
        keys = list(map(model.resolver.of_row, itertools.chain(*seen.values())))
        neighbours = ([word for word, _ in near] for near in model.neighbours.telling(keys, _NEIGHBOURS))
        for word, senses in seen.items():
            rows[word] = self._write_word(site, word, senses, list(itertools.islice(neighbours, len(senses))))
            progress("writing pages", len(rows), len(seen))
        return rows

    def _write_word(self, site: SiteFolder, word: str, rows: list[int], neighbours: list[list[str]]) -> _Row:
        table, found = self._model.sense_table, self._found
        senses = {sense.id: sense for sense in table.describe(np.array(self._senses[word]))}
        ids = list(map(table.id_of, rows))
        counts = found.counts[rows].tolist()
        samples = list(map(found.sample, rows))
        cards = [
            _Card(senses.pop(name), count / sum(counts), near, found.examples(row, sample))
            for row, name, count, near, sample in zip(rows, ids, counts, neighbours, samples, strict=True)
        ]
        page = render(
            "word.html",
            word=word,
            uses=sum(counts),
            cards=cards,
            unseen=list(senses.values()),
            dots=map_uses(ids, counts, samples),
            **self._change_of(word, ids),
            **self._common,
        )
        site.write(f"words/{page_name(word)}", page)
        # A word's own inflections are neighbours of all its senses, and so do not tell them apart.
        hints = [", ".join([near for near in card.neighbours if near[:4] != word[:4]][:2]) for card in cards]
        hints = [hint or card.sense.id for hint, card in zip(hints, cards, strict=True)]
        return _Row(word, sum(counts), [card.share for card in cards], hints)

    def _change_of(self, word: str, ids: list[str]) -> dict[str, Any]:
        if self._changes is None:
            return {"shares": [], "earliest": []}
        # In the cards' order, so that each sense keeps its colour.
        shares = sorted(self._changes.shares(word), key=lambda share: ids.index(share.sense))
        by_group: dict[str, list[Share]] = {}
        for share in shares:
            by_group.setdefault(share.group, []).append(share)
        return {
            "shares": by_group,
            "plot": lay_out(self._changes, word, shares),
            "change": self._ranked.get(word),
            "earliest": self._changes.earliest(word),
        }

    def write_lists(self, site: SiteFolder, rows: dict[str, _Row], evidence: dict[str, float]) -> None:
        uses = int(self._found.counts.sum())
        facts = self._common | {"method": self._model.provenance.method, "uses": uses}
        front_page = render("list.html", rows=rows.values(), evidence=evidence, changes=None, **facts)
        site.write("index.html", front_page)
        if self._changes:
            changed = [rows[word] for word in dict.fromkeys([*self._ranked, *rows]) if word in rows]
            site.write("change.html", render("list.html", rows=changed, changes=self._ranked, **facts))
