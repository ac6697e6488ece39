"""Compares two ways from a definition to a key: a weighted average, and the shipped convolution.

Both read `fast`'s vectors of "lemma: definition", and learn the keys of `en`. On lemmas that were held out, a
predicted key is right if it is nearer to its own synset's key than to those of the lemma's other senses.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import Ridge

import polyseme
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, unit
from polyseme.lexicon.universal import PROPN
from polyseme.methods.glossary.gloss_keys import read_glosses
from polyseme.support.ragged import owners
from polyseme.text.words import split_words
from pretraining.data.wordnet import WordNet
from pretraining.networks.gloss_cnn import padded_glosses, train_convolution

_HELD_OUT_EVERY, _RIDGE = 10, 10.0
# A definition names its genus first, so each content word counts this much less than the one before.
_DECAY = 0.9


def averages(lemmas: list[str], definitions: list[str]) -> Floats:
    """Side by side: the lemma's vector, and a weighted mean of the definition's content words."""
    words = split_words(list(map("{}: {}".format, lemmas, definitions, strict=True)), False)
    (vectors, classes), glosses = polyseme.encoder("fast").read(words), owners(words.offsets)
    is_defining = words.starts > np.array(list(map(len, lemmas)))[glosses]
    content = classes[:, : PROPN + 1].sum(1) * is_defining
    before = content.cumsum(dtype=np.float64) - content
    weights = np.where(is_defining, content * _DECAY ** (before - before[words.offsets[glosses]]), 1)
    sums = np.zeros((len(lemmas), 2, WIDTH), np.float32)
    np.add.at(sums, (glosses, is_defining.astype(int)), vectors * weights[:, None].astype(np.float32))
    return unit(sums).reshape(len(sums), -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    wordnet, all_keys = WordNet(parser.parse_args().wordnet), polyseme.load("en").sense_vectors
    senses = wordnet.defined_ambiguous_senses()
    texts, groups = wordnet.lemmas_and_definitions(senses), wordnet.group_of_sense[senses]
    is_training = groups % _HELD_OUT_EVERY > 0
    keys, features = all_keys[senses[is_training]], averages(*texts)
    glosses = padded_glosses(*read_glosses(polyseme.encoder("fast"), *texts))
    network = train_convolution(glosses[is_training], keys)
    with torch.no_grad():
        predictions = {
            "average": Ridge(_RIDGE).fit(features[is_training], keys).predict(features[~is_training]),
            "CNN": network(glosses[~is_training]).numpy(),
        }
    for name, predicted in predictions.items():
        bounds = (wordnet.group_offsets[group : group + 2] for group in groups[~is_training])
        nearest = [
            first + (all_keys[first:past] @ key).argmax()
            for (first, past), key in zip(bounds, predicted, strict=True)
        ]
        print(f"{name}: {np.mean(senses[~is_training] == nearest):.1%} of {len(nearest)} right")


if __name__ == "__main__":
    main()
