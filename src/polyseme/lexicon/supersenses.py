"""WordNet's supersenses: the names of the lexicographer files that its sense keys give by number."""

import re

_NOUNS = """
    Tops act animal artifact attribute body cognition communication event feeling food group location motive
    object person phenomenon plant possession process quantity relation shape state substance time
"""
_VERBS = """
    body change cognition communication competition consumption contact creation emotion motion perception
    possession social stative weather
"""
SUPERSENSES = (
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in _NOUNS.split()),
    *(f"verb.{name}" for name in _VERBS.split()),
    "adj.ppl",
)
_SENSE_KEY = re.compile(r".+%[1-5]:([0-3][0-9]|4[0-4]):[0-9]{2}:.*:.*")


def supersense(sense_id: str) -> str | None:
    """Such as "noun.group" for "bank%1:14:00::". An id that is no sense key has none."""
    match = _SENSE_KEY.fullmatch(sense_id)
    return match and SUPERSENSES[int(match[1])]
