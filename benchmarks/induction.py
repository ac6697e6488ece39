"""How well each encoder of the sense space finds senses and learns taught ones, beside one cluster a word."""

import argparse
import csv
import functools
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from common import harness

import polyseme
from polyseme.evaluation import clustering
from polyseme.evaluation.reading import Use
from polyseme.evaluation.report import Report
from polyseme.evaluation.tasks import coarsewsd, wsi

type Figures = dict[str, float]
type Labelled = dict[str, list[tuple[Use, str]]]

_ROWS = "coarsewsd", "semeval", "dwug", "teach"
_LINES_TAUGHT = 5


def dwug_uses(folder: Path) -> Labelled:
    """The uses that the annotators' graph puts in a cluster."""
    words = {}
    for path in sorted(folder.glob("clusters/opt/*.csv")):
        clusters = {row["identifier"]: row["cluster"] for row in _rows(path)}
        words[path.stem] = [
            (Use(row["context"], tuple(map(int, row["indexes_target_token"].split(":")))), cluster)
            for row in _rows(folder / "data" / path.stem / "uses.csv")
            if (cluster := clusters.get(row["identifier"], "-1")) != "-1"
        ]
    return words


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _figures(name: str, report: Report) -> Figures:
    return {
        f"{name} ARI": report.scores["ARI"].all.value,
        f"{name} ARI of one cluster": report.baselines["ARI of one cluster"].all.value,
        f"{name} senses used": report.notes["senses_used"],
    }


class Benchmark:
    """Each row is a method. `split` finds the senses in the corpus, with `en` to carry them."""

    def __init__(self, encoder: str, corpus: Path, sets: Path, split: str, every: int) -> None:
        self._encoder, self._corpus, self._sets, self._split = encoder, corpus, sets, split
        self._every = every

    def coarsewsd(self) -> Figures:
        return self._split_and_tag("CoarseWSD", self._coarsewsd(self._split))

    def semeval(self) -> Figures:
        words = wsi.read_uses(self._sets / "semeval2010_wsi")
        return self._split_and_tag(
            "SemEval-2010", {word: words[word] for word in sorted(words)[:: self._every]}
        )

    def dwug(self) -> Figures:
        words = {}
        for word, labelled in dwug_uses(self._sets / "dwug_en").items():
            uses, classes = zip(*labelled, strict=True)
            senses = self._english.encoder.cluster(*zip(*uses, strict=True))
            words[word] = clustering.Tagged(classes, list(map(str, senses)))
        return _figures("DWUG", clustering.report(words, ["ARI"]))

    def teach(self) -> Figures:
        """From random lines of the training split. Those lines are left out if that split is also scored."""
        taught, generator = [], random.Random(0)
        for labelled in self._coarsewsd("train").values():
            for label in sorted({label for _, label in labelled}):
                lines = [line for line in labelled if line[1] == label]
                taught += generator.sample(lines, min(_LINES_TAUGHT, len(lines)))
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, "lines.csv")).open("w", encoding="utf-8", newline="") as file:
                rows = (
                    (text[:start], text[start:end], text[end:], label)
                    for (text, (start, end)), label in taught
                )
                csv.writer(file).writerows([("left", "word", "right", "label"), *rows])
            model = polyseme.teach(self._english, path)
        are_right = defaultdict(list)
        for word, labelled in self._coarsewsd(self._split).items():
            for (text, span), label in (line for line in labelled if line not in taught):
                are_right[word, label].append(model.disambiguate(text, span=span).sense == f"{word}#{label}")
        return {"taught CoarseWSD, mean recall": 100 * fmean(map(fmean, are_right.values()))}

    def _split_and_tag(self, name: str, words: Labelled) -> Figures:
        tagged = {}
        for word, labelled in words.items():
            model = polyseme.split(self._english, self._corpus, word.partition(".")[0])
            senses = [model.disambiguate(text, span=span, pos="n").sense for (text, span), _ in labelled]
            tagged[word] = clustering.Tagged([label for _, label in labelled], senses)
        return _figures(name, clustering.report(tagged, ["ARI"]))

    def _coarsewsd(self, split: str) -> Labelled:
        paths = sorted((self._sets / "coarsewsd20").rglob(f"{split}.data.txt"))
        return {path.parent.name: coarsewsd.read_uses(path) for path in paths}

    @functools.cached_property
    def _english(self) -> polyseme.SenseModel:
        return polyseme.load("en", self._encoder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="an index of Wikipedia")
    parser.add_argument("--sets", type=Path, required=True, help="the folder of evaluation sets")
    parser.add_argument("--encoders", nargs="+", default=["fast", "accurate"])
    parser.add_argument("--rows", nargs="+", choices=_ROWS, default=_ROWS)
    parser.add_argument("--split", choices=["train", "test"], default="test", help="of CoarseWSD")
    parser.add_argument("--every", type=int, default=1, help="5 scores every fifth word of SemEval-2010")
    arguments, table = parser.parse_args(), defaultdict(dict)
    for encoder in arguments.encoders:
        benchmark = Benchmark(encoder, arguments.corpus, arguments.sets, arguments.split, arguments.every)
        for row in arguments.rows:
            # A transformer takes minutes for a row, so each figure is also printed as it comes.
            for name, figure in getattr(benchmark, row)().items():
                table[name][encoder] = figure
                print(f"{encoder}: {name}: {figure:.3g}", flush=True)
    harness.print_table(table)


if __name__ == "__main__":
    main()
