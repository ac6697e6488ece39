"""Sense change: planted senses, shuffled dates, and DWUG's graded change."""

import argparse
import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np
from common import harness
from scipy.stats import spearmanr

import polyseme
from polyseme.lexicon.morphology import Morphology
from polyseme.lexicon.sources import read_inventory

_YEARS, _FIRST_NEW_YEAR = range(1900, 2000), 1950
_PLANTED, _TOP, _ARTICLES_PER_10M = 20, 40, range(100, 400)


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def dwug(model: polyseme.SenseModel, folder: Path) -> dict[str, dict[str, float]]:
    """All the words' uses make one corpus. A word that the command does not rank comes last."""
    rows = read_table(folder / "stats" / "opt" / "stats_groupings.csv")
    uses = [use for row in rows for use in read_table(folder / "data" / row["lemma"] / "uses.csv")]
    ranked = polyseme.measure_change(model, uses, by="grouping", text_field="context").words
    places = {entry.word: (-place, entry.distance or 0, entry.change) for place, entry in enumerate(ranked)}
    words = [row["lemma"].rpartition("_")[0] for row in rows]
    columns = np.array([places.get(word, (-len(ranked), 0, 0)) for word in words]).T
    gold = np.array([float(row["change_graded"]) for row in rows])
    draws, scores = np.random.default_rng(0).integers(len(gold), size=(1000, len(gold))), {}
    for name, ours in zip(("the ranking", "distance", "change"), columns, strict=True):
        if ours.any():
            low, high = np.quantile([spearmanr(gold[draw], ours[draw])[0] for draw in draws], (0.025, 0.975))
            figures = len(places.keys() & words), spearmanr(gold, ours)[0], low, high
            scores[name] = dict(zip(("words ranked", "Spearman", "from", "to"), figures, strict=True))
    return scores


def _plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"


def planted(
    model: polyseme.SenseModel, corpus: list[Path], inventory: Path, seed: int, shuffles: int
) -> dict[str, dict[str, float]]:
    """Articles get random years. From mid-century on, each of a few nouns is written as another."""
    articles = [text for path in corpus for text in path.read_text("utf-8").split("\n\n")]
    random, dictionary = np.random.default_rng(seed), read_inventory(inventory)
    spread = Counter(word for text in articles for word in set(re.findall(r"\b[a-z]{4,}\b", text)))
    senses, morphology = Counter(sense.lemma for sense in dictionary.senses), Morphology(dictionary)
    # "selling" has one sense as a noun, and many as a verb.
    inflected = {
        form
        for sense in dictionary.senses
        for form in morphology.forms(sense.lemma, dictionary.synsets[sense.synset].pos)
        if form != sense.lemma
    }
    nouns = [
        sense.lemma
        for sense in dictionary.senses
        if senses[sense.lemma] == 1
        and dictionary.synsets[sense.synset].pos == "n"
        and spread[sense.lemma] // len(corpus) in _ARTICLES_PER_10M
        and sense.lemma not in inflected
    ]
    hosts = dict(random.choice(nouns, (_PLANTED, 2), replace=False).tolist())
    years = random.choice(_YEARS, len(articles)).tolist()
    spellings = {_plural(donor): _plural(host) for donor, host in hosts.items()} | hosts
    donors = re.compile(rf"\b({'|'.join(spellings)})\b")
    texts = [
        donors.sub(lambda donor: spellings[donor[0]], text) if year >= _FIRST_NEW_YEAR else text
        for text, year in zip(articles, years, strict=True)
    ]
    rows = {}
    for shuffle in range(shuffles + 1):
        dates = random.permutation(years) if shuffle else years
        records = ({"text": text, "year": year} for text, year in zip(texts, dates, strict=True))
        words = polyseme.measure_change(model, records, by="year").words
        ranks = [rank for rank, word in enumerate(words, 1) if word.word in hosts.values()]
        flagged = [word.word for word in words if word.flagged]
        rows[f"shuffle {shuffle}" if shuffle else "real dates"] = row = {
            "words": len(words),
            "flagged": len(flagged),
            "planted and flagged": len(set(flagged) & set(hosts.values())),
            f"planted in the top {_TOP}": sum(rank <= _TOP for rank in ranks),
        }
        print(row, "Ranks of the planted words:", ranks, flush=True)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en")
    parser.add_argument("--encoder")
    parser.add_argument("--dwug", type=Path, help="the folder of DWUG EN")
    parser.add_argument(
        "--plant-in", type=Path, nargs="+", help="files of 10M words, with blank lines between articles"
    )
    parser.add_argument("--inventory", type=Path, help="WordNet's folder, to choose the planted nouns")
    parser.add_argument("--seed", type=int, default=1, help="seed 0 was used in choosing the measure")
    parser.add_argument("--shuffles", type=int, default=10)
    arguments = parser.parse_args()
    model = polyseme.load(arguments.model, arguments.encoder)
    if arguments.dwug:
        harness.print_table(dwug(model, arguments.dwug))
    if corpus := arguments.plant_in:
        harness.print_table(planted(model, corpus, arguments.inventory, arguments.seed, arguments.shuffles))


if __name__ == "__main__":
    main()
