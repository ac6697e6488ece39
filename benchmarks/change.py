"""Sense change: planted senses, shuffled dates, and DWUG's graded change."""

import argparse
import csv
import re
from collections import Counter
from pathlib import Path

import harness
import numpy as np
from scipy.stats import spearmanr

import polyseme
from polyseme.lexicon.sources import read_inventory

_YEARS, _FIRST_NEW_YEAR = range(1900, 2000), 1950
_PLANTED, _USES = 5, range(200, 600)


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def dwug(model: polyseme.SenseModel, folder: Path) -> dict[str, float]:
    """A word that the model does not split has changed by 0."""
    gold, ours = [], []
    for row in read_table(folder / "stats" / "opt" / "stats_groupings.csv"):
        uses = read_table(folder / "data" / row["lemma"] / "uses.csv")
        ranked = polyseme.measure_change(model, uses, by="grouping", text_field="context").words
        word = row["lemma"].rpartition("_")[0]
        gold.append(float(row["change_graded"]))
        ours.append(next((entry.change for entry in ranked if entry.word == word), 0))
    draws = np.random.default_rng(0).integers(len(gold), size=(1000, len(gold)))
    low, high = np.quantile(
        [spearmanr(np.take(gold, draw), np.take(ours, draw))[0] for draw in draws], (0.025, 0.975)
    )
    return {
        "words": len(gold),
        "ranked": np.count_nonzero(ours),
        "Spearman": spearmanr(gold, ours)[0],
        "from": low,
        "to": high,
    }


def planted(corpus: list[Path], inventory: Path) -> dict[str, dict[str, float]]:
    """Articles get random years. From mid-century on, each of a few nouns is written as another."""
    articles = [text for path in corpus for text in path.read_text("utf-8").split("\n\n")]
    random, counts = np.random.default_rng(0), Counter(re.findall(r"\b[a-z]+\b", " ".join(articles)))
    dictionary = read_inventory(inventory)
    senses = Counter(sense.lemma for sense in dictionary.senses)
    nouns = [
        sense.lemma
        for sense in dictionary.senses
        if senses[sense.lemma] == 1
        and dictionary.synsets[sense.synset].pos == "n"
        and counts[sense.lemma] in _USES
    ]
    hosts = dict(random.choice(nouns, (_PLANTED, 2), replace=False).tolist())
    donors, years = re.compile(rf"\b({'|'.join(hosts)})\b"), random.choice(_YEARS, len(articles)).tolist()
    texts = [
        donors.sub(lambda donor: hosts[donor[0]], text) if year >= _FIRST_NEW_YEAR else text
        for text, year in zip(articles, years, strict=True)
    ]
    model, rows = polyseme.train(texts, workers=harness.SETTINGS["workers"]), {}
    for name, dates in [
        ("real dates", years),
        *((f"shuffle {n}", random.permutation(years)) for n in (1, 2, 3)),
    ]:
        records = ({"text": text, "year": year} for text, year in zip(texts, dates, strict=True))
        words = polyseme.measure_change(model, records, by="year").words
        ranks = {word.word: rank for rank, word in enumerate(words, 1)}
        rows[name] = {"words": len(words), "flagged": sum(word.flagged for word in words)}
        rows[name]["% with p under 0.05"] = 100 * np.mean([word.p <= 0.05 for word in words])
        rows[name] |= {f"{host} + {donor}": ranks[host] for donor, host in hosts.items() if host in ranks}
    print("Planted:", hosts)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dwug", type=Path, help="the folder of DWUG EN")
    parser.add_argument("--models", type=Path, nargs="+", default=[], help="to score on DWUG")
    parser.add_argument("--plant-in", type=Path, nargs="+", help="text with a blank line between articles")
    parser.add_argument("--inventory", type=Path, help="WordNet's folder, to choose the planted nouns")
    arguments = parser.parse_args()
    if arguments.models:
        harness.print_table(
            {path.name: dwug(polyseme.load(path), arguments.dwug) for path in arguments.models}
        )
    if arguments.plant_in:
        harness.print_table(planted(arguments.plant_in, arguments.inventory))


if __name__ == "__main__":
    main()
