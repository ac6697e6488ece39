"""Word-sense embeddings: one vector for each sense, learned from your own text.

>>> [sense.id for sense in model.senses("bank")]
['bank#1', 'bank#2']
>>> model.disambiguate("a loan from the bank", word="bank").sense
'bank#1'
>>> model.disambiguate("reeds on the river bank", word="bank").sense
'bank#2'
"""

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
lazy from polyseme.curation.split import split
lazy from polyseme.curation.teach import teach
lazy from polyseme.encoders.stored import encoder
lazy from polyseme.evaluation.report import Report
lazy from polyseme.evaluation.running import evaluate, evaluate_all
lazy from polyseme.explore.change.ranking import Changes, measure_change
lazy from polyseme.explore.concordance.examples import concordance
lazy from polyseme.explore.concordance.sheet import find_uses
lazy from polyseme.explore.concordance.uses import Use
lazy from polyseme.explore.site.pages import build_site
lazy from polyseme.methods.train import train
lazy from polyseme.model.sense_model import SenseModel, load
lazy from polyseme.model.senses import Sense
lazy from polyseme.model.tagging.tags import Tag, TagArrays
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
    "encoder",
    "evaluate",
    "evaluate_all",
    "find_uses",
    "index",
    "load",
    "measure_change",
    "split",
    "teach",
    "train",
]
