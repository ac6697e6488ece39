"""How often `induced` splits pseudo-words made of two one-sense nouns, and such nouns left alone."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import harness

import polyseme
from polyseme.lexicon.sources import read_inventory
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.reading import Corpus
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary

_MAX_CONTROLS = 200
_WORD = re.compile(r"\w+(?:['’]\w+)*")
# For each word that is merged, its pseudo-word and the chance that a use is replaced.
type Plan = dict[str, tuple[str, float]]


def one_sense_nouns(vocabulary: Vocabulary, wordnet: Path, least_count: int) -> list[int]:
    inventory = read_inventory(wordnet)
    senses = Counter(sense.lemma.lower() for sense in inventory.senses)
    english = polyseme.load("en")  # "Values" has one sense of its own, and those of "value" too.
    nouns = {sense.lemma for sense in inventory.senses if inventory.synsets[sense.synset].pos == "n"}
    return [
        rank
        for rank, word in enumerate(vocabulary.words)
        if word in nouns
        and senses[word] == 1
        and len(word) > 3
        and vocabulary.counts[rank] >= least_count
        and word in english
        and len(english.senses(word)) == 1
    ]


def plan_group(
    ranks: list[int], vocabulary: Vocabulary, random: np.random.Generator
) -> tuple[Plan, list[str]]:
    """Mixes pairs from 50:50 to 85:15, each as frequent as one of the controls."""
    counts, words, plan = vocabulary.counts, vocabulary.words, {}
    shuffled = random.permutation(ranks)
    controls, parts = map(np.sort, np.split(shuffled, [min(_MAX_CONTROLS, len(ranks) // 2)]))
    for number, control in enumerate(controls[: len(parts) // 2]):
        share = random.uniform(0.5, 0.85)
        pair = parts[number], parts[len(parts) // 2 + number]
        total = min(counts[control], counts[pair[0]] / share, counts[pair[1]] / (1 - share))
        for rank, part in zip(pair, (share, 1 - share), strict=True):
            plan[words[rank]] = "_".join(words[rank] for rank in pair), total * part / counts[rank]
    return plan, [words[rank] for rank in controls]


def planted_lines(corpus: list[Path], plan: Plan) -> Iterator[str]:
    random = np.random.default_rng(0)

    def replace(match: re.Match[str]) -> str:
        name, chance = plan.get(match[0].lower(), ("", 0))
        return name if chance and random.random() < chance else match[0]

    for block in Corpus(corpus).blocks():
        for line in (passage.text for passage in block):
            yield line if plan.keys().isdisjoint(_WORD.findall(line.lower())) else _WORD.sub(replace, line)


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--least-count", type=int, default=300, help="of the nouns that take part")
    parser.add_argument("--encoder")
    arguments = parser.parse_args()
    vocabulary = encode(Corpus(arguments.corpus), Tokenizer(), arguments.min_count).vocabulary
    nouns = one_sense_nouns(vocabulary, arguments.inventory, arguments.least_count)
    random = np.random.default_rng(1)
    groups = {
        name: plan_group([rank for rank in nouns if rank % 2 == parity], vocabulary, random)
        for parity, name in enumerate(["even ranks, used in choosing the defaults", "odd ranks"])
    }
    merged = {word: target for plan, _ in groups.values() for word, target in plan.items()}
    options = harness.SETTINGS | {"workers": arguments.workers, "min_count": arguments.min_count}
    if arguments.encoder != "corpus":  # No other encoder's splits depend on the word vectors.
        options |= {"vector_size": 16, "warm_epochs": 1}
    # The splits are made before the last stage, so one pass of that will do.
    model = polyseme.train(
        planted_lines(arguments.corpus, merged), encoder=arguments.encoder, epochs=1, **options
    )
    rows = {}
    for name, (plan, controls) in groups.items():
        for kind, words in (("pseudo-words", {name for name, _ in plan.values()}), ("nouns", controls)):
            senses = [model.senses(word) for word in words]
            rows[f"{kind}, {name}"] = {
                "words": len(senses),
                "median count": np.median([sum(sense.count for sense in own) for own in senses]),
                "% split": 100 * np.mean([len(own) > 1 for own in senses]),
            }
    harness.print_table(rows)


if __name__ == "__main__":
    main()
