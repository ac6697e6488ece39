"""Self-training: the glosses tag the corpus, and every sense's key is then fitted to those tags."""

import threading
from typing import NamedTuple

import numpy as np

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.kernels.cpu.occurrences import add_by_group
from polyseme.kernels.tables import Floats, Indices, new_table
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.linked import settings
from polyseme.methods.linking.anchors import SynsetGraph
from polyseme.methods.linking.link import Link
from polyseme.model.tagging.selector import Selector
from polyseme.text.marks import WORD
from polyseme.training.loop import Trainer


class FittedKeys(NamedTuple):
    """A sense scores keys[sense] . (context - mean) + intercepts[sense], beside its prior."""

    keys: Floats
    intercepts: Floats
    mean: Floats
    variances: Floats

    def selector(self, encoder: CorpusEncoder, link: Link, prior_weight: float) -> Selector:
        intercepts = (self.intercepts - self.keys @ self.mean)[link.matcher.senses]
        biases = intercepts + prior_weight * np.log(link.priors)
        return Selector(encoder, self.keys, biases.astype(np.float32), temperature=1.0)


class _Observed(NamedTuple):
    """Sufficient statistics of the tagged uses. `sums` has each sense's contexts, centred on `mean`."""

    sums: Floats
    counts: Floats
    mean: Floats
    covariance: Floats


class SelfTrainer:
    """`glosses` has a row for each of the inventory's senses: its anchor in the space of word vectors."""

    def __init__(
        self, encoder: CorpusEncoder, inventory: Inventory, link: Link, graph: SynsetGraph, glosses: Floats
    ) -> None:
        self._encoder, self._link, self._graph = encoder, link, graph
        self._tied, self._topic = slice(len(link.own_words), None), slice(encoder.features.shape[1])
        self._anchors = graph.anchors(encoder.features)
        parts = [inventory.synsets[sense.synset].pos for sense in inventory.senses]
        names, numbers = np.unique(parts, return_inverse=True)
        one_hot = np.eye(min(len(names), settings.MAX_PARTS_OF_SPEECH), dtype=np.float32)
        self._parts = one_hot.take(numbers, 0, mode="clip")
        self._predictors = np.hstack([glosses, self._parts])

    def train(self, trainer: Trainer, prior_weight: float) -> FittedKeys:
        rows = len(self._link.own_words) + len(self._anchors)
        nothing = np.zeros(self._encoder.width, np.float32)
        keys = FittedKeys(new_table(rows, self._encoder.width), np.zeros(rows, np.float32), nothing, nothing)
        keys.keys[self._tied, self._topic] = settings.FIRST_ANCHOR_WEIGHT * self._anchors
        for number, stride in enumerate(settings.STRIDES, 1):
            selector = keys.selector(self._encoder, self._link, prior_weight)
            keys = self._fit(self._observe(trainer, selector, stride, f"self-training {number}"))
        return keys

    def _observe(self, trainer: Trainer, selector: Selector, stride: int, name: str) -> _Observed:
        """Tags a sample of every listed word's uses. Those with one sense teach their relatives."""
        matcher, width, lock = self._link.matcher, self._encoder.width, threading.Lock()
        is_listed = matcher.senses[matcher.offsets[1:] - 1] >= self._tied.start
        chances = np.append(settings.USES_SAMPLED / trainer.corpus.vocabulary.counts, 0)[matcher.heads]
        chances *= is_listed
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
        trainer.ranks.add_up(sums, counts, squares)
        total = max(counts.sum(), 1)
        mean = sums.sum(axis=0, dtype=float) / total
        covariance = (squares / total - np.outer(mean, mean)).astype(np.float32)
        centre, weights = mean.astype(np.float32), counts.astype(np.float32)
        sums -= weights[:, None] * centre
        return _Observed(sums, weights, centre, covariance)

    def _fit(self, observed: _Observed) -> FittedKeys:
        """Linear discriminant analysis with a shared covariance. An unseen sense's mean is predicted."""
        sums, counts = observed.sums[self._tied], observed.counts[self._tied]
        means = self._predicted_means(sums, counts)
        shrinkage = (1 / (counts + settings.PSEUDO_COUNT)).astype(np.float32)
        residuals = (sums - counts[:, None] * means) * shrinkage[:, None]
        means += settings.OWN_WEIGHT * residuals
        means += settings.RELATIVES_WEIGHT * self._graph.mean_of_relatives(residuals, counts * shrinkage)

        variances = observed.covariance.diagonal() + np.float32(1e-4)
        covariance = observed.covariance + np.diag(settings.COVARIANCE_RIDGE * variances + np.float32(1e-5))
        keys, intercepts = new_table(*observed.sums.shape), np.zeros(len(observed.sums), np.float32)
        tied, near = keys[self._tied], slice(self._topic.stop, None)
        np.matmul(means, np.linalg.inv(covariance), out=tied)
        intercepts[self._tied] = -settings.LENGTH_PENALTY * np.einsum("ij,ij->i", tied, means)
        tied[:, self._topic] *= settings.TOPIC_WEIGHT
        tied[:, self._topic] += settings.ANCHOR_WEIGHT * self._anchors
        tied[:, near] *= settings.WORD_ORDER_WEIGHT

        # Word order tells noun from verb more surely than it tells senses apart, so that is not damped.
        part_means = self._parts.T @ sums[:, near] / (self._parts.T @ counts + settings.PSEUDO_COUNT)[:, None]
        part_keys = part_means @ np.linalg.inv(covariance[near, near])
        tied[:, near] += self._parts @ part_keys
        intercepts[self._tied] -= self._parts @ np.einsum("ij,ij->i", part_keys, part_means) / 2
        return FittedKeys(keys, intercepts, observed.mean, variances)

    def _predicted_means(self, sums: Floats, counts: Floats) -> Floats:
        """Ridge regression from what the inventory says of a sense to the contexts that it was seen in."""
        seen: Indices = np.flatnonzero(counts)
        predictors, shrunk = self._predictors[seen], 1 / (counts[seen, None] + settings.MAP_PSEUDO_COUNT)
        ridge = settings.MAP_RIDGE * np.eye(predictors.shape[1])
        gram = (predictors * (counts[seen, None] * shrunk)).T @ predictors + ridge
        coefficients = np.linalg.solve(gram, predictors.T @ (sums[seen] * shrunk))
        return np.asarray(self._predictors @ coefficients.astype(np.float32))
