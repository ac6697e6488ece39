"""Keys for every sense of an inventory, from its glosses and from the corpus as those first tag it."""

import threading
from typing import NamedTuple

import numpy as np

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.kernels.cpu.occurrences import add_by_group
from polyseme.kernels.tables import Floats, Indices, new_table
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.linking.anchors import SynsetGraph
from polyseme.methods.linking.link import Link
from polyseme.model.tagging.selector import Selector
from polyseme.text.marks import WORD
from polyseme.training.loop import Trainer

# An anchor's cosine is worth this many nats at first, and this many beside what the corpus shows.
_FIRST_ANCHOR_WEIGHT, _ANCHOR_WEIGHT = 8.0, 4.0
# The first round only has to get the second started, so it reads one chunk in three.
_STRIDES = (3, 1)
_USES_SAMPLED = 1500
_MAP_RIDGE, _MAP_HALF_WEIGHT_USES = 3.0, 20
# A sense's own tagged uses confirm the tagger's mistakes too, so they count for little.
_HALF_WEIGHT_USES, _OWN_WEIGHT, _RELATIVES_WEIGHT = 100, 0.3, 0.6
# Contexts are far from Gaussian, and their log-likelihood ratios need damping.
_TOPIC_WEIGHT, _NEIGHBOUR_WEIGHT, _LENGTH_PENALTY = 0.3, 0.42, 0.09
_COVARIANCE_RIDGE = 0.05
_MAX_PARTS_OF_SPEECH = 16


class FittedKeys(NamedTuple):
    """A sense scores keys[sense] . (context - mean) + offsets[sense], beside its prior."""

    keys: Floats
    offsets: Floats
    mean: Floats
    variances: Floats

    def selector(self, encoder: CorpusEncoder, link: Link, prior_weight: float) -> Selector:
        biases = (self.offsets - self.keys @ self.mean)[link.matcher.senses] + prior_weight * np.log(
            link.priors
        )
        return Selector(encoder, self.keys, biases.astype(np.float32), temperature=1.0)


class _Observed(NamedTuple):
    """The sum of each sense's contexts, less `mean` for each."""

    sums: Floats
    counts: Floats
    mean: Floats
    covariance: Floats


