"""The tokenizer's word lists: clitics, their hosts, and abbreviations."""

import numpy as np
from numpy.typing import NDArray

# Romance words that lose their vowel before another: l'avocat, dell'arte.
_ELIDED = """
    c d j l m n s t qu jusqu lorsqu puisqu quoiqu un all dall dell nell sull coll quell quest nessun
    anch com cos dov senz tutt bell
"""
# English clitics, as tokenized text has them: "we 're". Inside a word, only 's is split off.
_ENCLITICS = "s d m ll re ve"
# After these, 's is a verb or a pronoun and not a possessive, and the contraction stays whole.
_CONTRACTING = "he she it that there here what who where when why how let"
CLITICS = frozenset([*(f"{word}'" for word in _ELIDED.split()), *(f"'{word}" for word in _ENCLITICS.split())])


def without_clitics(spelling: str) -> str:
    """For a token that the scanner did not make: "bank" for "bank's", and "avocat" for "l'avocat"."""
    start, apostrophe, rest = spelling.partition("'")
    if start + apostrophe in CLITICS and rest not in ("s", "t"):
        return rest
    return spelling if start in _CONTRACTING.split() else spelling.removesuffix("'s")


def _packed(words: str) -> NDArray[np.int64]:
    """Each word's ASCII letters as one number, for kernels to compare."""
    return np.array([int.from_bytes(word.encode()) for word in words.split()], np.int64)


ELIDED, ENCLITICS = _packed(_ELIDED), _packed(_ENCLITICS)
CONTRACTING = _packed(_CONTRACTING)
# What Penn Treebank tokenization leaves of can't, won't, shan't and ain't.
BEFORE_NOT = _packed("ca wo sha ai")

# The period after these ends no sentence: always, when they are capitalised, or before a number.
ABBREVIATIONS = _packed("vs cf viz approx bzw vgl")
TITLES = _packed(
    """
    mr mrs ms messrs dr prof rev hon st ste mt ft gen col capt lt lieut maj sgt adm gov sen rep pres
    mme mlle mgr sra srta sig dott hr fr
    """
)
BEFORE_NUMBERS = _packed(
    "no nos nr vol vols pp fig figs ch sec art ca jan feb mar apr jun jul aug sep sept oct nov dec"
)
