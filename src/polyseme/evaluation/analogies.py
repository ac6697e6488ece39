"""Google's analogy questions (Mikolov et al. 2013), answered over word vectors by 3CosAdd."""

import numpy as np

from polyseme.errors import InputError
from polyseme.evaluation.scores import Report, coverage, numbered_lines
from polyseme.files import PathLike
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.model.sense_model import SenseModel
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary

# As in gensim, only the commonest words are asked about or offered as answers.
_CANDIDATES = 300_000
_QUESTIONS_AT_ONCE = 256


def read_questions(path: PathLike) -> dict[str, list[list[str]]]:
    sections: dict[str, list[list[str]]] = {}
    section = "questions"
    for place, line in numbered_lines(path, "questions-words.txt"):
        if line.lstrip().startswith(":"):
            section = line.strip(": \t")
        elif len(line.split()) == 4:
            sections.setdefault(section, []).append(line.split())
        else:
            raise InputError(f"{place} should have four words, or a colon and a section's name")
    return sections


def score(model: SenseModel, path: PathLike) -> Report:
    return score_vectors(model.vocabulary, model.word_vectors, model.tokenizer, path)


def score_vectors(
    vocabulary: Vocabulary, word_vectors: Floats, tokenizer: Tokenizer, path: PathLike
) -> Report:
    sections = read_questions(path)
    vectors = unit(word_vectors[:_CANDIDATES])
    outcomes = {}
    for name, questions in sections.items():
        spellings = (tokenizer.normalise(word) for question in questions for word in question)
        words = vocabulary.find(spellings).reshape(-1, 4)
        outcomes[name] = _answer(words[((words >= 0) & (words < _CANDIDATES)).all(axis=1)], vectors)
    everything = [right for section in outcomes.values() for right in section]
    return coverage(len(everything), sum(map(len, sections.values())), path) | {
        "accuracy": _accuracy(everything),
        "sections": {name: _accuracy(section) for name, section in outcomes.items()},
    }


def _answer(questions: Indices, vectors: Floats) -> list[bool]:
    outcomes = []
    for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
        block = questions[start : start + _QUESTIONS_AT_ONCE]
        scores = (vectors[block[:, 1]] - vectors[block[:, 0]] + vectors[block[:, 2]]) @ vectors.T
        np.put_along_axis(scores, block[:, :3], -np.inf, axis=1)
        outcomes += (scores.argmax(axis=1) == block[:, 3]).tolist()
    return outcomes


def _accuracy(outcomes: list[bool]) -> float | None:
    return 100 * sum(outcomes) / len(outcomes) if outcomes else None
