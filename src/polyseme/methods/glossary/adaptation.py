"""`train --base en`: fits a model's priors and keys to a corpus, and adds the senses that it lacks."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.clustering import Sample, centroids, cluster_uses
from polyseme.kernels.cpu.occurrences import add_by_group
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices, Quantised, new_table, padded, read_only, take_rows, unit
from polyseme.lexicon.english import is_closed_class
from polyseme.methods.glossary import settings
from polyseme.methods.shared.excerpts import Excerpts, Reader, Sampler, sampling_rates
from polyseme.methods.shared.splits import MIN_USES
from polyseme.methods.shared.use_vectors import UseVectors
from polyseme.model.replacing import NewSense, sense_keys, with_senses
from polyseme.model.sense_model import SenseModel
from polyseme.model.storage.space_file import VECTOR_LEVELS, synset_vectors
from polyseme.model.tagging import tags as why
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.parallel import map_in_order
from polyseme.support.ragged import owners, runs
from polyseme.text.corpus.index import Index
from polyseme.text.marks import WORD

# A use with no sense for one of these reasons may have a sense that the model lacks.
_OPEN_REASONS = [why.REASONS.index(reason) for reason in (None, why.FAR_FROM_KEYS, why.OTHER_PART_OF_SPEECH)]
_ALL_TOPIC = 1000.0  # A pull that leaves nothing of the word's own vector.


class _Tagged(NamedTuple):
    """Sampled uses. `candidates` has their places in the matcher, end to end, each with a probability."""

    heads: Indices
    senses: Indices
    probabilities: Floats
    vectors: Floats
    topics: Floats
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
        self._tags: list[tuple[Indices, Floats]] = [(np.empty(0, np.int64), np.empty(0, np.float32))]
        self._vectors = UseVectors(self._read_sample(index), len(self._uses), 2 * WIDTH)

    def adapted(self, min_count: int) -> SenseModel:
        """A word with fewer uses than `min_count` gets no new sense."""
        model, selector, parts = self._model, self._selector, self._selector.folding
        senses, new = parts.senses(self._matcher), self._new_senses(min_count)
        # One step of EM for the priors (Saerens et al. 2002), with the old ones as pseudo-counts.
        ratios = (self._found + settings.PRIOR_USES) / (self._expected + settings.PRIOR_USES)
        biases = (selector.biases + np.log(ratios)[senses]).astype(np.float32)
        keys, table = self._moved_keys(senses), model.sense_table
        assert table.labels
        # A sense's vector is its key, unless it was merged from several.
        is_key = np.equal(table.vectors, synset_vectors(selector.keys, table.labels)).all(1, keepdims=True)
        vectors = np.where(is_key, synset_vectors(keys, table.labels), table.vectors)
        table = dataclasses.replace(table, counts=self._counts.round().astype(np.int64), vectors=vectors)
        selector = dataclasses.replace(selector, biases=biases, keys=keys)
        return with_senses(SenseModel(model.parts._replace(senses=table, selector=selector)), new, senses[:0])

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
            candidates = self._matcher.senses[uses.candidates]
            np.add.at(self._found, candidates, uses.posteriors)
            np.add.at(self._expected, candidates, self._priors[uses.candidates])
            self._credit(uses.heads, uses.senses, uses.probabilities, uses.vectors, 1)
            self._tags.append((uses.senses[uses.is_open], uses.probabilities[uses.is_open]))
            both = np.hstack([uses.vectors, uses.topics])
            yield uses.heads[uses.is_open], sources[uses.is_open], both[uses.is_open]

    def _credit(
        self, heads: Indices, senses: Indices, probabilities: Floats, vectors: Floats, sign: int
    ) -> None:
        """Adds uses to the counts and means of the senses that they were tagged with, or takes them off."""
        has_sense = senses >= 0
        np.add.at(self._counts, senses[has_sense], sign / self._rates[heads[has_sense]])
        confident = np.flatnonzero(has_sense & (probabilities >= settings.MIN_CONFIDENCE))
        add_by_group(sign * take_rows(vectors, confident), senses[confident], self._sums)
        np.add.at(self._confident, senses[confident], sign)

    def _tag(self, excerpts: Excerpts) -> _Tagged:
        tags, entries, distributions, _, basis, vectors = self._model.analyser.analyse(excerpts.texts, 0)
        assert tags.grammar and basis and vectors is not None
        topics = self._reader.encoder.with_topics(basis.bare, basis.classes, basis.offsets, _ALL_TOPIC)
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
            topics[basis.first_words[uses]],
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
        words, keys = np.flatnonzero(self._uses >= min_count).tolist(), unit(sense_keys(model))
        candidate_heads = self._heads[owners(self._matcher.offsets)]
        by_head = candidate_heads.argsort(stable=True)
        offsets = candidate_heads[by_head].searchsorted(np.arange(len(self._uses) + 1))
        tagged, probabilities = map(np.concatenate, zip(*self._tags, strict=True))

        def far_clusters(word: int) -> list[tuple[Indices, float]]:
            """The uses of each, and its prior."""
            uses, name = self._vectors.uses(word), model.headwords.names[word]
            # Initials and phrases are read too poorly to judge.
            if len(uses) < 2 * MIN_USES or len(name) < 3 or not name.isalpha() or is_closed_class(name):
                return []
            vectors, topics, sources = self._sampled(uses)
            rule = self._reader.encoder.rule._replace(same_cosine=settings.SAME_COSINE, min_uses=MIN_USES)
            senses = cluster_uses(Sample.of(unit(vectors + topics), sources), rule, self._seed)
            candidates = by_head[offsets[word] : offsets[word + 1]]
            own_keys, rival = keys[self._matcher.senses[candidates]], self._rival_prior(candidates)
            cosines, topic_cosines = (centroids(part, senses) @ own_keys.T for part in (vectors, topics))
            weights = (np.bincount(senses) / len(senses)) ** settings.SHARE_EXPONENT
            is_displaced = (_lags(cosines) + _lags(topic_cosines)) * weights > settings.MIN_LAG
            is_far = is_displaced | (cosines.max(1) < settings.FAR_COSINE)
            return [
                (
                    uses[senses == sense],
                    rival * self._prior(vectors, senses == sense, ~is_far[senses], own_keys),
                )
                for sense in np.flatnonzero(is_far)
            ]

        found = map_in_order(far_clusters, words, self._reader.workers)
        for done, (word, clusters) in enumerate(zip(words, found, strict=True), 1):
            names = (f"{model.headwords.names[word]}#{n}" for n in itertools.count(1))
            for (uses, prior), name in zip(
                clusters, (name for name in names if name not in model), strict=False
            ):
                vectors = self._sampled(uses)[0]
                self._credit(np.full(len(uses), word), tagged[uses], probabilities[uses], vectors, -1)
                new.append(
                    NewSense(name, word, unit(vectors.sum(0)), prior, round(len(uses) / self._rates[word]))
                )
            self._reader.progress("looking for new senses", done, len(words))
        return new

    def _rival_prior(self, candidates: Indices) -> float:
        """The expected prior of the known sense that a new one competes with for a use."""
        priors = self._priors[candidates]
        return float(np.average(priors, weights=priors))

    def _prior(
        self, vectors: Floats, is_own: NDArray[np.bool_], is_known: NDArray[np.bool_], keys: Floats
    ) -> float:
        """A mean of uses is nearer to all uses than the trained `keys` are, so a share would be too high.

        Half way between a new sense's uses and the known senses', its odds are the ratio of their numbers.
        """
        if not is_known.any():
            return float(is_own.mean())
        margins = vectors @ unit(vectors[is_own].sum(0)) - (vectors @ keys.T).max(1)
        head_start = (margins[is_own].mean() + margins[is_known].mean()) / 2
        calibration = self._reader.encoder.calibration
        log_odds = np.log(is_own.sum() / is_known.sum()) - calibration.scale * head_start
        return float(min(np.exp(log_odds / calibration.prior_weight), is_own.mean()))

    def _sampled(self, uses: Indices) -> tuple[Floats, Floats, Indices]:
        """The uses' vectors, topics and sources."""
        sample = self._vectors.sample(uses)
        vectors, topics = (padded(unit(half)) for half in np.hsplit(sample.vectors, 2))
        return vectors, topics, sample.sources


def _lags(cosines: Floats) -> Floats:
    """How far each cluster is behind the best at its nearest key, which cannot stand for two senses."""
    return np.asarray(cosines.max(0)[cosines.argmax(1)] - cosines.max(1))
