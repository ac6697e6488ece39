"""Sense effect classification (Choi and Wiebe 2014): is a verb sense good or bad for its object?"""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import StandardScaler
lazy from sklearn.svm import SVC

from polyseme.evaluation import bootstrap
from polyseme.evaluation.bootstrap import Mask, Numbers
from polyseme.evaluation.reading import cells, numbered_lines, parsing, require_items
from polyseme.evaluation.report import Report, Score, coverage
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.lexicon.wordnet import split_gloss
from polyseme.model.sense_model import SenseModel
from polyseme.support.extras import require_extra
from polyseme.support.files import PathLike

CLASSES = ("+Effect", "-Effect", "Null")
_REPEATS = 20  # Random train/test splits, pooled so that no one split decides the score.
# The published protocol uses this many of the file's 880 Null senses.
_MAX_NULL = 440


class Item(NamedTuple):
    label: int
    lemmas: list[str]
    definition: str


def read_items(path: PathLike) -> list[Item]:
    items = []
    for place, line in numbered_lines(path, "goldStandard.tff"):
        with parsing(place, f"have an offset, a class ({', '.join(CLASSES)}), lemmas and a gloss, by tabs"):
            _, label, lemmas, gloss = cells(line.strip(), "\t")
            items.append(Item(CLASSES.index(label), lemmas.split(","), split_gloss(gloss)[0]))
    return require_items(items, path)


def score(model: SenseModel, path: PathLike, seed: int = 1) -> Report:
    """A model whose senses have no synsets is scored by its word vectors."""
    items = read_items(path)
    labels = np.array([item.label for item in items])
    splits = draw_splits(labels, np.random.default_rng(seed))
    vectors = _word_vectors(model, items)
    controls = {"majority": _predictions(np.zeros_like(vectors), labels, splits)}
    if model.sense_table.labels:
        controls["word_vectors"] = _predictions(vectors, labels, splits)
        vectors = _sense_vectors(model, items)
    counts, is_covered = _predictions(vectors, labels, splits), np.asarray(vectors.any(axis=1))
    return Report(
        *coverage(is_covered.sum(), len(items)),
        measures(counts, labels, is_covered),
        {name: _accuracy(control, labels, is_covered) for name, control in controls.items()},
        notes={"vectors": "senses" if model.sense_table.labels else "words", "repeats": _REPEATS},
    )


def draw_splits(labels: Indices, random: np.random.Generator) -> list[tuple[Indices, Indices]]:
    """Stratified random splits into a training half and a test half."""
    splits = []
    for _ in range(_REPEATS):
        classes = [random.permutation(np.flatnonzero(labels == label)) for label in range(len(CLASSES))]
        drawn = np.concatenate([*classes[:-1], classes[-1][:_MAX_NULL]])
        splits.append((drawn[::2], drawn[1::2]))
    return splits


def measures(counts: Numbers, labels: Indices, is_covered: Mask) -> dict[str, Score]:
    """Accuracy, and each class's precision, recall and F1, from (items, classes) counts of predictions."""
    scores = {"accuracy": _accuracy(counts, labels, is_covered)}
    for label, name in enumerate(CLASSES):
        predicted, actual = counts[:, label], counts.sum(axis=1) * (labels == label)
        for measure, denominator in {"P": predicted, "R": actual, "F1": (predicted + actual) / 2}.items():
            right = predicted * (labels == label)
            scores[f"{name} {measure}"] = bootstrap.score(bootstrap.ratio, is_covered, right, denominator)
    return scores


def _accuracy(counts: Numbers, labels: Indices, is_covered: Mask) -> Score:
    right = counts[np.arange(len(labels)), labels]
    return bootstrap.score(bootstrap.ratio, is_covered, right, counts.sum(axis=1))


def _predictions(vectors: Floats, labels: Indices, splits: list[tuple[Indices, Indices]]) -> Numbers:
    """Counts an RBF SVM's predictions over the splits. An item with no vector gets the majority class."""
    require_extra("eval", "sklearn")
    counts, has_vector = np.zeros((len(labels), len(CLASSES))), np.asarray(vectors.any(axis=1))
    for training, test in splits:
        guesses = np.full(len(test), np.bincount(labels[training]).argmax())
        known, asked = training[has_vector[training]], has_vector[test]
        if len(set(labels[known])) > 1 and asked.any():
            # LibSVM takes one dot product at a time, which threads only slow down.
            with threadpool_limits(1, "blas"):
                svm = make_pipeline(StandardScaler(), SVC(gamma="auto"))
                svm.fit(vectors[known], labels[known])
                guesses[asked] = svm.predict(vectors[test[asked]])
        counts[test, guesses] += 1
    return counts


def _word_vectors(model: SenseModel, items: list[Item]) -> Floats:
    words = (model.vocabulary.find(map(model.tokenizer.normalise, item.lemmas)) for item in items)
    return np.stack([_mean_direction(model.word_vectors[own[own >= 0]]) for own in words])


def _sense_vectors(model: SenseModel, items: list[Item]) -> Floats:
    """Each item's mean sense vector. Synsets match by lemma and gloss, as offsets vary between WordNets."""
    labels, size = model.sense_table.labels, model.sense_vectors.shape[1]
    assert labels
    glosses = dict(zip(labels.synsets, (" ".join(text.split()) for text in labels.glosses), strict=True))
    rows: list[Floats] = []
    for item in items:
        senses = {sense.id: sense for lemma in item.lemmas if lemma in model for sense in model.senses(lemma)}
        own = [one.vector for one in senses.values() if glosses.get(one.synset or "") == item.definition]
        rows.append(_mean_direction(np.array(own, np.float32).reshape(-1, size)))
    return np.stack(rows)


def _mean_direction(vectors: Floats) -> Floats:
    return unit(unit(vectors).sum(axis=0))
