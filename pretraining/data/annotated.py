"""Reads the hand-annotated sources: SemCor's senses, EWT's parts of speech, and the tuning sets."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from polyseme.evaluation.same_sense import Pair
from polyseme.evaluation.tasks import mcl_wic, wic
from polyseme.evaluation.tasks.treebank.sentences import Word, read_sentences
from polyseme.lexicon.annotated import read_annotated
from polyseme.lexicon.universal import OTHER, PARTICLE, WORD_CLASSES
from pretraining.data.examples import Example, Label
from pretraining.data.wordnet import WordNet

_TOKENIZERS_SPACE = re.compile(r" (?=[,.;:?!)]|n't\b|'(?:s|re|ll|ve|d|m)\b|'')|(?<=\() |(?<=``) ")
# One document in this many keeps the spaces around its punctuation, since users have such text too.
_TOKENIZED_EVERY = 4
WHOLLY_TAGGED, _HELD_OUT_EVERY = 186, 10
_TUNING_PAIRS = 2000


def sense_tagged(path: Path, wordnet: WordNet, with_names: bool = False) -> Iterator[Example]:
    for number, (text, marks) in enumerate(read_annotated(path, with_names)):
        spaces = (
            [space.start() for space in _TOKENIZERS_SPACE.finditer(text)] if number % _TOKENIZED_EVERY else []
        )
        bounds = np.array([mark[:2] for mark in marks]).reshape(-1, 2)
        labels = [
            Label(start, end, senses)
            for mark, (start, end) in zip(
                marks, (bounds - np.searchsorted(spaces, bounds)).tolist(), strict=True
            )
            if (senses := [wordnet.sense_of_key[key] for key in mark.keys if key in wordnet.sense_of_key])
        ]
        yield Example(_TOKENIZERS_SPACE.sub("", text) if spaces else text, labels)


def semcor(folder: Path, wordnet: WordNet) -> tuple[list[Example], list[Example]]:
    """The training documents, and those that are held out. The latter have all their words tagged."""
    whole = [text for part in ("brown1", "brown2") for text in sense_tagged(folder / part, wordnet, True)]
    held_out = whole[_HELD_OUT_EVERY // 2 :: _HELD_OUT_EVERY]
    del whole[_HELD_OUT_EVERY // 2 :: _HELD_OUT_EVERY]
    return whole + list(sense_tagged(folder / "brownv", wordnet, True)), held_out


def treebank(path: Path) -> Iterator[Example]:
    for sentence in read_sentences(path):
        words = (word for word in sentence.words if word.pos != "PUNCT")
        yield Example(
            sentence.text, classes=[Label(word.start, word.end, [_class_of(word)]) for word in words]
        )


def _class_of(word: Word) -> int:
    if word.relation == "compound:prt":
        return PARTICLE
    return WORD_CLASSES.index(word.pos) if word.pos in WORD_CLASSES else OTHER


def wic_pairs(folder: Path) -> Iterator[Example]:
    """Two examples for each pair of the training split. Their label is 1 if they share a sense."""
    return _examples(wic.read_pairs(folder, "train")[:_TUNING_PAIRS])


def mcl_wic_pairs(folder: Path) -> Iterator[Example]:
    """The same of MCL-WiC. Both sets only compare settings, and nothing is trained on them."""
    pairs = mcl_wic.read_pairs(mcl_wic.find_files(folder, "train")["en"])
    return _examples(pairs[:: len(pairs) // (_TUNING_PAIRS // 2) + 1])


def _examples(pairs: list[Pair]) -> Iterator[Example]:
    return (Example(text, [Label(*span, [pair.is_same])]) for pair in pairs for text, span in pair.uses)
