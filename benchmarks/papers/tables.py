"""The results page's tables, in Markdown."""

import re
from collections.abc import Iterable, Sequence

from papers import claims, published
from papers.results import Column, Result
from papers.systems import OURS

# Where a model that took this much from WordNet has seen the answers.
_GIVEN_AWAY = {"WordRep": ("relations",), "generated": ("glosses", "relations")}
_MARKUP = re.compile(r"[\\`*_<>\[\]|&]")


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def figures(
    results: list[Result],
    quoted: published.Table,
    columns: list[Column],
    more: Sequence[str] = OURS,
    intervals: bool = True,
) -> str:
    """The paper's rows, with its figures in brackets beside ours, then the rows of `more`."""
    rows = []
    for label in dict.fromkeys([*quoted, *more]):
        theirs = [*quoted.get(label, ()), *[None] * len(columns)]
        ours = [result for result in results if result.system.label == label]
        if not ours and label in quoted:
            rows.append([label, "quoted", *map(_bracketed, theirs, columns, strict=False)])
        for result in ours:
            is_marked = any(result.system.reads in _GIVEN_AWAY.get(column.source, ()) for column in columns)
            cells = [
                f"{_cell(result, column, intervals)} {_bracketed(figure, column)}".strip()
                for column, figure in zip(columns, theirs, strict=False)
            ]
            rows.append([label + " †" * is_marked, result.variant, *cells])
    return markdown(["System", "Run", *(column.heading for column in columns)], rows)


def _cell(result: Result, column: Column, intervals: bool) -> str:
    report = result.report(column.source)
    if report is None:
        return "no data" if result.has_run else "not run"
    if column.measure == "coverage":
        return f"{report.coverage:.1%}"
    estimate = result.estimate(column)
    if estimate is None:
        return "–"
    digits = 2 if column.source in ("WordRep", "CoarseWSD") else 1
    return f"{estimate.value:z.{digits}f}" + f" ±{(estimate.high - estimate.low) / 2:.{digits}f}" * intervals


def _bracketed(figure: float | None, column: Column) -> str:
    return (
        "" if figure is None else f"({figure:.{1 if column.source in ('WS-353', 'SCWS', 'effect') else 2}f})"
    )


def overview(results: list[Result], columns: list[Column]) -> str:
    rows = [
        [result.system.label, result.variant, f"{result.minutes:.1f}"]
        + [_cell(result, column, True) if column.source in result.facts else "" for column in columns]
        for result in results
        if result.has_run
    ]
    return markdown(
        ["System", "Run", "Training, core-minutes", *(column.heading for column in columns)], rows
    )


def verdicts(results: list[Result], listed: list[claims.Claim]) -> str:
    rows = [
        [claim.text, *(claims.verdict(claim, preset, results) for preset in ("paper", "default"))]
        for claim in listed
    ]
    return markdown(["Claim", "`paper` presets", "Defaults"], rows)


def neighbours(results: list[Result], word: str) -> str:
    rows, quoted = [], published.NEIGHBOURS[word]
    for label in (*quoted, *OURS):
        count, words = quoted.get(label, (0, ""))
        theirs = f"({count}: {words}{', …' * (count > words.count(',') + 1)})" if count else ""
        ours = [result for result in results if result.system.label == label]
        if not ours and count:
            rows.append([label, "quoted", "", "", theirs])
        for result in ours:
            nearest = result.facts.get("neighbours", {}).get(word, [])
            rows.append([label, result.variant, len(nearest) or "", _words(nearest) or "no data", theirs])
    return markdown(["System", "Run", "Senses", "Nearest word of each", "Published"], rows)


def collocates(results: list[Result]) -> str:
    shown = [result for result in results if result.system.label in ("MUSE-Boltzmann", "induced")]
    rows = []
    for text, (word, theirs) in published.COLLOCATES.items():
        found = (result.facts.get("collocates", {}).get(text) for result in shown)
        cells = [f"`{pair[0]}`: {_words(pair[1])}" if pair else "no data" for pair in found]
        rows.append([re.sub(f"(?i){word}", r"**\g<0>**", text), f"({theirs}, …)", *cells])
    return markdown(
        ["Sentence", "Published", *(f"{result.system.label}, {result.variant}" for result in shown)], rows
    )


def _words(words: list[str]) -> str:
    return _MARKUP.sub(r"\\\g<0>", ", ".join(words))
