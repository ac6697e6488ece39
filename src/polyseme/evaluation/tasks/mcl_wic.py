"""Multilingual Word in Context (Martelli, Kalach, Tola and Navigli 2021), with English training pairs."""

import re
from pathlib import Path
from typing import Literal

import msgspec

from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import InputError, OptionError
from polyseme.evaluation.reading import marked_use, parsing, require_items
from polyseme.evaluation.report import Report
from polyseme.evaluation.same_sense import Classifier, Pair
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike, open_text


class _Item(msgspec.Struct):
    id: str
    lemma: str
    pos: str
    sentence1: str
    sentence2: str
    start1: int
    end1: int
    start2: int
    end2: int


class _Answer(msgspec.Struct):
    id: str
    tag: Literal["T", "F"]


def find_files(folder: PathLike, split: str) -> dict[str, Path]:
    """Each language's data file. The cross-lingual ones, such as test.en-fr.data, are left out."""
    name = "training" if split == "train" else split
    files = {
        match[1]: file
        for file in sorted(Path(folder).rglob(f"{name}.*.data"))
        if (match := re.fullmatch(rf"{name}\.(\w+)-\1\.data", file.name))
    }
    if not files or (split == "train" and "en" not in files):
        raise InputError(
            f"{folder} has no {name}.en-en.data; give MCL-WiC's folder, with its training and dev splits"
        )
    return files


def read_pairs(data: Path) -> list[Pair]:
    items, gold, pairs = _read_list(data, _Item), data.with_suffix(".gold"), []
    answers = {answer.id: answer.tag == "T" for answer in _read_list(gold, _Answer)}
    for item in items:
        if item.id not in answers:
            raise InputError(f"{gold} has no answer for {item.id}; give the one that goes with {data.name}")
        with parsing(f"{data}, item {item.id},", "have the start and end of a word in each sentence"):
            first = marked_use(item.sentence1, item.start1, item.end1)
            second = marked_use(item.sentence2, item.start2, item.end2)
        pairs.append(Pair(item.lemma, item.pos, [first, second], answers[item.id]))
    return require_items(pairs, data)


def _read_list[Item](path: Path, item: type[Item]) -> list[Item]:
    with open_text(path, option="") as stream:
        text = stream.read()
    try:
        # Not strict, because the published offsets are strings.
        return msgspec.json.decode(text, type=list[item], strict=False)  # type: ignore[valid-type]
    except msgspec.DecodeError as error:
        raise InputError(f"{path} should be a JSON list, as MCL-WiC publishes it ({error})") from None


def score(
    subject: SenseModel | SpaceEncoder,
    path: PathLike,
    split: str = "dev",
    sample: int | None = None,
    languages: str | None = None,
) -> Report:
    """The mean accuracy over languages. `languages` limits them, as in "fr,ru"."""
    files = find_files(path, split)
    wanted = re.findall(r"\w+", str(languages or "").lower()) or list(files)
    if missing := [language for language in wanted if language not in files]:
        raise OptionError(f"{path} has no {split} split in {missing[0]!r}; choose from {', '.join(files)}")
    pairs = {language: read_pairs(files[language]) for language in wanted}
    classifier = Classifier(subject, read_pairs(find_files(path, "train")["en"]), sample)
    outcomes = {language: classifier.outcomes(own) for language, own in pairs.items()}
    parts = {language: classifier.report(own) for language, own in outcomes.items()}
    return msgspec.structs.replace(classifier.report(*outcomes.values()), parts=parts)
