"""Fills in the results page."""

from pathlib import Path
from string import Template

import polyseme
from papers import claims, plot, published, tables
from papers.results import Column, Result
from papers.scoring import ON_WORDREP
from papers.systems import OURS, WORD_VECTORS
from polyseme.evaluation.tasks.effect import CLASSES

_TEMPLATE = Path(__file__).with_name("page.md")
_IN_CONTEXT = Column("SCWS MaxSimC", "SCWS", "MaxSimC")
_SEPARATION = Column("CoarseWSD ARI", "CoarseWSD", "ARI")


def _columns(source: str, *measures: str, **renamed: str) -> list[Column]:
    return [
        Column(heading, source, measure)
        for heading, measure in (dict(zip(measures, measures, strict=True)) | renamed).items()
    ]


def _coverage(source: str, measure: str, prefix: str = "") -> list[Column]:
    return [
        Column(f"{prefix}Covered", source, "coverage"),
        Column(f"{prefix}{measure}, all items", source, measure, items="all"),
    ]


def write(results: list[Result], model: polyseme.SenseModel, page: Path, **given: object) -> None:
    """`model` is any of the run's, for the facts that they share. The template's other facts are `given`."""
    picture = page.with_suffix(".png")
    plot.draw(results, [_IN_CONTEXT, _SEPARATION], picture)
    facts = {
        "tokens": f"{model.provenance.tokens / 1e6:,.4g}M",
        "words": f"{len(model):,}",
        "min_count": model.provenance.config["min_count"],
        "workers": model.provenance.config["workers"],
        "picture": picture.name,
    }
    overview = [
        _IN_CONTEXT,
        Column("Control with no senses", "SCWS", "control"),
        _SEPARATION,
        Column("WSD F1", "WSD", "F1", items="all"),
        Column("First sense", "WSD", "first_sense", items="all"),
    ]
    parts = {"overview": tables.overview(results, overview)} | _cnn_vmssg(results) | _muse(results)
    page.write_text(Template(_TEMPLATE.read_text("utf-8")).substitute(facts | given | parts), "utf-8")


def _cnn_vmssg(results: list[Result]) -> dict[str, str]:
    wordsim = _columns("WS-353", "avgSim", "globalSim") + _coverage("WS-353", "avgSim")
    scws = _columns("SCWS", "globalSim", "avgSim", avgSimC="AvgSimC", localSim="MaxSimC") + _coverage(
        "SCWS", "MaxSimC"
    )
    wordrep = _columns(
        "WordRep",
        **{"Over senses": "senses", "Over word vectors": "word_vectors", "Nearest to c": "nearest_to_c"},
    )
    subtasks = [Column(name, "WordRep", "senses", name) for name in published.WORDREP_PAIRS]
    effect = _columns(
        "effect", Accuracy="accuracy", **{"Its word vectors": "word_vectors", "Largest class": "majority"}
    )
    classes = _columns("effect", *(f"{name} {measure}" for name in CLASSES for measure in ("P", "R", "F1")))
    return {f"{word}_neighbours": tables.neighbours(results, word) for word in published.NEIGHBOURS} | {
        "cnn_vmssg_claims": tables.verdicts(results, claims.CNN_VMSSG),
        "wordsim": tables.figures(results, published.WORDSIM, wordsim, (*WORD_VECTORS, *OURS)),
        "scws": tables.figures(results, published.SCWS, scws, (*WORD_VECTORS, *OURS)),
        "wordrep": tables.figures(
            results, published.WORDREP, wordrep + _coverage("WordRep", "senses"), ON_WORDREP
        ),
        "wordrep_subtasks": tables.figures(
            results, published.WORDREP_SUBTASKS, subtasks, ON_WORDREP, intervals=False
        ),
        "effect": tables.figures(
            results,
            published.EFFECT,
            effect + _coverage("effect", "accuracy"),
            (*WORD_VECTORS, "Retro-SkipGram", "linked"),
        ),
        "effect_classes": tables.figures(
            results, published.EFFECT_CLASSES, classes, ["linked"], intervals=False
        ),
    }


def _muse(results: list[Result]) -> dict[str, str]:
    scws = [
        *_columns("SCWS", "MaxSimC", "AvgSimC"),
        Column("MaxSimC, different words", "SCWS", "MaxSimC", "different_words"),
    ]
    synonyms = [Column(name, name, "maxSim") for name in ("ESL-50", "RD-300", "TOEFL-80")]
    synonyms += _columns("generated", **{"Generated from WordNet": "maxSim", "Chance": "chance"})
    for name in (column.source for column in synonyms[:3]):
        synonyms += (
            _coverage(name, "maxSim", f"{name}: ") if any(name in result.facts for result in results) else []
        )
    return {
        "muse_claims": tables.verdicts(results, claims.MUSE),
        "poster_scws": tables.figures(results, published.POSTER_SCWS, scws),
        "synonyms": tables.figures(results, published.SYNONYMS, synonyms),
        "collocates": tables.collocates(results),
    }
