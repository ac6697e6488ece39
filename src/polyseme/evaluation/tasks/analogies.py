"""Google's analogy questions (Mikolov et al. 2013), answered over word vectors by 3CosAdd."""

import numpy as np

from polyseme.errors import InputError
from polyseme.evaluation import bootstrap
from polyseme.evaluation.reading import numbered_lines, require_items
from polyseme.evaluation.report import Report, coverage
from polyseme.evaluation.solver import Solver, find_words
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike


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
    sections = read_questions(path)
    words = [word for section in sections.values() for question in section for word in question]
    questions = find_words(model, require_items(words, path)).reshape(-1, 4)
    is_covered, (is_right, is_nearest) = questions.min(axis=1) >= 0, np.zeros((2, len(questions)), bool)
    known, solver = questions[is_covered], Solver.over_words(model)
    is_right[is_covered] = solver.is_right(known, known[:, :3])
    is_nearest[is_covered] = solver.is_nearest_to_c(known, known[:, :3])

    def report(items: bootstrap.Mask, parts: dict[str, Report]) -> Report:
        accuracy, baseline = (
            bootstrap.score(bootstrap.percentage, is_covered[items], column[items])
            for column in (is_right, is_nearest)
        )
        counts = coverage(is_covered[items].sum(), items.sum())
        return Report(*counts, {"accuracy": accuracy}, {"nearest_to_c": baseline}, parts)

    names = np.repeat(list(sections), list(map(len, sections.values())))
    return report(np.ones(len(names), bool), {name: report(names == name, {}) for name in sections})
