"""Word-sense embeddings: one vector for each sense, learned from your own text."""

from polyseme.errors import (
    DivergenceError,
    InputError,
    MissingExtraError,
    ModelFileError,
    OptionError,
    OutputError,
    PolysemeError,
    RankError,
    UnknownKeyError,
)
from polyseme.version import __version__

# Lazy, so that --help waits for neither NumPy nor Numba.
lazy from polyseme.curation.alignment import Alignment, align
lazy from polyseme.curation.curate import curate
lazy from polyseme.evaluation.report import Report
lazy from polyseme.evaluation.tasks import evaluate, evaluate_all
lazy from polyseme.explore.change import Changes, measure_change
lazy from polyseme.explore.concordances import concordance
lazy from polyseme.explore.site import build_site
lazy from polyseme.explore.uses import Use
lazy from polyseme.methods.train import train
lazy from polyseme.model.sense_model import SenseModel, load
lazy from polyseme.model.senses import Sense
lazy from polyseme.model.tags import Tag, TagArrays
lazy from polyseme.text.corpus.index import index

__all__ = [
    "Alignment",
    "Changes",
    "DivergenceError",
    "InputError",
    "MissingExtraError",
    "ModelFileError",
    "OptionError",
    "OutputError",
    "PolysemeError",
    "RankError",
    "Report",
    "Sense",
    "SenseModel",
    "Tag",
    "TagArrays",
    "UnknownKeyError",
    "Use",
    "__version__",
    "align",
    "build_site",
    "concordance",
    "curate",
    "evaluate",
    "evaluate_all",
    "index",
    "load",
    "measure_change",
    "train",
]
