"""The papers' claims, each as one system that should beat some others, and whether it does here."""

from typing import NamedTuple

from papers.results import Column, Result


class Claim(NamedTuple):
    text: str
    column: Column
    claimant: str
    rivals: tuple[str, ...]


def _claim(text: str, source: str, measure: str, claimant: str, *rivals: str) -> Claim:
    return Claim(text, Column("", source, measure), claimant, rivals)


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
]


def verdict(claim: Claim, preset: str, results: list[Result]) -> str:
    """A system that has only one form competes under both presets."""

    def find(label: str) -> Result | None:
        own = [result for result in results if result.system.label == label and result.estimate(claim.column)]
        return max(own, key=lambda result: result.system.preset == preset, default=None)

    claimant, rivals = find(claim.claimant), list(filter(None, map(find, claim.rivals)))
    if claimant is None or not rivals:
        return "no data"
    if claim.column.source == "WordRep" and claimant.system.reads == "relations":
        return "no claim: it read the answers"
    rival = max(rivals, key=lambda result: result.estimate(claim.column).value)
    own, other = claimant.estimate(claim.column), rival.estimate(claim.column)
    digits = 1 if own.value > 5 else 2
    figures = f"{own.value:.{digits}f} to {rival.system.label}'s {other.value:.{digits}f}"
    if own.low > other.high:
        return f"**holds**: {figures}"
    if round(own.value, digits) > round(other.value, digits):
        return f"ahead, within noise: {figures}"
    return f"**does not hold**{'' if own.high < other.low else ', within noise'}: {figures}"
