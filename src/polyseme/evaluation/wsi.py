"""SemEval-2010's sense induction task (Manandhar et al. 2010), in the form that AdaGram's authors use."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from polyseme.errors import InputError
from polyseme.evaluation.scores import Report, Use, clustering_metrics, coverage, numbered_lines
from polyseme.files import PathLike
from polyseme.model.sense_model import SenseModel


def read_uses(folder: PathLike) -> dict[str, list[tuple[Use, str]]]:
    """For each lemma.pos, its uses and their classes."""
    answers = {}
    for place, line in numbered_lines(Path(folder, "key.txt")):
        if len(line.split()) < 3:
            raise InputError(f"{place} should have a word, an instance and its class")
        answers[line.split()[1]] = line.split()[2]
    uses: dict[str, list[tuple[Use, str]]] = defaultdict(list)
    word, number = "", 0
    for place, line in numbered_lines(Path(folder, "dataset.txt"), keeps_tabs=True):
        left, tab, right = line.partition("\t")
        if not tab:
            word, number = line.split()[0], 0
            continue
        number += 1
        if f"{word}.{number}" not in answers:
            raise InputError(
                f"{place} is instance {word}.{number}, which key.txt lacks; give the key that goes with it"
            )
        lemma = word.rpartition(".")[0]
        use = Use(f"{left} {lemma} {right}", (len(left) + 1, len(left) + 1 + len(lemma)))
        uses[word].append((use, answers[f"{word}.{number}"]))
    return uses


def score(model: SenseModel, path: PathLike) -> Report:
    """Means over words, beside those of one cluster for each word. A word that the model lacks has one."""
    rows, baseline, senses_used, covered, items = [], [], [], 0, 0
    for word, uses in read_uses(path).items():
        pos, classes = word.rpartition(".")[2], [answer for _, answer in uses]
        senses = [model.disambiguate(text, span=span, pos=pos).sense for (text, span), _ in uses]
        rows.append(_measures(classes, list(map(str, senses))))
        baseline.append(_measures(classes, [word] * len(uses)))
        senses_used.append(len(set(senses)))
        covered, items = covered + len(senses) - senses.count(None), items + len(senses)
    report = coverage(covered, items, path) | _means(rows)
    return report | {"senses_used": fmean(senses_used), "one_cluster": _means(baseline)}


def _measures(classes: list[str], senses: list[str]) -> dict[str, float]:
    metrics = clustering_metrics()
    (_, only_senses), (only_classes, both) = metrics.pair_confusion_matrix(classes, senses).tolist()
    return {
        "V-measure": 100 * float(metrics.v_measure_score(classes, senses)),
        "paired_F": 200 * both / (2 * both + only_senses + only_classes or 1),
        "ARI": float(metrics.adjusted_rand_score(classes, senses)),
    }


def _means(rows: list[dict[str, float]]) -> Report:
    return {name: fmean(row[name] for row in rows) for name in rows[0]}
