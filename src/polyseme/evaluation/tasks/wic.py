"""Word in Context (Pilehvar and Camacho-Collados 2019): do two sentences use a word in one sense?"""

from pathlib import Path

from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import InputError
from polyseme.evaluation.reading import Use, lines_with_answers, parsing, require_items, token_span
from polyseme.evaluation.report import Report
from polyseme.evaluation.same_sense import Classifier, Pair
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike


def read_pairs(folder: PathLike, split: str) -> list[Pair]:
    data = next(Path(folder).rglob(f"{split}.data.txt"), None)
    if data is None:
        raise InputError(
            f"{folder} has no {split}.data.txt; give WiC's folder, with its train and dev splits"
        )
    pairs = []
    for place, line, answer in lines_with_answers(data):
        with parsing(place, "have WiC's five tab-separated columns, and T or F for an answer"):
            lemma, pos, indices, *texts = line.split("\t")
            spans = map(token_span, texts[:2], indices.split("-"), strict=True)
            first, second = map(Use, texts[:2], spans, strict=True)
            pairs.append(Pair(lemma, pos, [first, second], bool(("F", "T").index(answer.upper()))))
    return require_items(pairs, data)


def score(
    subject: SenseModel | SpaceEncoder, path: PathLike, split: str = "dev", sample: int | None = None
) -> Report:
    pairs = read_pairs(path, split)
    classifier = Classifier(subject, read_pairs(path, "train"), sample)
    return classifier.report(classifier.outcomes(pairs))
