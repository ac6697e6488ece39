"""CoarseWSD-20 (Loureiro et al. 2021) as sense induction: how well tags agree with its classes."""

from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from polyseme.errors import InputError, MissingExtraError
from polyseme.evaluation.scores import Report, coverage, numbered_lines
from polyseme.files import PathLike
from polyseme.model.sense_model import SenseModel


class Instance(NamedTuple):
    text: str
    span: tuple[int, int]
    gold: str


def read_instances(data: Path) -> list[Instance]:
    gold_file = data.with_name(data.name.replace(".data.", ".gold."))
    lines, golds = list(numbered_lines(data)), list(numbered_lines(gold_file))
    if len(lines) != len(golds):
        raise InputError(f"{data} has {len(lines)} lines and {gold_file} has {len(golds)}; they should match")
    instances = []
    for (place, line), (_, gold) in zip(lines, golds, strict=True):
        index, _, text = line.partition("\t")
        tokens = text.split(" ")
        if not index.strip().isdecimal() or int(index) >= len(tokens):
            raise InputError(f"{place} should have a token's index, a tab and a sentence")
        start = sum(len(token) + 1 for token in tokens[: int(index)])
        instances.append(Instance(text, (start, start + len(tokens[int(index)])), gold.strip()))
    return instances


def score(model: SenseModel, path: PathLike, split: str = "test") -> Report:
    """The mean over words of the adjusted Rand index. A word that the model lacks counts, as one cluster."""
    try:
        from sklearn.metrics import adjusted_rand_score
    except ImportError:
        raise MissingExtraError("eval") from None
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
