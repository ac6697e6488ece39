"""CoarseWSD-20 (Loureiro et al. 2021) as sense induction: how well tags agree with its classes."""

from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.evaluation.scores import Report, clustering_metrics, coverage, lines_with_answers, token_span
from polyseme.files import PathLike
from polyseme.model.sense_model import SenseModel


class Instance(NamedTuple):
    text: str
    span: tuple[int, int]
    gold: str


def read_instances(data: Path) -> list[Instance]:
    instances = []
    for place, line, gold in lines_with_answers(data):
        index, _, text = line.partition("\t")
        try:
            instances.append(Instance(text, token_span(text, index), gold))
        except ValueError:
            raise InputError(f"{place} should have a token's index, a tab and a sentence") from None
    return instances


def score(model: SenseModel, path: PathLike, split: str = "test") -> Report:
    """The mean over words of the adjusted Rand index. A word that the model lacks counts, as one cluster."""
    adjusted_rand_score = clustering_metrics().adjusted_rand_score
    by_word, senses_used, covered, items = {}, [], 0, 0
    for data in sorted(Path(path).rglob(f"{split}.data.txt")):
        instances = read_instances(data)
        senses = [model.disambiguate(instance.text, span=instance.span).sense for instance in instances]
        golds = [instance.gold for instance in instances]
        by_word[data.resolve().parent.name] = float(adjusted_rand_score(golds, list(map(str, senses))))
        senses_used.append(len(set(senses) - {None}))
        covered += len(senses) - senses.count(None)
        items += len(senses)
    return coverage(covered, items, path) | {
        "ARI": fmean(by_word.values()),
        "senses_used": fmean(senses_used),
        "words": by_word,
    }
