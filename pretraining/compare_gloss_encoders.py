"""Compares two ways from a definition to a key: the shipped weighted average, and CNN-VMSSG's convolution.

Both read `fast`'s vectors of "lemma: definition", and learn the keys of `en`. On lemmas that were held out, a
predicted key is right if it is nearer to its own synset's key than to those of the lemma's other senses.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

import polyseme
from polyseme.encoders.space import WIDTH
from polyseme.kernels.tables import Floats
from polyseme.methods.glossary.gloss_keys import gloss_features
from polyseme.support.ragged import owners, ranks
from polyseme.text.words import split_words
from pretraining.assembly import ridge_map
from pretraining.data.wordnet import WordNet
from pretraining.networks.stream import fast_floats

_WIDTHS, _FILTERS, _LONGEST = (3, 4, 5), 100, 20
_EPOCHS, _BATCH, _HELD_OUT_EVERY = 5, 256, 10


class Convolution(nn.Module):
    """Filters of three widths with max pooling over time (Kim 2014), beside the lemma's own vector."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(WIDTH, _FILTERS, width) for width in _WIDTHS)
        self.output = nn.Linear(len(_WIDTHS) * _FILTERS + WIDTH, WIDTH)

    def forward(self, glosses: torch.Tensor) -> torch.Tensor:
        with fast_floats():
            pooled = [layer(glosses.mT).relu().amax(2) for layer in self.filters]
            return self.output(torch.cat([*pooled, glosses[:, 0]], 1)).float()


def convolved(texts: list[str], keys: Floats, is_training: np.ndarray) -> Floats:
    words, glosses = split_words(texts, False), torch.zeros(len(texts), _LONGEST, WIDTH)
    places = ranks(words.offsets)
    is_kept, vectors = places < _LONGEST, polyseme.encoder("fast").read(words).vectors
    glosses[owners(words.offsets)[is_kept], places[is_kept]] = torch.from_numpy(vectors[is_kept]) * WIDTH**0.5
    torch.manual_seed(0)
    network, targets = Convolution(), torch.from_numpy(keys)
    batches = [
        rows
        for _ in range(_EPOCHS)
        for rows in torch.from_numpy(np.flatnonzero(is_training))[torch.randperm(is_training.sum())].split(
            _BATCH
        )
    ]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, len(batches))
    for rows in batches:
        (-torch.cosine_similarity(network(glosses[rows]), targets[rows]).mean()).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    with torch.no_grad():
        return network(glosses[~is_training]).numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    wordnet, all_keys = WordNet(parser.parse_args().wordnet), polyseme.load("en").sense_vectors
    senses = wordnet.defined_ambiguous_senses()
    lemmas, definitions = wordnet.lemmas_and_definitions(senses)
    groups = wordnet.group_of_sense[senses]
    keys, is_training = all_keys[senses], groups % _HELD_OUT_EVERY > 0
    features = gloss_features(polyseme.encoder("fast"), lemmas, definitions)
    predictions = {
        "average": features[~is_training] @ ridge_map(features[is_training], keys[is_training]),
        "CNN": convolved(
            [f"{lemma}: {text}" for lemma, text in zip(lemmas, definitions, strict=True)], keys, is_training
        ),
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