class SelfTrainer:
    """`meanings` has a row for each of the inventory's senses: its anchor in the space of word vectors."""

    def __init__(
        self, encoder: CorpusEncoder, inventory: Inventory, link: Link, graph: SynsetGraph, meanings: Floats
    ) -> None:
        self._encoder, self._link, self._graph = encoder, link, graph
        self._tied, self._topic = slice(len(link.own_words), None), slice(encoder.features.shape[1])
        self._anchors = graph.anchors(encoder.features)
        names = np.unique(
            [inventory.synsets[sense.synset].pos for sense in inventory.senses], return_inverse=True
        )[1]
        self._parts = np.eye(min(int(names.max()) + 1, _MAX_PARTS_OF_SPEECH), dtype=np.float32).take(
            names, 0, mode="clip"
        )
        self._traits = np.hstack([meanings, self._parts])

    def train(self, trainer: Trainer, prior_weight: float) -> FittedKeys:
        rows = len(self._link.own_words) + len(self._anchors)
        nothing = np.zeros(self._encoder.width, np.float32)
        keys = FittedKeys(new_table(rows, self._encoder.width), np.zeros(rows, np.float32), nothing, nothing)
        keys.keys[self._tied, self._topic] = _FIRST_ANCHOR_WEIGHT * self._anchors
        for number, stride in enumerate(_STRIDES, 1):
            selector = keys.selector(self._encoder, self._link, prior_weight)
            keys = self._fit(self._observe(trainer, selector, stride, f"self-training {number}"))
        return keys

    def _observe(self, trainer: Trainer, selector: Selector, stride: int, name: str) -> _Observed:
        """Tags a sample of every listed word's uses. Those with one sense teach their relatives."""
        matcher, width, lock = self._link.matcher, self._encoder.width, threading.Lock()
        is_listed = matcher.senses[matcher.offsets[1:] - 1] >= self._tied.start
        chances = np.append(_USES_SAMPLED / trainer.corpus.vocabulary.counts, 0)[matcher.heads] * is_listed
        sums, counts = new_table(len(selector.keys), width), np.zeros(len(selector.keys))
        squares, scorer, chunks = np.zeros((width, width)), selector.among(matcher), trainer.chunks[::stride]

        def observe_chunk(number: int) -> None:
            entries = matcher.match(chunks[number])[0]
            draws = np.random.default_rng(trainer.seed_for(name, number)).random(len(entries))
            positions = np.flatnonzero(draws < chances[entries & WORD])
            senses = scorer.senses(entries, positions)
            contexts = self._encoder.encode_samples(matcher.as_words(entries), positions)
            products = contexts.T @ contexts
            with lock:
                add_by_group(contexts, senses, sums)
                np.add.at(counts, senses, 1)
                np.add(squares, products, out=squares)

        trainer.run_jobs(name, observe_chunk, len(chunks))
        total = max(counts.sum(), 1)
        mean = sums.sum(axis=0, dtype=float) / total
        covariance = (squares / total - np.outer(mean, mean)).astype(np.float32)
        centre, weights = mean.astype(np.float32), counts.astype(np.float32)
        sums -= weights[:, None] * centre
        return _Observed(sums, weights, centre, covariance)

    def _fit(self, observed: _Observed) -> FittedKeys:
        """Linear discriminants for the mean context of each sense, be it seen or not."""
        sums, counts = observed.sums[self._tied], observed.counts[self._tied]
        means = self._predicted_means(sums, counts)
        shrinkage = (1 / (counts + _HALF_WEIGHT_USES)).astype(np.float32)
        surprises = (sums - counts[:, None] * means) * shrinkage[:, None]
        means += _OWN_WEIGHT * surprises
        means += _RELATIVES_WEIGHT * self._graph.mean_of_relatives(surprises, counts * shrinkage)

        variances = observed.covariance.diagonal() + np.float32(1e-4)
        covariance = observed.covariance + np.diag(_COVARIANCE_RIDGE * variances + np.float32(1e-5))
        keys, offsets = new_table(*observed.sums.shape), np.zeros(len(observed.sums), np.float32)
        tied, near = keys[self._tied], slice(self._topic.stop, None)
        np.matmul(means, np.linalg.inv(covariance), out=tied)
        offsets[self._tied] = -_LENGTH_PENALTY * np.einsum("ij,ij->i", tied, means)
        tied[:, self._topic] = _TOPIC_WEIGHT * tied[:, self._topic] + _ANCHOR_WEIGHT * self._anchors
        tied[:, near] *= _NEIGHBOUR_WEIGHT

        # The neighbours tell noun from verb more surely than they tell senses apart, so that is not damped.
        part_means = self._parts.T @ sums[:, near] / (self._parts.T @ counts + _HALF_WEIGHT_USES)[:, None]
        part_keys = part_means @ np.linalg.inv(covariance[near, near])
        tied[:, near] += self._parts @ part_keys
        offsets[self._tied] -= self._parts @ np.einsum("ij,ij->i", part_keys, part_means) / 2
        return FittedKeys(keys, offsets, observed.mean, variances)

    def _predicted_means(self, sums: Floats, counts: Floats) -> Floats:
        """Ridge regression from what the inventory says of a sense to the contexts that it was seen in."""
        seen: Indices = np.flatnonzero(counts)
        traits, shrunk = self._traits[seen], 1 / (counts[seen, None] + _MAP_HALF_WEIGHT_USES)
        gram = (traits * (counts[seen, None] * shrunk)).T @ traits + _MAP_RIDGE * np.eye(traits.shape[1])
        return np.asarray(
            self._traits @ np.linalg.solve(gram, traits.T @ (sums[seen] * shrunk)).astype(np.float32)
        )
