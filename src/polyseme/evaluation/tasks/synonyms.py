"""Synonym selection, as in ESL-50, RD-300 and TOEFL-80: which option means the same as the word?"""

import itertools
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polyseme.errors import InputError
from polyseme.evaluation import bootstrap
from polyseme.evaluation.discovery import find_sets
from polyseme.evaluation.reading import cells, numbered_lines, parsing, require_items
from polyseme.evaluation.report import Report, coverage
from polyseme.evaluation.similarity import sense_cosines
from polyseme.kernels.tables import Floats, unit
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike

_MEASURES = ("maxSim", "globalSim")
_LABELLED = re.compile(r"\s*(?:(\d+)|([a-zA-Z]))[.)]\s+(\S.*)")
_NUMBER = re.compile(r"^\s*\d+[.)]\s+(?=\w)")
_WORD_COLUMN, _ANSWER_COLUMN = "word|stem|target", "answer|correct( answer)?|synonym"
_IGNORED_COLUMN = "|id|notes?|remarks?|comments?"
# For each measure, the vectors that a word or phrase can have.
type _VectorsByMeasure = dict[str, list[Floats]]


class Question(NamedTuple):
    word: str
    options: list[str]
    answer: int


def read_questions(path: PathLike) -> list[Question]:
    file = _only_set(Path(path)) if Path(path).is_dir() else Path(path)
    return require_items(_read_qst(file) if file.suffix.lower() == ".qst" else _read_lines(file), path)


def _only_set(folder: Path) -> Path:
    files = [path for task, path in find_sets(folder) if task == "synonyms"]
    if len(files) != 1:
        names = ", ".join(file.name for file in files) or "no file named like a synonym set"
        raise InputError(f"{folder} has {names}; name one file, or use the task all")
    return files[0]


def _read_lines(path: PathLike) -> list[Question]:
    """Reads a table with one question per row. Titles and a header may come first."""
    lines = [(place, _NUMBER.sub("", line)) for place, line in numbered_lines(path) if line[0] != "#"]
    delimiter = max("|\t;,", key=lambda sign: sum(line.strip().count(sign) > 1 for _, line in lines))
    rows = [(place, row) for place, line in lines if any(row := cells(line, delimiter))]
    rows = list(itertools.dropwhile(lambda item: sum(map(bool, item[1])) == 1, rows)) or rows  # Titles.
    columns = _named_columns(rows[0][1]) if rows else None
    questions = []
    for place, row in rows[1:] if columns else rows:
        word, *options = [row[at] if at < len(row) else "" for at in columns] if columns else row
        if columns:
            options[1:] = [option for option in options[1:] if option not in ("", options[0])]
        if len(options) < 2 or not all([word, *options]):
            raise InputError(
                f"{place} should be: word | answer | other | other | other (or name a .qst file)"
            )
        questions.append(Question(word, options, 0))
    return questions


def _named_columns(header: list[str]) -> list[int] | None:
    """The columns of the word, its answer and the distractors, or None if this row is not a header."""
    word, answer, ignored = (
        [at for at, name in enumerate(header) if re.fullmatch(pattern, name, re.IGNORECASE)]
        for pattern in (_WORD_COLUMN, _ANSWER_COLUMN, _IGNORED_COLUMN)
    )
    if not (word and answer):
        return None
    return [word[0], answer[0], *(at for at in range(len(header)) if at not in (*word, *answer, *ignored))]


def _read_qst(file: Path) -> list[Question]:
    blocks: list[tuple[str, int, str, dict[str, str]]] = []
    for place, line in numbered_lines(file):
        match = _LABELLED.fullmatch(line.rstrip())
        if match and match[1]:
            blocks.append((place, int(match[1]), match[3], {}))
        elif match and blocks and match[2].lower() not in blocks[-1][3]:
            blocks[-1][3][match[2].lower()] = match[3]
        else:
            raise InputError(f"{place} should be a numbered word, or one of its lettered options")
    key = file.with_suffix(".ANS" if file.suffix.isupper() else ".ans")
    answers, questions = _read_answers(key), []
    for place, number, word, options in blocks:
        if answers.get(number) not in options or len(options) < 2:
            raise InputError(f"{place} needs two options or more, and the letter of one of them in {key}")
        questions.append(Question(word, list(options.values()), list(options).index(answers[number])))
    return questions


def _read_answers(file: Path) -> dict[int, str]:
    answers = {}
    for place, line in numbered_lines(file):
        with parsing(place, "end with a question's number and its answer's letter"):
            *_, number, letter = line.split()
            answers[int(number)] = letter.lower()
    return answers


def score(model: SenseModel, path: PathLike) -> Report:
    """Options that tie share the credit, so a question whose word is unknown scores as by chance."""
    questions = read_questions(path)
    credits, is_covered = np.zeros((len(_MEASURES), len(questions))), np.zeros(len(questions), bool)
    for number, question in enumerate(questions):
        word, *options = (_vectors_of(model, text) for text in (question.word, *question.options))
        is_covered[number] = all([word, *options])
        for row, measure in enumerate(_MEASURES):
            cosines = [
                sense_cosines(word[measure], option[measure]).max() if word and option else -2
                for option in options
            ]
            is_best = np.isclose(cosines, max(cosines), 0, 1e-6)
            credits[row, number] = is_best[question.answer] / is_best.sum()
    chance = [1 / len(question.options) for question in questions]
    *scores, baseline = (bootstrap.score(bootstrap.percentage, is_covered, row) for row in (*credits, chance))
    named = dict(zip(_MEASURES, scores, strict=True))
    return Report(*coverage(is_covered.sum(), len(questions)), named, {"chance": baseline})


def _vectors_of(model: SenseModel, text: str) -> _VectorsByMeasure:
    """The vectors of a word or phrase. An unknown phrase is the sum of its words' unit vectors."""
    words = text.split()
    for key in (text, "_".join(words)):
        if key in model:
            return {"maxSim": [sense.vector for sense in model.senses(key)], "globalSim": [model[key]]}
    if not all(word in model for word in words):
        return {}
    total = unit(np.stack([model[word] for word in words])).sum(axis=0)
    return {measure: [total] for measure in _MEASURES}
