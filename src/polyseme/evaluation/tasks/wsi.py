"""SemEval-2010's sense induction task (Manandhar et al. 2010), in the form that AdaGram's authors use."""

from collections import defaultdict
from pathlib import Path

from polyseme.errors import InputError
from polyseme.evaluation import clustering
from polyseme.evaluation.reading import Use, numbered_lines, require_items
from polyseme.evaluation.report import Report
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike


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
    words = {}
    for word, uses in require_items(list(read_uses(path).items()), path):
        pos = word.rpartition(".")[2]
        senses = [model.disambiguate(text, span=span, pos=pos).sense for (text, span), _ in uses]
        words[word] = clustering.Tagged([answer for _, answer in uses], senses)
    return clustering.report(words, ["V-measure", "paired_F", "ARI"])
