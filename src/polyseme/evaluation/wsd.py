"""All-words disambiguation in the unified format of Raganato, Camacho-Collados and Navigli (2017)."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from polyseme.errors import InputError, OptionError
from polyseme.evaluation.scores import Report, coverage, numbered_lines
from polyseme.files import PathLike, open_bytes
from polyseme.model.sense_model import SenseModel
from polyseme.text.words import split_words

# More tokens on each side than any selector reads, and few enough to be quick.
_CONTEXT_TOKENS = 150


class Instance(NamedTuple):
    id: str
    text: str
    span: tuple[int, int]
    lemma: str
    pos: str


class _Outcome(NamedTuple):
    source: str
    pos: str
    is_answered: bool
    is_right: bool
    is_first_right: bool


def read_instances(data: Path) -> Iterator[Instance]:
    """Each marked word, with the text around it in its document."""
    try:
        with open_bytes(data) as stream:
            documents = list(ElementTree.parse(stream).iter("text"))
        for document in documents:
            tokens = [token for sentence in document for token in sentence]
            texts = [(token.text or "").strip() for token in tokens]
            for at, token in enumerate(tokens):
                if token.tag == "instance":
                    left = " ".join([*texts[max(at - _CONTEXT_TOKENS, 0) : at], ""])
                    text = left + " ".join(texts[at : at + 1 + _CONTEXT_TOKENS])
                    span, fields = (len(left), len(left) + len(texts[at])), token.attrib
                    yield Instance(fields["id"], text, span, fields["lemma"], fields["pos"])
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"{data} should be XML whose instances have an id, a lemma and a pos ({error})"
        ) from None


def read_answers(path: Path) -> dict[str, list[str]]:
    answers = {}
    for place, line in numbered_lines(path):
        name, *answers[name] = line.split()
        if not answers[name]:
            raise InputError(f"{place} should have an instance's id and its sense keys")
    return answers


def score(model: SenseModel, path: PathLike) -> Report:
    """Lemmas and parts of speech are given, as is usual. Beside F1 stands that of always the first sense."""
    if not (model.sense_table.labels and model.sense_table.labels.ids):
        raise OptionError(
            "wsd needs senses tied to an inventory; train with --inventory and the default preset"
        )
    data = _data_file(Path(path))
    key_file = data.with_name(data.name.replace(".data.xml", ".gold.key.txt"))
    answers, outcomes = read_answers(key_file), []
    for instance in read_instances(data):
        if instance.id not in answers:
            raise InputError(
                f"{key_file} has no answer for {instance.id}; give the key that goes with {data.name}"
            )
        outcomes.append(_judge(model, instance, answers[instance.id]))
    keys = {key for keys in answers.values() for key in keys}
    report = coverage(sum(outcome.is_answered for outcome in outcomes), len(outcomes), path) | _scores(
        outcomes
    )
    report["inventory"] = model.sense_table.labels.inventory
    report["answers_not_in_inventory"] = sum(key not in model for key in keys)
    report["not_first_sense"] = _scores([outcome for outcome in outcomes if not outcome.is_first_right])
    del report["not_first_sense"]["first_sense"]
    for grouping in ("source", "pos"):
        names = sorted({getattr(outcome, grouping) for outcome in outcomes})
        if len(names) > 1:
            report[f"by_{grouping}"] = {
                name: _scores([outcome for outcome in outcomes if getattr(outcome, grouping) == name])
                for name in names
            }
    return report


def _data_file(path: Path) -> Path:
    """A folder stands for its one set, or for the union of its sets."""
    found = [*path.glob("*.data.xml"), *path.glob("ALL/ALL.data.xml")] if path.is_dir() else [path]
    if len(found) != 1 or ".data.xml" not in found[0].name:
        raise InputError(
            f"{path} should be one NAME.data.xml, or its folder, with NAME.gold.key.txt beside it"
        )
    return found[0]


def _judge(model: SenseModel, instance: Instance, answers: list[str]) -> _Outcome:
    tag = model.disambiguate(
        instance.text, span=_words_within(model, instance), pos=instance.pos, lemma=instance.lemma
    )
    table = model.sense_table
    first = min(tag.probabilities, key=lambda sense: table.find(sense) or 0, default=None)
    # Ids in a union of sets start with their set's name.
    source = instance.id.split(".")[0] if instance.id.count(".") > 2 else ""
    return _Outcome(source, instance.pos, tag.sense is not None, tag.sense in answers, first in answers)


def _words_within(model: SenseModel, instance: Instance) -> tuple[int, int]:
    """The span without the signs at its ends, as in "U.S." and "'s", which the tokenizer leaves out."""
    start, end = instance.span
    words = split_words([instance.text[start:end]], model.tokenizer.pretokenized)
    return (start + int(words.starts[0]), start + int(words.ends[-1])) if words.texts else instance.span


def _scores(outcomes: list[_Outcome]) -> Report:
    # The harmonic mean of precision over the answered and recall over all.
    attempts = (len(outcomes) + sum(outcome.is_answered for outcome in outcomes)) / 2
    right, first_right = sum(o.is_right for o in outcomes), sum(o.is_first_right for o in outcomes)
    return {
        "items": len(outcomes),
        "F1": 100 * right / attempts if outcomes else None,
        "first_sense": 100 * first_right / attempts if outcomes else None,
    }
