"""Word-sense embeddings: one vector for each sense, learned from your own text."""

import importlib
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from polyseme.curation.alignment import Alignment, align
    from polyseme.curation.curate import curate
    from polyseme.evaluation.report import Report
    from polyseme.evaluation.tasks import evaluate, evaluate_all
    from polyseme.explore.change import Changes, measure_change
    from polyseme.explore.concordances import concordance
    from polyseme.explore.site import build_site
    from polyseme.explore.uses import Use
    from polyseme.methods.train import train
    from polyseme.model.sense_model import SenseModel, load
    from polyseme.model.senses import Sense
    from polyseme.model.tags import Tag, TagArrays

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
    "load",
    "measure_change",
    "train",
]

# Imported on first use, so that --help waits for neither NumPy nor Numba.
_HOMES = {
    "Alignment": "curation.alignment",
    "align": "curation.alignment",
    "curate": "curation.curate",
    "Changes": "explore.change",
    "measure_change": "explore.change",
    "Use": "explore.uses",
    "concordance": "explore.concordances",
    "build_site": "explore.site",
    "Report": "evaluation.report",
    "Sense": "model.senses",
    "SenseModel": "model.sense_model",
    "Tag": "model.tags",
    "TagArrays": "model.tags",
    "evaluate": "evaluation.tasks",
    "evaluate_all": "evaluation.tasks",
    "load": "model.sense_model",
    "train": "methods.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'polyseme' has no attribute {name!r}")
    return getattr(importlib.import_module(f"polyseme.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
