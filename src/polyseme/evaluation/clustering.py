"""Scores sense induction as clustering against gold classes: adjusted Rand index, V-measure and paired F."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import msgspec
import numpy as np

from polyseme.evaluation import bootstrap
from polyseme.evaluation.report import Report, Score, coverage


class Tagged(NamedTuple):
    """One word's uses. If the model lacks the word, they have no sense, and count as one cluster."""

    classes: Sequence[str]
    senses: Sequence[str | None]


def agreement(classes: Sequence[object], clusters: Sequence[object]) -> dict[str, float]:
    """The three measures for one word, from the contingency table of its classes and clusters."""
    rows, columns = (
        np.unique(list(map(str, labels)), return_inverse=True)[1] for labels in (classes, clusters)
    )
    joint = np.unique(rows * len(columns) + columns, return_counts=True)[1]
    counts = joint, np.bincount(rows), np.bincount(columns)
    both, in_classes, in_clusters, pairs = (int(n @ (n - 1)) for n in (*counts, np.array([len(rows)])))
    expected = in_classes * in_clusters / (pairs or 1)
    maximum = (in_classes + in_clusters) / 2
    joint_entropy, class_entropy, cluster_entropy = (float(n @ np.log(len(rows) / n)) for n in counts)
    entropy = class_entropy + cluster_entropy
    return {
        "ARI": (both - expected) / (maximum - expected) if maximum != expected else 1.0,
        "V-measure": max(200 * (entropy - joint_entropy) / entropy, 0.0) if entropy else 100.0,
        "paired_F": 100 * both / (maximum or 1),
    }


def report(words: dict[str, Tagged], measures: Iterable[str]) -> Report:
    """Macro-averages the measures over words. The bootstrap resamples words too."""
    tagged, measures = list(words.values()), list(measures)
    is_covered = np.array([any(word.senses) for word in tagged])

    def scores(clusterings: Iterable[Sequence[object]], suffix: str = "") -> dict[str, Score]:
        rows = [agreement(word.classes, clusters) for word, clusters in zip(tagged, clusterings, strict=True)]
        return {
            name + suffix: bootstrap.score(bootstrap.mean, is_covered, [row[name] for row in rows])
            for name in measures
        }

    senses = [sense for word in tagged for sense in word.senses]
    return Report(
        *coverage(len(senses) - senses.count(None), len(senses)),
        scores(word.senses for word in tagged),
        scores(([0] * len(word.classes) for word in tagged), " of one cluster")
        | scores((range(len(word.classes)) for word in tagged), " of singletons"),
        notes={"words": len(words), "senses_used": fmean(len(set(word.senses) - {None}) for word in tagged)},
    )


def report_by_word(words: dict[str, Tagged]) -> Report:
    """The mean ARI, with each word's own in the notes."""
    whole = report(words, ["ARI"])
    by_word = {f"ARI of {word}": agreement(*tagged)["ARI"] for word, tagged in words.items()}
    return msgspec.structs.replace(whole, notes=whole.notes | by_word)
