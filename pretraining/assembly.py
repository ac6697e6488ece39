"""Puts the trained weights together as the shipped encoders and `en`."""

import copy
import dataclasses
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from polyseme.encoders.space import TOPIC_MEAN, TOPIC_WEIGHTS, SpaceEncoder
from polyseme.kernels.tables import Floats
from polyseme.methods.glossary.gloss_keys import read_glosses
from polyseme.methods.glossary.model import space_model
from polyseme.methods.linking.forms import inflected_senses
from polyseme.methods.linking.tag_counts import tag_counts
from polyseme.model.sense_model import SenseModel
from polyseme.model.storage.model_file import ModelParts, write_model
from polyseme.model.tagging.analysis import Analyser
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.text.words import split_words
from pretraining.calibration import Calibrator, find_marks, joined_as_listed
from pretraining.data import annotated
from pretraining.data.examples import Example
from pretraining.data.wordnet import WordNet
from pretraining.networks.gloss_cnn import padded_glosses, train_convolution

# Uses in 100M words of Wikipedia. The student has seen too little of a rarer word to be sure of its vector.
_MIN_WORD_COUNT = 60
_NAME_RIVALS = "person%1:03:00::", "group%1:03:00::", "location%1:03:00::"
_CHARACTERS_FOR_MEAN = 1500


class Assembly:
    def __init__(
        self, wordnet: WordNet, semcor: Path, word_counts: dict[str, int], keys: Floats, encoder: SpaceEncoder
    ) -> None:
        self._wordnet, self._keys = wordnet, keys
        training, self._held_out = annotated.semcor(semcor, wordnet)
        words = {word: count for word, count in word_counts.items() if count >= _MIN_WORD_COUNT}
        held_out_tags = Counter(label.values[0] for example in self._held_out for label in example.senses)
        inventory = wordnet.inventory
        senses = [
            msgspec.structs.replace(sense, count=max(sense.count - held_out_tags[number], 0))
            for number, sense in enumerate(inventory.senses)
        ]
        whole, reduced = (
            space_model(
                listed,
                inflected_senses(listed, tag_counts(listed), False),
                words,
                encoder,
                keys,
                "pretrained",
            )
            for listed in (inventory, dataclasses.replace(inventory, senses=senses))
        )
        # The documents of SemCor's third part have only their verbs tagged.
        join_odds = self._join_odds(whole, training[: annotated.WHOLLY_TAGGED - len(self._held_out)])
        rivals = wordnet.synset_of_sense[[wordnet.sense_of_key[key] for key in _NAME_RIVALS]]
        self._whole, self._reduced = (
            _with_selector(parts, join_odds=join_odds, name_rivals=rivals) for parts in (whole, reduced)
        )

    def with_topics(self, encoder: SpaceEncoder, pull: float) -> SpaceEncoder:
        starts = [example.text[:_CHARACTERS_FOR_MEAN] for example in self._held_out]
        vectors, classes = encoder.read(split_words(starts, False))
        mean = np.average(vectors, 0, classes @ TOPIC_WEIGHTS).astype(np.float32)
        description = msgspec.structs.replace(encoder.description, topic_pull=pull)
        return type(encoder)(description, encoder.arrays | {TOPIC_MEAN: mean})

    def calibrated(self, encoder: SpaceEncoder) -> SpaceEncoder:
        calibration = Calibrator(
            _with_selector(self._reduced, encoder=encoder), self._wordnet, self._held_out
        ).fit()
        print(encoder.name, calibration, flush=True)
        return type(encoder)(
            msgspec.structs.replace(encoder.description, calibration=calibration),
            encoder.arrays,
        )

    def with_gloss_encoder(self, encoder: SpaceEncoder) -> SpaceEncoder:
        """It learns from WordNet's definitions and their keys, for ambiguous lemmas."""
        senses = self._wordnet.defined_ambiguous_senses()
        glosses = padded_glosses(*read_glosses(encoder, *self._wordnet.lemmas_and_definitions(senses)))
        network = train_convolution(glosses, self._keys[self._wordnet.synset_of_sense[senses]])
        return type(encoder)(encoder.description, encoder.arrays | network.arrays())

    def write_english(self, encoder: SpaceEncoder, text: Path, output: Path) -> None:
        """A sense's count is its tags in SemCor, plus its uses in `text` as the model tags them."""
        parts = _with_selector(self._whole, encoder=encoder)
        table, counts, tokens = parts.senses, parts.senses.counts.copy(), 0
        with text.open(encoding="utf-8") as lines:
            for tags in SenseModel(parts).tag_arrays(lines):
                counts += np.bincount(tags.senses[tags.senses >= 0], minlength=len(counts))
                tokens += len(tags.senses)
        assert table.labels
        hypernyms = [self._wordnet.hypernyms.get(synset, -1) for synset in range(len(self._keys))]
        labels = msgspec.structs.replace(table.labels, glosses=[""] * len(hypernyms), hypernyms=hypernyms)
        # The encoder's arrays lie in a file of their own, beside this one.
        stripped = copy.copy(encoder)
        stripped.arrays = {}
        provenance = msgspec.structs.replace(
            parts.provenance, sources=["WordNet", "SemCor", "UD English EWT", "Wikipedia"], tokens=tokens
        )
        parts = parts._replace(
            senses=dataclasses.replace(table, counts=counts, labels=labels), provenance=provenance
        )
        write_model(output, _with_selector(parts, encoder=stripped))

    def _join_odds(self, parts: ModelParts, examples: Sequence[Example]) -> Floats:
        """How often SemCor has each phrase as a unit, in any inflection, as smoothed log-odds."""
        analyser, matcher = Analyser(parts.tokenizer, parts.senses, None), parts.senses.matcher
        words = analyser.read([example.text for example in examples])
        firsts, pasts, entries = matcher.all_phrases(analyser.entries(words), words.spans.bounds)
        is_joined, is_inside = joined_as_listed(parts, find_marks(examples, words), firsts, pasts, entries)
        lemmas = self._wordnet.group_of_sense[matcher.senses.take(matcher.offsets[:-1], mode="clip")]
        joined, apart = (
            np.bincount(lemmas[entries[side]], minlength=lemmas.max() + 1)
            for side in (is_joined, ~is_joined & ~is_inside)
        )
        return (
            (np.log((joined + 0.5) / (apart + 0.5))[lemmas] * matcher.is_joined).round(1).astype(np.float32)
        )


def _with_selector(parts: ModelParts, **fields: object) -> ModelParts:
    assert isinstance(parts.selector, SpaceSelector)
    return parts._replace(selector=dataclasses.replace(parts.selector, **fields))  # type: ignore[arg-type]


def word_lists(path: Path) -> tuple[list[str], dict[str, int]]:
    """The student's vocabulary, and Wikipedia's word counts."""
    lists = json.loads(path.read_bytes())
    return lists["student"], lists["wikipedia"]
