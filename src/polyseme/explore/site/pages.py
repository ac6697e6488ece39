"""Builds the static site: a page for each word, and index pages by ambiguity and by change."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polyseme.errors import InputError, OptionError
from polyseme.explore.change.figures import Move
from polyseme.explore.change.groups import sort_into_groups
from polyseme.explore.change.ranking import Changes
from polyseme.explore.concordance.examples import Concordance, require_lines
from polyseme.explore.dating.dates import Order
from polyseme.explore.dating.periods import checked_step
from polyseme.explore.reading import Reading
from polyseme.explore.rendering import render
from polyseme.explore.site.evidence import rank_by_evidence
from polyseme.explore.site.excerpts import Excerpts
from polyseme.explore.site.folder import SiteFolder, page_name
from polyseme.explore.site.listing import Listing
from polyseme.explore.site.spellings import words_without_pages
from polyseme.explore.site.word_page import Card, WordPages
from polyseme.kernels.tables import Indices
from polyseme.model.search.neighbours import checked_topn
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike
from polyseme.text.readers.sources import Source

_NEIGHBOURS = 10  # Looked up for each sense's card.
_MAX_CHANGED = 200  # Caps the pages added for words that change, and so the size of the site.
_HINTS, _MIN_HINTED_SHARE = 4, 0.02  # Senses named in a word's row. A rarer one is often a few wrong tags.


class _Row(NamedTuple):
    """A word in a list. `moves` has the rank and hint of the senses that rose and fell most."""

    word: str
    uses: int
    shares: list[float]
    hints: list[str]
    moves: list[tuple[int, str, Move]]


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

    The `topn` words with most evidence of several senses in `corpus` get a page, and so do `words`. With
    `by`, so do those that change most. `by`, `period` and `date_order` are as in `measure_change`, and
    `lines` and `options` as in `concordance`.

    >>> polyseme.build_site(model, texts, "site", words=["bank"], title="Banks").name
    'index.html'
    """
    if by is None and (period or date_order):
        raise OptionError("--period and --date-order need --by")
    require_lines(lines)
    topn = topn and checked_topn(topn)
    reading, step = Reading(corpus, **options), checked_step(period, date_order)
    site = SiteFolder(folder, reading.corpus.paths)
    wanted = list(map(model.headword, [words] if isinstance(words, str) else words))
    if not (wanted or (model.headwords.has_siblings().any() and (topn or by is not None))):
        raise OptionError("no word of this model has several senses; name the words to show with --word")
    groups = None if by is None else sort_into_groups(reading, by, step, date_order)
    changes = None if groups is None else Changes(model, reading, groups)
    ranked = {word.word: word for word in changes.words} if changes else {}
    wanted += (word for word in itertools.islice(ranked, _MAX_CHANGED) if ranked[word].flagged)
    evidence = rank_by_evidence(model, reading) if topn else {}
    senses = {word: model.headwords.senses(word) for word in _with_the_best(wanted, evidence, topn)}
    listing, rows = Listing(len(model.sense_table)), np.fromiter(itertools.chain(*senses.values()), np.int64)
    found = Concordance(model, reading, rows, lines, on_uses=listing.add)
    senses = _found_senses(senses, found.counts)
    common = {
        "title": title,
        "by": by,
        "is_timeline": bool(changes and changes.positions),
        "has_distances": bool(changes and changes.has_distances),
        "links": {word: page_name(word) for word in senses},
    }
    with site:
        uses = listing.uses()
        pages = WordPages(model, found, uses, Excerpts(reading, uses, site), groups, changes)
        listed = {}
        for (word, own), near in zip(senses.items(), _neighbours(model, senses, found.counts), strict=True):
            values = pages.values(word, own, near, ranked.get(word))
            site.write(f"words/{page_name(word)}", render("word.html", **values, **common))
            listed[word] = _as_row(word, values["cards"], values["moves"])
            reading.progress("writing pages", len(listed), len(senses))
        common["others"] = site.write_data(words_without_pages(model, reading, found.counts, senses))
        site.write(
            "index.html", render("list.html", rows=listed.values(), evidence=evidence, changes=None, **common)
        )
        if changes:
            changed = [listed[word] for word in dict.fromkeys([*ranked, *listed]) if word in listed]
            site.write("change.html", render("list.html", rows=changed, changes=ranked, **common))
    return site.path / "index.html"


def _with_the_best(wanted: list[str], evidence: dict[str, float], topn: int) -> list[str]:
    """Adds the first `topn` words of `evidence`, and puts all in its order."""
    ranks = {word: rank for rank, word in enumerate(evidence)}
    return sorted([*itertools.islice(evidence, topn), *wanted], key=lambda word: ranks.get(word, len(ranks)))


def _found_senses(senses: dict[str, list[int]], counts: Indices) -> dict[str, list[int]]:
    """The words that the corpus has, with those of their senses that it has, the commonest first."""
    found = {
        word: sorted(filter(counts.__getitem__, rows), key=lambda row: -counts[row])
        for word, rows in senses.items()
        if counts[rows].any()
    }
    if not found:
        raise InputError("the corpus has none of the words to show; give text like the model's, or --word")
    return found


def _neighbours(
    model: SenseModel, senses: dict[str, list[int]], counts: Indices
) -> Iterator[list[list[str]]]:
    """For each word, its senses' neighbours in the model, less those that this corpus lacks."""
    headwords = model.headwords
    present = {headwords.names[word] for word in np.unique(headwords.of_sense[counts > 0]).tolist()}
    terms = list(map(model.resolver.of_row, itertools.chain(*senses.values())))
    lists = (
        [word for word, _ in near if word in present] for near in model.neighbours.telling(terms, _NEIGHBOURS)
    )
    return (list(itertools.islice(lists, len(rows))) for rows in senses.values())


def _as_row(word: str, cards: list[Card], moves: list[tuple[int, Move]]) -> _Row:
    hints = [card.hint for card in cards[:_HINTS] if card.share >= _MIN_HINTED_SHARE]
    widest = [
        (rank, cards[rank].sense.gloss or cards[rank].hint, move) for rank, move in moves[:1] + moves[1:][-1:]
    ]
    return _Row(
        word, sum(card.examples.uses for card in cards), [card.share for card in cards], hints, widest
    )
