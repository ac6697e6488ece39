"""A direct test of the gloss CNN against the average of a gloss's words: finding a held-out gloss's word."""

import argparse
from pathlib import Path
from unittest import mock

import numpy as np
from common import harness

from papers.diagnosis import sharing_the_cnn
from polyseme.kernels.tables import Floats, unit
from polyseme.lexicon.sources import read_inventory
from polyseme.methods.linking.link import link_inventory
from polyseme.methods.shared.start_vectors import match_vectors
from polyseme.methods.vmssg import gloss_cnn
from polyseme.methods.vmssg.composers import Materials, compose, into_word_space
from polyseme.methods.vmssg.paper import PaperConfig
from polyseme.model.storage.vector_files import read_vectors
from polyseme.support.progress import silent
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.reading import Corpus
from polyseme.text.tokenizer import Tokenizer

_HELD_OUT_EVERY, _QUERIES_AT_ONCE = 10, 256


def hiding(materials: Materials, is_hidden: np.ndarray | bool) -> Materials:
    """As if the corpus lacked those senses' lemmas."""
    lemmas = np.where(is_hidden, -1, materials.link.lemma_words)
    return materials._replace(link=materials.link._replace(lemma_words=lemmas))


def find_words(features: Floats, materials: Materials) -> dict[str, float]:
    """Maps glosses to word vectors by ridge regression, and ranks the vocabulary for each held-out one.

    Only lemmas with one sense are asked for. Whole synsets are held out, since synonyms share a gloss.
    """
    lemmas, is_held_out = materials.link.lemma_words, materials.synsets % _HELD_OUT_EVERY == 0
    has_one_sense = (lemmas >= 0) & (np.bincount(lemmas + 1)[lemmas + 1] == 1)
    asked = np.flatnonzero(is_held_out & has_one_sense)
    guesses = into_word_space(features, hiding(materials, is_held_out))
    words, ranks = unit(materials.word_vectors), []
    words = unit(words - words.mean(axis=0))
    for senses in np.array_split(asked, 1 + len(asked) // _QUERIES_AT_ONCE):
        scores = guesses[senses] @ words.T
        ranks += list((scores >= scores[np.arange(len(senses)), lemmas[senses], None]).sum(axis=1))
    top = {f"in the top {count}, %": 100 * np.mean(np.array(ranks) <= count) for count in (10, 100)}
    return top | {"median rank": np.median(ranks), "glosses": len(ranks), "words": len(words)}


def gloss_features(materials: Materials, arguments: argparse.Namespace) -> dict[str, Floats]:
    glosses, vectors = materials.link.glosses, materials.word_vectors
    schedule = gloss_cnn.Schedule(PaperConfig().gloss_epochs, arguments.workers, seed=1)
    with sharing_the_cnn(arguments):
        trained, report = gloss_cnn.compose(glosses, vectors, schedule, silent)
    print(f"The CNN ranks {report.held_out_accuracy:.1f}% of held-out glosses above corrupted copies.\n")
    with mock.patch.object(gloss_cnn, "_train", lambda network, *_: (network, 0, None)):
        untrained = gloss_cnn.compose(glosses, vectors, schedule, silent)[0]
    # Equation 9 picks a gloss's words by their cosine with the lemma, which would give the answer away.
    average = unit(compose(None, "average", hiding(materials, True), 0))
    cnn = unit(trained[materials.synsets])
    both = np.hstack([one / one.var(axis=0).sum() ** 0.5 for one in (cnn, average)])
    return {
        "CNN": cnn,
        "CNN, untrained": unit(untrained[materials.synsets]),
        "average": average,
        "both": both,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="plain text files, for their vocabulary")
    parser.add_argument("--inventory", type=Path, required=True)
    parser.add_argument("--init-vectors", type=Path, required=True, help="the word vectors that both read")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the CNN's features")
    parser.add_argument("--min-count", type=int, default=20)
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    inventory = read_inventory(arguments.inventory)
    corpus = encode(Corpus(arguments.corpus), Tokenizer(), arguments.min_count)
    start = match_vectors(read_vectors(arguments.init_vectors), corpus)
    vectors = np.zeros((len(corpus.vocabulary), start.vectors.shape[1]), np.float32)
    vectors[start.words] = start.vectors
    materials = Materials(inventory, link_inventory(inventory, corpus), vectors)
    features = gloss_features(materials, arguments)
    harness.print_table({name: find_words(table, materials) for name, table in features.items()})


if __name__ == "__main__":
    main()
