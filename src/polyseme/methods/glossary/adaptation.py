"""`train --base en`: fits a model's priors and keys to a corpus, and adds the senses that it lacks."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.clustering import centroids
from polyseme.encoders.space import WIDTH
from polyseme.kernels.cpu.occurrences import add_by_group
from polyseme.kernels.tables import Floats, Indices, Quantised, new_table, read_only, take_rows, unit
from polyseme.lexicon.english import is_closed_class
from polyseme.methods.glossary import settings
from polyseme.methods.shared.excerpts import Excerpts, Reader, Sampler, sampling_rates
from polyseme.methods.shared.splits import MIN_USES, split_uses
from polyseme.methods.shared.use_vectors import UseVectors
from polyseme.model.replacing import NewSense, sense_keys, with_senses
from polyseme.model.sense_model import SenseModel
from polyseme.model.storage.space_file import VECTOR_LEVELS
from polyseme.model.tagging import tags as why
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.parallel import map_in_order
from polyseme.support.ragged import owners, runs
from polyseme.text.corpus.index import Index
from polyseme.text.marks import WORD

# A use with no sense for one of these reasons may have a sense that the model lacks.
_OPEN_REASONS = [why.REASONS.index(reason) for reason in (None, why.FAR_FROM_KEYS, why.OTHER_PART_OF_SPEECH)]


class _Tagged(NamedTuple):
    """Sampled uses. `candidates` has their places in the matcher, end to end, each with a probability."""

    heads: Indices
    senses: Indices
    probabilities: Floats
    vectors: Floats
    is_open: NDArray[np.bool_]
    candidates: Indices
    posteriors: Floats


class Adaptation:
    """Tags a sample of each word's uses. `adapted` is the model that they suggest."""

    def __init__(self, model: SenseModel, index: Index, reader: Reader, seed: int) -> None:
        assert isinstance(model.parts.selector, SpaceSelector)
        self._model, self._selector, self._reader, self._seed = model, model.parts.selector, reader, seed
        self._matcher = matcher = model.sense_table.matcher
        self._priors = self._candidate_priors()
        # A form is sampled with the lemma of its likeliest sense.
        by_prior = np.lexsort((self._priors, owners(matcher.offsets)))
        likeliest = matcher.senses[by_prior.take(matcher.offsets[1:] - 1, mode="wrap")]
        self._heads = np.where(np.diff(matcher.offsets) > 0, model.headwords.of_sense[likeliest], -1)
        self._uses, self.tokens = self._count_uses(index)
        self._rates = sampling_rates(self._uses, reader.encoder)
        self._counts, self._expected, self._found = np.zeros((3, len(model.sense_table)))
        self._sums, self._confident = (
            new_table(len(model.sense_table), WIDTH),
            np.zeros(len(model.sense_table)),
        )
        self._vectors = UseVectors(self._read_sample(index), len(self._uses))

    def adapted(self, min_count: int) -> SenseModel:
        """A word with fewer uses than `min_count` gets no new sense."""
        model, selector, parts = self._model, self._selector, self._selector.folding
        senses = parts.senses(self._matcher)
        # One step of EM for the priors (Saerens et al. 2002), with the old ones as pseudo-counts.
        ratios = (self._found + settings.PRIOR_USES) / (self._expected + settings.PRIOR_USES)
        biases = (selector.biases + np.log(ratios)[senses]).astype(np.float32)
        table = dataclasses.replace(model.sense_table, counts=self._counts.round().astype(np.int64))
        selector = dataclasses.replace(selector, biases=biases, keys=self._moved_keys(senses))
        return with_senses(
            SenseModel(model.parts._replace(senses=table, selector=selector)),
            self._new_senses(min_count),
            senses[:0],
        )

    def _candidate_priors(self) -> NDArray[np.float64]:
        parts, offsets = self._selector.folding, self._matcher.offsets
        weights = np.bincount(
            offsets[owners(parts.offsets)] + parts.ranks, np.exp(self._selector.biases), offsets[-1]
        )
        return np.asarray(weights / np.bincount(owners(offsets), weights)[owners(offsets)])

    def _count_uses(self, index: Index) -> tuple[Indices, int]:
        """Those of each headword, and the corpus's length."""
        analyser, counts, tokens = (
            self._model.analyser,
            np.zeros(len(self._model.headwords.names) + 1, np.int64),
            0,
        )
        for words in map_in_order(analyser.read_block, index.blocks(), self._reader.workers):
            np.add.at(counts, self._heads[analyser.match(words)[0] & WORD], 1)
            tokens += len(words.starts)
            self._reader.progress("counting words", tokens, None)
        return counts[:-1], tokens

    def _read_sample(self, index: Index) -> Iterator[tuple[Indices, Indices, Floats]]:
        sampler = Sampler(self._model.analyser, self._heads, self._rates, self._seed)
        for sources, uses in sampler.read(index.blocks(), self.tokens, self._tag, self._reader):
            has_sense, candidates = uses.senses >= 0, self._matcher.senses[uses.candidates]
            np.add.at(self._counts, uses.senses[has_sense], 1 / self._rates[uses.heads[has_sense]])
            np.add.at(self._found, candidates, uses.posteriors)
            np.add.at(self._expected, candidates, self._priors[uses.candidates])
            confident = np.flatnonzero(has_sense & (uses.probabilities >= settings.MIN_CONFIDENCE))
            add_by_group(take_rows(uses.vectors, confident), uses.senses[confident], self._sums)
            np.add.at(self._confident, uses.senses[confident], 1)
            yield uses.heads[uses.is_open], sources[uses.is_open], uses.vectors[uses.is_open]

    def _tag(self, excerpts: Excerpts) -> _Tagged:
        tags, entries, distributions, _, vectors = self._model.analyser.analyse(excerpts.texts, 0)
        assert tags.grammar and vectors is not None
        uses, offsets = excerpts.covering(tags.cuts, tags.starts), self._matcher.offsets
        sizes = np.where(entries < 0, 0, np.diff(offsets)[entries])
        sizes[sizes == 1] = 0
        firsts = sizes.cumsum() - sizes
        # The model may have joined a phrase that the count did not, or left one apart.
        is_own = (entries[uses] < 0) | (self._heads[entries[uses]] == excerpts.heads)
        is_open = is_own & np.isin(tags.grammar.reasons[uses], _OPEN_REASONS)
        return _Tagged(
            excerpts.heads,
            tags.senses[uses],
            tags.probabilities[uses],
            vectors[uses],
            is_open,
            runs(offsets[entries[uses]], sizes[uses]),
            distributions[runs(firsts[uses], sizes[uses])],
        )

    def _moved_keys(self, part_senses: Indices) -> Quantised:
        """Each key moves part of the way to the mean of the uses that it clearly won."""
        keys, parts = self._selector.keys, self._selector.folding
        senses, firsts = np.unique(part_senses, return_index=True)
        is_seen = self._confident[senses] > 0
        moved, groups = np.unique(parts.keys[firsts[is_seen]], return_inverse=True)
        sums, uses = new_table(len(moved), WIDTH), np.bincount(groups, self._confident[senses[is_seen]])
        add_by_group(take_rows(self._sums, senses[is_seen]), groups, sums)
        pulls = (settings.MAX_PULL * uses / (uses + settings.KEY_USES)).astype(np.float32)[:, None]
        values, scales = keys.values.copy(), keys.scales.copy()
        values[moved], scales[moved] = Quantised.of(
            unit(keys.rows(moved) + pulls * unit(sums)), VECTOR_LEVELS
        )
        return Quantised(read_only(values), read_only(scales))

    def _new_senses(self, min_count: int) -> list[NewSense]:
        """One for each cluster of a word's uses that is far from the keys of all its forms."""
        model, new = self._model, list[NewSense]()
        words, keys = np.flatnonzero(self._uses >= min_count).tolist(), sense_keys(model)
        by_head = np.argsort(candidate_heads := self._heads[owners(self._matcher.offsets)], stable=True)
        offsets = candidate_heads[by_head].searchsorted(np.arange(len(self._uses) + 1))

        def find(word: int) -> list[NewSense]:
            uses, name = self._vectors.uses(word), model.headwords.names[word]
            if len(uses) < 2 * MIN_USES or is_closed_class(name):
                return []
            sample = self._vectors.sample(uses)
            found = split_uses(sample, self._reader.encoder.rule, self._seed)
            means = centroids(sample.vectors, found.senses)
            nearest = (
                means @ unit(keys[self._matcher.senses[by_head[offsets[word] : offsets[word + 1]]]]).T
            ).max(1)
            numbers = (
                number for number in itertools.count(1) if f"{name.replace(' ', '_')}#{number}" not in model
            )
            return [
                NewSense(
                    f"{name.replace(' ', '_')}#{number}",
                    word,
                    means[sense],
                    float(found.shares[sense]),
                    round(found.shares[sense] * len(uses) / self._rates[word]),
                )
                for sense, number in zip(np.flatnonzero(nearest < settings.FAR_COSINE), numbers, strict=False)
            ]

        for done, senses in enumerate(map_in_order(find, words, self._reader.workers), 1):
            new += senses
            self._reader.progress("looking for new senses", done, len(words))
        return new
