"""Finds one word's senses afresh, from its uses in a corpus."""

from typing import Any

import numpy as np

from polyseme.curation.lines import Line, embed_lines, headword_of, senses_of_lines
from polyseme.encoders.clustering import Sample
from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import InputError, OptionError
from polyseme.kernels.tables import Indices
from polyseme.methods.induced.by_contexts import plain_sample
from polyseme.methods.shared.excerpts import stretch_length
from polyseme.methods.shared.portraits import nearest_gloss
from polyseme.methods.shared.splits import MIN_USES, split_uses
from polyseme.methods.shared.use_vectors import background
from polyseme.model.replacing import with_senses
from polyseme.model.sense_model import SenseModel, load_english
from polyseme.support.limits import MAX_INDUCED_SENSES
from polyseme.support.progress import Progress, silent
from polyseme.support.ragged import owners
from polyseme.text.corpus.index import Index
from polyseme.text.corpus.passages import are_repeated
from polyseme.text.corpus.reading import Corpus
from polyseme.text.marks import WORD
from polyseme.text.readers.sources import Source

# How many lines are read, and how many words on each side. A transformer gets less, to finish in seconds.
_EXTENT, _EXTENT_FOR_A_TRANSFORMER = (600, 40), (250, 20)


def split(
    model: SenseModel,
    corpus: Source,
    word: str,
    senses: int | None = None,
    workers: int | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> SenseModel:
    """Returns a copy of `model` in which `word` has the senses that its uses in `corpus` fall into.

    It finds how many there are, unless `senses` says. They are `word#1` and on, from the commonest. `reading`
    takes the corpus's encoding, text_field and input_format.

    >>> [sense.id for sense in polyseme.split(model, texts, "bank", senses=3).senses("bank")]
    ['bank#1', 'bank#2', 'bank#3']
    """
    if senses is not None and not (
        isinstance(senses, int | np.integer) and 1 <= senses <= MAX_INDUCED_SENSES
    ):
        raise OptionError(f"--senses is a whole number from 1 to {MAX_INDUCED_SENSES}")
    headword = headword_of(model, word)
    name, rows = model.headwords.names[headword], np.flatnonzero(model.headwords.of_sense == headword)
    index = Index(Corpus(corpus, **reading), workers, progress)
    lines, sources = _sample_lines(model, index, rows)
    if len(lines) < (needed := 2 * senses if senses else MIN_USES):
        raise InputError(
            f"the corpus has {len(lines)} distinct uses of {name!r}, and it takes {needed}; add text"
        )
    vectors, encoder = embed_lines(model, lines), model.encoder
    if isinstance(encoder, SpaceEncoder):
        sample, rule = Sample.of(vectors, sources, background(encoder, index)), encoder.rule
    else:
        sample, rule = plain_sample(model, vectors, sources)
    found = split_uses(sample, rule.exactly(senses), 0)
    numbers = [str(number + 1) for number in range(len(found.shares))]
    new = senses_of_lines(model, headword, lines, vectors, found.senses, numbers, sources)
    english = load_english() if isinstance(encoder, SpaceEncoder) and encoder.description.is_english else None
    new = [
        sense._replace(
            stability=stability, gloss=nearest_gloss(english, name, sense.key) if english else None
        )
        for sense, stability in zip(new, found.stabilities.tolist(), strict=True)
    ]
    return with_senses(model, new, rows)


def _sample_lines(model: SenseModel, index: Index, rows: Indices) -> tuple[list[Line], Indices]:
    """A uniform sample of the uses of the forms with those senses, and each one's stretch of text."""
    matcher, random = model.sense_table.matcher, np.random.default_rng(0)
    entries, encoder = matcher.entries_with(rows), model.encoder
    is_transformer = isinstance(encoder, SpaceEncoder) and encoder.description.base
    max_lines, reach = _EXTENT_FOR_A_TRANSFORMER if is_transformer else _EXTENT
    lines, stretches, priorities, done = list[Line](), list[int](), list[float](), 0
    for block in index.blocks_with(matcher.written_forms(entries)):
        words = model.analyser.read_block(block)
        tokens, firsts = model.analyser.match(words)
        uses, passages = firsts[np.isin(tokens & WORD, entries)], owners(words.offsets)
        uses = uses[~are_repeated(block, passages[uses], words.starts[uses])]
        text, spans = words.plain_text(), words.spans
        starts = spans.starts[np.maximum(uses - reach, words.offsets[passages[uses]])]
        ends = spans.ends[np.minimum(uses + reach, words.offsets[passages[uses] + 1] - 1)]
        places = zip(starts.tolist(), spans.starts[uses].tolist(), ends.tolist(), strict=True)
        lines += [Line(text[start:end], at - start) for start, at, end in places]
        stretches += (done + uses).tolist()
        priorities += random.random(len(uses)).tolist()
        done += len(passages)
        if len(lines) > max_lines:
            kept = np.sort(np.argsort(priorities)[:max_lines]).tolist()
            lines, stretches, priorities = (
                [lines[at] for at in kept],
                [stretches[at] for at in kept],
                [priorities[at] for at in kept],
            )
    return lines, np.array(stretches, np.int64) // stretch_length(done)
