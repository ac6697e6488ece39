"""Builds a model in the sense space from an inventory and a key for each of its synsets."""

import dataclasses
from collections.abc import Mapping
from datetime import UTC, datetime

import numpy as np
lazy from scipy import sparse

from polyseme.encoders.space import SpaceEncoder
from polyseme.kernels.tables import Floats, Quantised, unit
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.glossary.gloss_keys import gloss_keys
from polyseme.methods.linking.entries import enter_spellings, with_candidates
from polyseme.methods.linking.forms import InflectedSenses, inflected_senses
from polyseme.methods.linking.link import labels_for
from polyseme.methods.linking.tag_counts import tag_counts
from polyseme.model.provenance import Provenance
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import SenseTable
from polyseme.model.storage.model_file import ModelParts
from polyseme.model.storage.space_file import VECTOR_LEVELS, synset_vectors
from polyseme.model.tagging.folding import Folding
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.progress import Progress
from polyseme.support.ragged import ranks
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary
from polyseme.version import __version__

# Whoever lists a phrase in a glossary means it to be found.
_JOIN_ODDS = 2.0


def glossary_model(encoder: SpaceEncoder, inventory: Inventory, progress: Progress) -> SenseModel:
    """A model of the inventory's senses alone."""
    lemma_of_synset = {sense.synset: sense.lemma for sense in reversed(inventory.senses)}
    lemmas = [lemma_of_synset.get(number, "") for number in range(len(inventory.synsets))]
    keys = gloss_keys(
        encoder, lemmas, [synset.english_gloss or synset.definition for synset in inventory.synsets], progress
    )
    # The English encoders read English, so the lemmas take its regular inflections.
    inflecting = dataclasses.replace(
        inventory, is_english=inventory.is_english or encoder.description.is_english
    )
    inflected = inflected_senses(inflecting, tag_counts(inventory), keep_case=False)
    words = {Tokenizer().normalise(sense.lemma): 1 for sense in inventory.senses}
    return SenseModel(space_model(inventory, inflected, words, encoder, keys, "glossary"))


def space_model(
    inventory: Inventory,
    inflected: InflectedSenses,
    word_counts: Mapping[str, int],
    encoder: SpaceEncoder,
    keys: Floats,
    method: str,
) -> ModelParts:
    """Its vocabulary is the listed forms in `word_counts`. A word's vector is the mean of its keys."""
    tokenizer = Tokenizer()
    listed = set(map(tokenizer.normalise, inflected.spellings))
    words = sorted(
        (word for word in word_counts if word in listed and word.isalnum()),
        key=word_counts.__getitem__,
        reverse=True,
    )
    vocabulary = Vocabulary(words, np.array([word_counts[word] for word in words], np.int64))
    matcher, entries = enter_spellings(inflected.spellings, vocabulary, tokenizer)
    weights = inflected.by_entry(entries, len(matcher.heads))
    weights.sort_indices()
    matcher, labels = with_candidates(matcher, weights), labels_for(inventory, np.empty(0, np.int64), True)
    stored_keys = Quantised.of(keys, VECTOR_LEVELS)
    vectors = np.asarray(synset_vectors(stored_keys, labels))
    word_vectors = Quantised.of(
        unit(sparse.csr_array(weights[: len(words)], dtype=np.float32) @ vectors), VECTOR_LEVELS
    )
    counts = np.array([sense.count for sense in inventory.senses], np.int64)
    table = SenseTable(vocabulary, np.zeros(len(words) + 1, np.int64), counts, vectors, None, labels, matcher)
    selector = SpaceSelector(
        encoder,
        stored_keys,
        np.log(weights.data).astype(np.float16).astype(np.float32),
        Folding(matcher.offsets, labels.synset_numbers[matcher.senses], ranks(matcher.offsets)),
        np.full(len(matcher.heads), _JOIN_ODDS, np.float32),
        np.empty(0, np.int64),
    )
    config = {
        "encoder": encoder.name,
        "inventory": inventory.name,
        "inventory_fingerprint": inventory.fingerprint,
    }
    created = datetime.now(UTC).isoformat(timespec="seconds")
    provenance = Provenance(method, config, [], 0, "", [], created, __version__)
    return ModelParts(word_vectors.rows(slice(None)), table, selector, tokenizer, provenance)
