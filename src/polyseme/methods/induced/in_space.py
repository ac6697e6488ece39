"""Finds senses in the sense space, from a sample of each word's uses."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.clustering import centroids
from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.encoders.space import SpaceEncoder
from polyseme.kernels.cpu.occurrences import add_by_group
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table, take_rows
from polyseme.lexicon.english import is_closed_class
from polyseme.lexicon.universal import PROPN
from polyseme.methods.induced import settings
from polyseme.methods.induced.entries import Entries
from polyseme.methods.induced.found import Found
from polyseme.methods.shared.excerpts import Excerpts, Reader, Sampler, sampling_rates
from polyseme.methods.shared.portraits import collocates, nearest_gloss, substitutes
from polyseme.methods.shared.splits import MIN_USES, split_uses
from polyseme.methods.shared.use_vectors import UseVectors, background
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.analysis import Analyser
from polyseme.text.corpus.index import Index
from polyseme.text.marks import WORD
from polyseme.training.loop import Trainer


class Text(NamedTuple):
    """The corpus as text, the encoder that reads it, and for English the model `en`."""

    corpus: Index
    encoder: SpaceEncoder
    english: SenseModel | None


class _Read(NamedTuple):
    """Some excerpts as word ids, with the position, word and vector of each use that was found again.

    For each word in `seen`: its number of tokens, and the sums of their vectors and content-word chances.
    """

    tokens: Tokens
    is_found: NDArray[np.bool_]
    positions: Indices
    heads: Indices
    vectors: Floats
    seen: Indices
    counts: Indices
    sums: Floats
    content: NDArray[np.floating]


class SpaceSplitter:
    def __init__(self, trainer: Trainer, entries: Entries, words: Indices, text: Text) -> None:
        """Reads the sample of each of `words`."""
        self._trainer, self._entries, self._text = trainer, entries, text
        self._vocabulary = vocabulary = entries.matcher.vocabulary
        offsets = np.arange(len(vocabulary) + 1)
        table = SenseTable(
            vocabulary, offsets, entries.counts, new_table(0, 0), forms=entries.with_senses(offsets)
        )
        self._analyser = Analyser(trainer.corpus.tokenizer, table, None)
        # Every word that is read adds to its mean, so that rare words can be substitutes too.
        self._sums, self._times_read = new_table(len(vocabulary), WIDTH), np.zeros(len(vocabulary))
        self._content = np.zeros(len(vocabulary))
        self._token_parts, self._position_parts = [np.empty(0, np.uint32)], [np.empty(0, np.int64)]
        self._vectors = UseVectors(self._read_sample(words), len(vocabulary))
        self._background = background(text.encoder, text.corpus)
        self._tokens, self._positions = (
            np.concatenate(self._token_parts),
            np.concatenate(self._position_parts),
        )
        del self._token_parts, self._position_parts

    def _read_sample(self, words: Indices) -> Iterator[tuple[Indices, Indices, Floats]]:
        trainer, corpus, counts = self._trainer, self._trainer.corpus, np.zeros_like(self._entries.counts)
        counts[words], done = self._entries.counts[words], 0
        rates = sampling_rates(counts, self._text.encoder)
        # A toy corpus keeps its repeats.
        sampler = Sampler(
            self._analyser, self._entries.heads, rates, trainer.seed_for("sample"), corpus.tokens_repeated > 0
        )
        reader = Reader(self._text.encoder, trainer.workers, trainer.progress, trainer.ranks)
        blocks = self._text.corpus.blocks() if len(words) else ()
        for sources, read in sampler.read(
            blocks, corpus.tokens_read + corpus.tokens_repeated, self._read, reader
        ):
            self._sums[read.seen] += read.sums
            self._times_read[read.seen] += read.counts
            self._content[read.seen] += read.content
            self._token_parts.append(read.tokens)
            self._position_parts.append(done + read.positions)
            done += len(read.tokens)
            yield read.heads, sources[read.is_found], read.vectors

    def _read(self, excerpts: Excerpts) -> _Read:
        words = self._analyser.read(excerpts.texts)
        vectors, classes = self._text.encoder.read(words)
        entries, firsts = self._analyser.match(words)
        heads = self._entries.heads[entries & WORD]
        uses = firsts.searchsorted(excerpts.covering(words.offsets, words.starts), "right") - 1
        # A pretokenized word may come apart in another way when its excerpt is tokenized again.
        is_found = np.append(heads, -1)[uses] == excerpts.heads
        uses, tokens = uses[is_found], self._entries.matcher.as_words(entries)
        seen, groups, counts = np.unique(heads, return_inverse=True, return_counts=True)
        sums, content = new_table(len(seen), WIDTH), np.bincount(groups, classes[firsts, : PROPN + 1].sum(1))
        add_by_group(take_rows(vectors, firsts), groups, sums)
        return _Read(tokens, is_found, uses, heads[uses], vectors[firsts[uses]], seen, counts, sums, content)

    def split(self, word: int, max_senses: int, encoder: CorpusEncoder, seed: int) -> Found | None:
        """`encoder` gives the keys by which the last stage tags the whole corpus."""
        uses = self._vectors.uses(word)
        if len(uses) < 2 * MIN_USES or not self._is_content(word):
            return None
        sample = self._vectors.sample(uses, self._background)
        split = split_uses(sample, self._text.encoder.rule._replace(max_senses=max_senses), seed)
        if len(split.shares) == 1:
            return None
        positions = self._positions[uses]
        return Found(
            split.shares,
            split.stabilities,
            centroids(encoder.encode_samples(self._tokens, positions), split.senses),
            collocates(self._tokens, positions, split.senses, sample.sources, self._vocabulary),
            centroids(sample.vectors, split.senses),
        )

    def describe(self, keys: Floats, words: Indices) -> tuple[list[list[str]], list[str | None]]:
        """The substitutes and the gloss of each key, which is of a sense of words[i]."""
        names, english = self._vocabulary.words, self._text.english
        is_whole = (self._times_read >= settings.MIN_USES_OF_A_SUBSTITUTE) & self._is_content(slice(None))
        is_whole[words] = False
        whole = [word for word in np.flatnonzero(is_whole).tolist() if not is_closed_class(names[word])]
        own = [names[word] for word in words.tolist()]
        pool = np.concatenate([keys, self._sums[whole]]), own + [names[word] for word in whole]
        glosses = [
            nearest_gloss(english, word.lower(), key) if english else None
            for word, key in zip(own, keys, strict=True)
        ]
        return list(substitutes(keys, own, *pool)), glosses

    def _is_content(self, words: int | slice) -> NDArray[np.bool_]:
        return np.asarray(self._content[words] > settings.MIN_CONTENT_SHARE * self._times_read[words])
