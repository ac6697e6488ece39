"""The content words' parts of speech in the English Web Treebank (Silveira et al. 2014)."""

import statistics

import msgspec

from polyseme.evaluation.reading import require_items
from polyseme.evaluation.report import Report
from polyseme.evaluation.tagging import require_inventory
from polyseme.evaluation.tasks.treebank import accuracy
from polyseme.evaluation.tasks.treebank.sentences import read_sentences, tagged_words
from polyseme.evaluation.tasks.treebank.streusle import STREUSLE_FILE
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike

_CLASSES = "NOUN", "PROPN", "VERB", "ADJ", "ADV"


def score(model: SenseModel, path: PathLike, exclude: PathLike | None = None) -> Report:
    """`exclude` is a treebank whose sentences are left out: STREUSLE's, for a model that was tuned on it."""
    require_inventory(model, "ewt")
    sentences = read_sentences(path, "en_ewt-ud-dev.conllu")
    excluded = {sentence.id for sentence in read_sentences(exclude, STREUSLE_FILE)} if exclude else set()
    kept = [sentence for sentence in sentences if sentence.id not in excluded]
    tagged = require_items([pair for pair in tagged_words(model, kept) if pair[0].pos in _CLASSES], path)
    commonest = statistics.mode(word.pos for word, _ in tagged)
    outcomes = [
        accuracy.Outcome(word.pos, word.pos, tag.pos if tag else None, commonest) for word, tag in tagged
    ]
    in_longer_tags = [
        outcome
        for outcome, (word, tag) in zip(outcomes, tagged, strict=True)
        if tag and (tag.start < word.start or word.end < tag.end)
    ]
    whole = accuracy.report(outcomes, "majority", _CLASSES)
    return msgspec.structs.replace(
        whole,
        parts=whole.parts | {"in_longer_tags": accuracy.report(in_longer_tags, "majority")},
        notes={"sentences": len(kept), "sentences_left_out": len(sentences) - len(kept)},
    )
