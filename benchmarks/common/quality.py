"""A sense model's scores on the test sets, as one row of a table."""

from pathlib import Path

import polyseme
from polyseme.evaluation.report import Score

_SETS = {
    "scws": "scws",
    "pairs": "wordsim353",
    "coarsewsd": "coarsewsd20",
    "wic": "wic",
    "wsi": "semeval2010_wsi",
}


def values(scores: dict[str, Score], prefix: str) -> dict[str, float]:
    return {f"{prefix} {name}": score.covered.value for name, score in scores.items() if score.covered}


def sense_scores(model: polyseme.SenseModel, sets: Path) -> dict[str, float]:
    row = {}
    for task, folder in _SETS.items():
        report = polyseme.evaluate(model, task, sets / folder)
        row |= values(report.scores | report.baselines, task)
    if model.sense_table.is_tied:
        wsd = polyseme.evaluate(model, "wsd", sets / "wsd_unified")
        raw = polyseme.evaluate(model, "wsd", sets / "wsd_unified", raw=True)
        for name, report in ({"all": wsd, "raw text": raw} | wsd.parts).items():
            row[f"wsd {name}"] = report.scores["F1"].all.value
    return row
