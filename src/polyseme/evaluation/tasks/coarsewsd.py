"""CoarseWSD-20 (Loureiro et al. 2021) as sense induction."""

from pathlib import Path

from polyseme.evaluation import clustering
from polyseme.evaluation.reading import Use, lines_with_answers, parsing, require_items, token_span
from polyseme.evaluation.report import Report
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike


def read_uses(data: Path) -> list[tuple[Use, str]]:
    """Returns each use with its gold class."""
    uses = []
    for place, line, gold in lines_with_answers(data):
        index, _, text = line.partition("\t")
        with parsing(place, "have a token's index, a tab and a sentence"):
            uses.append((Use(text, token_span(text, index)), gold))
    return require_items(uses, data)


def score(model: SenseModel, path: PathLike, split: str = "test") -> Report:
    words = {}
    for data in require_items(sorted(Path(path).rglob(f"{split}.data.txt")), path):
        uses = read_uses(data)
        senses = [model.disambiguate(text, span=span).sense for (text, span), _ in uses]
        words[data.resolve().parent.name] = clustering.Tagged([gold for _, gold in uses], senses)
    return clustering.report_by_word(words)
