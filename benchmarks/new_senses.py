"""How many planted senses `train --base en` finds: all uses of one noun are given another's spelling."""

import argparse
from pathlib import Path

import numpy as np
from common import harness
from pseudowords import one_sense_nouns, planted_lines

import polyseme
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.reading import Corpus
from polyseme.text.tokenizer import Tokenizer

_PLANTED, _MIN_USES = 20, 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="plain text files")
    parser.add_argument("--inventory", type=Path, required=True, help="WordNet 3.0's folder")
    parser.add_argument("--seed", type=int, default=1, help="seed 0 was used in choosing the threshold")
    arguments = parser.parse_args()
    vocabulary = encode(Corpus(arguments.corpus), Tokenizer(), _MIN_USES).vocabulary
    nouns = one_sense_nouns(vocabulary, arguments.inventory, _MIN_USES)
    # The commoner word of each pair keeps its spelling, so the planted sense is the rarer.
    pairs = np.sort(np.random.default_rng(arguments.seed).choice(nouns, (_PLANTED, 2), replace=False))
    plan = {vocabulary.words[donor]: (vocabulary.words[host], 1.0) for host, donor in pairs}
    model = polyseme.train(planted_lines(arguments.corpus, plan), base="en")
    gained = {sense.partition("#")[0] for sense in model.provenance.config["new_senses"]}
    hosts = {host for host, _ in plan.values()}
    others = {model.headword(word) for word in vocabulary.words if word in model} - hosts - plan.keys()
    harness.print_table(
        {
            name: {"words": len(words), "given a new sense": len(words & gained)}
            for name, words in (("with a planted sense", hosts), ("others with 100 uses", others))
        }
    )
    print("Others that gained one:", ", ".join(sorted(others & gained)))


if __name__ == "__main__":
    main()
