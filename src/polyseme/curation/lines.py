"""Concordance lines as the input of `split` and `teach`, and the senses that groups of them make."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polyseme.encoders.clustering import centroids
from polyseme.encoders.corpus.features import frequency_weights
from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, Indices, Tokens, lengths, new_table, unit
from polyseme.methods.shared.portraits import collocates
from polyseme.model.labels import Portrait
from polyseme.model.replacing import NewSense
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.ragged import owners
from polyseme.text.marks import WORD

_LINES_AT_ONCE = 256
# A new sense's vector leaves its word's by this share of that one's length, as a trained sense's about does.
_DRIFT = 0.6
_HALF_WEIGHT_FREQUENCY = 1e-4


class Line(NamedTuple):
    """The word starts at character `start` of `text`."""

    text: str
    start: int


def embed_lines(model: SenseModel, lines: Sequence[Line]) -> Floats:
    vectors = new_table(len(lines), model.encoder.width)
    for first in range(0, len(lines), _LINES_AT_ONCE):
        texts, starts = zip(*lines[first : first + _LINES_AT_ONCE], strict=True)
        vectors[first : first + len(texts)] = model.embed_uses(texts, starts)
    return vectors


def lemmas_of(model: SenseModel, form: str) -> list[int]:
    """The headwords that a form has senses of, the commonest first. A name's come last."""
    table, rows = (
        model.sense_table,
        model.resolver.require_word(form).rows,
    )
    headwords = model.headwords.of_sense[rows]

    def rank(headword: int) -> tuple[bool, int]:
        own = rows[headwords == headword].tolist()
        return not any(table.word_of(row).islower() for row in own), -int(table.counts[own].sum())

    ranked = sorted(set(headwords.tolist()), key=rank)
    return [headword for headword in ranked if rank(headword)[0] == rank(ranked[0])[0]]


def headword_of(model: SenseModel, form: str, preferred: Sequence[str] = ()) -> int:
    """The form's lemma: the form itself or one of `preferred` if it can be, and otherwise its commonest."""
    lemmas, wanted = lemmas_of(model, form), set(map(model.tokenizer.normalise, [form, *preferred]))
    return next((lemma for lemma in lemmas if model.headwords.names[lemma] in wanted), lemmas[0])


def senses_of_lines(
    model: SenseModel,
    headword: int,
    lines: Sequence[Line],
    vectors: Floats,
    senses: Indices,
    names: Sequence[str],
    sources: Indices | None = None,
) -> list[NewSense]:
    """A sense for each name, from the lines that `senses` gives it. Its prior is its share of the lines."""
    rows, sizes = np.flatnonzero(model.headwords.of_sense == headword), np.bincount(senses)
    total = int(model.sense_table.counts[rows].sum())
    tokens, positions, passages = _as_tokens(model, lines)
    sources = np.arange(len(lines)) if sources is None else sources
    beside = collocates(tokens, positions, senses, sources, model.vocabulary)
    own_vectors: Sequence[Floats | None] = [None] * len(names)
    if not isinstance(model.parts.selector, SpaceSelector):
        weights = (model.sense_table.counts[rows] + 1).astype(np.float32)
        whole = weights / weights.sum() @ model.sense_table.vectors[rows]
        own_vectors = list(whole + _DRIFT * lengths(whole) * _drifts(model, tokens, senses[passages]))
    word = model.headwords.names[headword].replace(" ", "_")
    return [
        NewSense(
            f"{word}#{name}", headword, key, share, round(total * share), vector, portrait=Portrait([], near)
        )
        for name, key, share, vector, near in zip(
            names,
            centroids(vectors, senses),
            (sizes / len(senses)).tolist(),
            own_vectors,
            beside,
            strict=True,
        )
    ]


def _as_tokens(model: SenseModel, lines: Sequence[Line]) -> tuple[Tokens, Indices, Indices]:
    """The lines' known words, the place of each line's own among them, and the line that each is in."""
    words = model.analyser.read([line.text for line in lines])
    numbers, passages = model.analyser.entries(words), owners(words.offsets)
    is_target = words.starts == np.array([line.start for line in lines])[passages]
    is_known = (numbers >= 0) & (numbers < len(model.vocabulary))
    if np.count_nonzero(is_target) < len(lines):
        raise OptionError("a line's word does not start a word of its text")
    tokens = np.where(is_known, numbers, 0).astype(np.uint32) | words.spans.bounds
    is_kept = is_known | is_target
    return tokens[is_kept], np.flatnonzero(is_target[is_kept]), passages[is_kept]


def _drifts(model: SenseModel, tokens: Tokens, senses: Indices) -> Floats:
    """The directions in which the senses' mean context words differ from one another's."""
    words = tokens & WORD
    weights = frequency_weights(model.vocabulary.frequencies[words], _HALF_WEIGHT_FREQUENCY).astype(
        np.float32
    )
    members = np.arange(senses.max() + 1)[:, None] == senses
    topics = unit(members * weights @ unit(model.parts.word_vectors[words]))
    return unit(topics - topics.mean(0))
