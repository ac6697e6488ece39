"""The papers' claims, each as one system that should beat some others, and whether it does here."""

from typing import NamedTuple

from papers import published
from papers.results import Column, Result
from polyseme.evaluation.report import Estimate


class Claim(NamedTuple):
    text: str
    column: Column
    claimant: str
    rivals: tuple[str, ...] = ()
    figure: float | None = None  # With no rivals, the published figure to reach.


def _claim(text: str, source: str, measure: str, claimant: str, *rivals: str) -> Claim:
    return Claim(text, Column("", source, measure, items="all"), claimant, rivals)


def _reaches(source: str, measure: str, claimant: str, figure: float) -> Claim:
    """The papers do not count unknown words, as far as they say."""
    return Claim(
        f"It reaches {figure} on {source} ({measure})", Column("", source, measure), claimant, figure=figure
    )


_CNN, _AVERAGE, _RANDOM = "CNN-VMSSG", "Average-VMSSG", "Random-VMSSG"
_CLUSTERING = ("Huang et al.", "MSSG", "NP-MSSG")
_OTHERS = (*_CLUSTERING, "Unified-WSR", _RANDOM, _AVERAGE)
CNN_VMSSG = [
    _claim("It has the best globalSim on WS-353", "WS-353", "globalSim", _CNN, *_OTHERS),
    _claim("It beats Unified-WSR on WS-353's avgSim", "WS-353", "avgSim", _CNN, "Unified-WSR"),
    _claim("The CNN beats the other starts on WS-353's avgSim", "WS-353", "avgSim", _CNN, _AVERAGE, _RANDOM),
    _claim("It has the best globalSim on SCWS", "SCWS", "globalSim", _CNN, *_OTHERS),
    _claim("It has the best localSim on SCWS", "SCWS", "MaxSimC", _CNN, *_OTHERS),
    _claim("The CNN beats the gloss average on SCWS's avgSim", "SCWS", "avgSim", _CNN, _AVERAGE),
    _claim("The CNN beats the gloss average on SCWS's avgSimC", "SCWS", "AvgSimC", _CNN, _AVERAGE),
    _claim(
        "It has the best weighted average on WordRep", "WordRep", "senses", _CNN, "CBOW", "MSSG", "NP-MSSG"
    ),
    _claim("It classifies effects best", "effect", "accuracy", _CNN, "Unified-WSR", _AVERAGE, _RANDOM),
    _reaches("SCWS", "MaxSimC", _CNN, published.SCWS[_CNN][3]),
    _reaches("WordRep", "senses", _CNN, published.WORDREP[_CNN][0]),
    _reaches("effect", "accuracy", _CNN, published.EFFECT[_CNN][0]),
]
_MUSE = "MUSE-Boltzmann"
MUSE = [
    _claim("It has the best MaxSimC on SCWS", "SCWS", "MaxSimC", _MUSE, *_CLUSTERING, "CRP"),
    _claim("Boltzmann sampling beats greedy choice on MaxSimC", "SCWS", "MaxSimC", _MUSE, "MUSE-Greedy"),
    _claim("It beats policy gradient on MaxSimC", "SCWS", "MaxSimC", _MUSE, "MUSE-Policy"),
    _claim(
        "It selects synonyms best (generated questions)",
        "generated",
        "maxSim",
        _MUSE,
        "Skip-gram",
        "MSSG",
        "CRP",
    ),
    _claim("It separates senses (CoarseWSD, against none)", "CoarseWSD", "ARI", _MUSE, "Skip-gram"),
    _reaches("SCWS", "MaxSimC", _MUSE, published.POSTER_SCWS[_MUSE][0]),
]


def verdict(claim: Claim, preset: str, results: list[Result]) -> str:
    """A system that has only one form competes under both presets."""

    def find(label: str) -> Result:
        own = [result for result in results if result.system.label == label]
        return max(own, key=lambda result: result.system.preset == preset)

    claimant = find(claim.claimant)
    own = claimant.estimate(claim.column)
    rivals = {label: find(label).estimate(claim.column) for label in claim.rivals}
    if own is None or None in rivals.values():
        return "no data"
    if claim.column.source == "WordRep" and claimant.system.reads == "relations":
        return "no claim: it read the answers"
    digits = 1 if own.value > 5 else 2
    figures = f"{own.value:z.{digits}f}"
    if claim.figure is None:
        label, other = max(rivals.items(), key=lambda rival: rival[1].value)
        figures += f" against {other.value:z.{digits}f} for {label}"
    else:
        other = Estimate(claim.figure, claim.figure, claim.figure)
    if own.low > other.high:
        return f"**holds**: {figures}"
    if round(own.value, digits) > round(other.value, digits):
        return f"ahead, within noise: {figures}"
    return f"**does not hold**{'' if own.high < other.low else ', within noise'}: {figures}"
