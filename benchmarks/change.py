"""Sense change: planted senses, shuffled dates, and DWUG's graded change."""

import argparse
import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np
from common import harness
from scipy.spatial.distance import jensenshannon
from scipy.stats import spearmanr

import polyseme
from polyseme.lexicon.morphology import Morphology
from polyseme.lexicon.sources import read_inventory

_YEARS, _FIRST_NEW_YEAR = range(1900, 2000), 1950
_PLANTED, _ARTICLES_PER_10M = 10, range(100, 400)


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def dwug(model: polyseme.SenseModel, folder: Path) -> dict[str, dict[str, float]]:
    """A word that the model does not split has changed by 0."""
    rows = []
    for row in read_table(folder / "stats" / "opt" / "stats_groupings.csv"):
        uses, word = read_table(folder / "data" / row["lemma"] / "uses.csv"), row["lemma"].rpartition("_")[0]
        ranked = polyseme.measure_change(model, uses, by="grouping", text_field="context").words
        change, control = next((entry[1:3] for entry in ranked if entry.word == word), (0, 0))
        rows.append(
            (float(row["change_graded"]), change, change + control, marked_distance(model, word, uses))
        )
    gold, *columns = np.array(rows).T
    draws, scores = np.random.default_rng(0).integers(len(gold), size=(1000, len(gold))), {}
    for name, ours in zip(("change", "change + control", "marked uses"), columns, strict=True):
        low, high = np.quantile([spearmanr(gold[draw], ours[draw])[0] for draw in draws], (0.025, 0.975))
        scores[name] = {
            "words scored": np.count_nonzero(ours),
            "Spearman": spearmanr(gold, ours)[0],
            "from": low,
            "to": high,
        }
    return scores


def marked_distance(model: polyseme.SenseModel, word: str, uses: list[dict[str, str]]) -> float:
    """As the set's own figure is made: the Jensen-Shannon distance between the periods' marked uses."""
    counts: Counter[tuple[str, str]] = Counter()
    for use in uses:
        span = tuple(map(int, use["indexes_target_token"].split(":")))
        if sense := model.disambiguate(use["context"], span=span, lemma=word).sense:
            counts[use["grouping"], sense] += 1
    senses = {sense for _, sense in counts}
    return jensenshannon(*([counts[period, sense] for sense in senses] for period in "12")) if senses else 0


def planted(corpus: list[Path], inventory: Path, method: str) -> dict[str, dict[str, float]]:
    """Articles get random years. From mid-century on, each of a few nouns is written as another."""
    articles = [text for path in corpus for text in path.read_text("utf-8").split("\n\n")]
    random, dictionary = np.random.default_rng(0), read_inventory(inventory)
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
    donors, years = re.compile(rf"\b({'|'.join(hosts)})\b"), random.choice(_YEARS, len(articles)).tolist()
    texts = [
        donors.sub(lambda donor: hosts[donor[0]], text) if year >= _FIRST_NEW_YEAR else text
        for text, year in zip(articles, years, strict=True)
    ]
    model, rows = polyseme.train(texts, method, workers=harness.SETTINGS["workers"]), {}
    for name, dates in [
        ("real dates", years),
        *((f"shuffle {n}", random.permutation(years)) for n in (1, 2, 3)),
    ]:
        records = ({"text": text, "year": year} for text, year in zip(texts, dates, strict=True))
        words = polyseme.measure_change(model, records, by="year").words
        # Each planted word is ranked as if it were the only one.
        others = np.cumsum([word.word not in hosts.values() for word in words])
        ranks = {word.word: 1 + above for word, above in zip(words, others, strict=True)}
        rows[name] = {"words": len(words), "flagged": sum(word.flagged for word in words)}
        rows[name]["% with p under 0.05"] = 100 * np.mean([word.p <= 0.05 for word in words])
        rows[name] |= {f"{host} + {donor}": ranks[host] for donor, host in hosts.items() if host in ranks}
    print("Planted:", hosts)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dwug", type=Path, help="the folder of DWUG EN")
    parser.add_argument("--models", type=Path, nargs="+", default=[], help="to score on DWUG")
    parser.add_argument(
        "--plant-in", type=Path, nargs="+", help="files of 10M words, with blank lines between articles"
    )
    parser.add_argument("--inventory", type=Path, help="WordNet's folder, to choose the planted nouns")
    parser.add_argument("--method", default="induced")
    arguments = parser.parse_args()
    for path in arguments.models:
        print(path.name)
        harness.print_table(dwug(polyseme.load(path), arguments.dwug))
    if arguments.plant_in:
        harness.print_table(planted(arguments.plant_in, arguments.inventory, arguments.method))


if __name__ == "__main__":
    main()
