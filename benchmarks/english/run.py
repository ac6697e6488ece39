"""The quality of the model en with each encoder, and of the multilingual encoder, as a Markdown table."""

import argparse
import csv
import functools
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import polyseme
from polyseme.encoders.stored import ENCODER_NAMES
from polyseme.evaluation.discovery import find_sets
from polyseme.evaluation.report import Report
from polyseme.evaluation.tagging import tag_at
from polyseme.evaluation.tasks.coarsewsd import read_uses

type Figures = dict[str, float]

_HERE = Path(__file__).parent
_BRACKETED = re.compile(r"(.*)\[(.+)\](.*)")
_ENGLISH_ROWS = "wsd", "raw", "wic", "mcl-wic", "ewt", "streusle", "sentences", "glossary"
_MULTILINGUAL_ROWS = "mcl-wic-languages", "russe"
_LANGUAGES = "fr,ru,ar"


def value(report: Report, measure: str = "accuracy") -> float:
    estimate = (report.scores | report.baselines)[measure].all
    return estimate.value if estimate else float("nan")


def sentence_failures(model: polyseme.SenseModel, path: Path) -> tuple[int, list[str]]:
    """The number of sentences, and a line for each whose bracketed word is tagged wrongly in running text."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))
    failures = []
    for row in rows:
        left, word, right = _BRACKETED.fullmatch(row["sentence"]).groups()
        tag = tag_at(model.tag(left + word + right), len(left), len(left + word))
        answers = [model.sense_table.id_of(model.resolver.require(t).sense) for t in row["answers"].split()]
        if not (tag.sense in answers if answers else tag.sense is None and tag.pos == "PROPN"):
            got = f"{tag.sense} ({tag.probability:.2f}): {tag.lexeme.gloss}" if tag.sense else tag.reason
            wanted = row["answers"] or "PROPN with no sense"
            failures.append(
                f"{row['kind']}: {row['sentence']} wants {wanted}; {tag.text!r} is {tag.pos}, {got}"
            )
    return len(rows), failures


def mean_recall(model: polyseme.SenseModel, folder: Path) -> float:
    """Over the senses of CoarseWSD's test split, whose ids are like bank-0. No sense is a wrong answer."""
    are_right = defaultdict(list)
    for data in sorted(folder.rglob("test.data.txt")):
        for (text, span), gold in read_uses(data):
            sense = f"{data.parent.name}-{gold}"
            are_right[sense].append(model.disambiguate(text, span=span).sense == sense)
    return 100 * fmean(map(fmean, are_right.values()))


class Benchmark:
    """Each row is a method, which gives one encoder's figures."""

    def __init__(self, encoder: str, sets: list[tuple[str, Path]], sample: int | None) -> None:
        self._encoder, self._sets, self._sample = encoder, sets, sample

    def wsd(self) -> Figures:
        return {"WSD ALL F1, given lemma and part of speech": value(self._evaluate("wsd"), "F1")}

    def raw(self) -> Figures:
        report = self._evaluate("wsd", raw=True)
        return {
            "WSD ALL F1, from raw text": value(report, "F1"),
            "expected calibration error, from raw text": value(report, "calibration_error"),
        }

    def wic(self) -> Figures:
        return {"WiC dev": value(self._evaluate("wic", sample=self._sample))}

    def mcl_wic(self) -> Figures:
        return {"MCL-WiC English dev": value(self._evaluate("mcl-wic", sample=self._sample, languages="en"))}

    def ewt(self) -> Figures:
        report = self._evaluate("ewt", exclude=self._path("streusle"))
        name = "EWT dev less STREUSLE, parts of speech"
        return {name: value(report)} | {f"{name}: {part}": value(own) for part, own in report.parts.items()}

    def streusle(self) -> Figures:
        return {"STREUSLE dev supersenses (a tuning set)": value(self._evaluate("streusle"))}

    def sentences(self) -> Figures:
        count, failures = sentence_failures(self._model, _HERE / "sentences.tsv")
        for failure in failures:
            print(f"{self._encoder} fails on {failure}")
        return {f"everyday sentences right, of {count}": count - len(failures)}

    def glossary(self) -> Figures:
        model = polyseme.train(base="en", encoder=self._encoder, inventory=_HERE / "glossary.tsv")
        return {"CoarseWSD test by a glossary, mean recall": mean_recall(model, self._path("coarsewsd"))}

    def mcl_wic_languages(self) -> Figures:
        report = self._evaluate("mcl-wic", sample=self._sample, languages=_LANGUAGES)
        by_language = {f"MCL-WiC dev, {language}": value(own) for language, own in report.parts.items()}
        return {f"MCL-WiC dev, mean of {_LANGUAGES}": value(report)} | by_language

    def russe(self) -> Figures:
        report = self._evaluate("russe")
        return {f"RUSSE {measure}": value(report, measure) for measure in ("ARI", "ARI of one cluster")}

    @functools.cached_property
    def _model(self) -> polyseme.SenseModel:
        return polyseme.load("en", encoder=self._encoder)

    def _evaluate(self, task: str, **options: Any) -> Report:
        subject = self._encoder if self._encoder == "multilingual" else self._model
        given = {name: option for name, option in options.items() if option is not None}
        return polyseme.evaluate(subject, task, self._path(task), **given)

    def _path(self, task: str) -> Path:
        paths = [path for kind, path in self._sets if kind == task and "test." not in path.name]
        if len(paths) != 1:
            raise SystemExit(f"--sets has {len(paths)} sets for {task}; keep one, or leave out that row")
        return paths[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=Path, required=True, help="the folder of evaluation sets")
    parser.add_argument("--encoders", nargs="+", choices=ENCODER_NAMES, default=ENCODER_NAMES)
    rows = _ENGLISH_ROWS + _MULTILINGUAL_ROWS
    parser.add_argument("--rows", nargs="+", choices=rows, default=rows, help="multilingual has the last two")
    parser.add_argument("--sample", type=int, help="training pairs that fit a threshold (default: all)")
    arguments = parser.parse_args()
    sets, table = find_sets(arguments.sets), defaultdict(dict)
    for encoder in arguments.encoders:
        benchmark = Benchmark(encoder, sets, arguments.sample)
        own = _MULTILINGUAL_ROWS if encoder == "multilingual" else _ENGLISH_ROWS
        for row in (row for row in arguments.rows if row in own):
            # A transformer takes minutes for a row, so each figure is also printed as it comes.
            for name, figure in getattr(benchmark, row.replace("-", "_"))().items():
                table[name][encoder] = f"{figure:.3g}"
                print(f"{encoder}: {name}: {figure:.3g}", flush=True)
    print("\n| |", " | ".join(arguments.encoders), "|\n" + "|---" * (len(arguments.encoders) + 1) + "|")
    for name, figures in table.items():
        print("|", name, "|", " | ".join(figures.get(encoder, "") for encoder in arguments.encoders), "|")


if __name__ == "__main__":
    main()
