"""Makes senses from a few labelled concordance lines."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from polyseme.curation.lines import Line, embed_lines, headword_of, lemmas_of, senses_of_lines
from polyseme.errors import InputError, UnknownKeyError
from polyseme.model.replacing import NewSense, with_senses
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.files import PathLike, display_name, lines_of, open_text
from polyseme.text.readers.delimited import named_rows

_COLUMNS = {
    "left": ("left", "leftcontext"),
    "word": ("word", "keyword", "kwic", "node"),
    "right": ("right", "rightcontext"),
    "label": ("label",),
}
_TAGGED = {"sense": ("sense",)}


class _Example(NamedTuple):
    place: str
    word: str
    label: str
    line: Line
    tagged: str


def teach(model: SenseModel, lines: PathLike, encoding: str = "utf-8") -> SenseModel:
    """Returns a copy of `model` with a sense `word#label` for each label in the CSV or TSV file `lines`.

    Its columns are left, word, right and label, and rows with no label are skipped. A word's labels replace
    its senses, with equal priors. A lone label joins the senses that the word has, if it has several.

    >>> from pathlib import Path
    >>> rows = ["left,word,right,label", "mud,bank,reeds,river", "cash,bank,loan,money"]
    >>> _ = Path("lines.csv").write_text("\\n".join(rows))
    >>> polyseme.teach(model, "lines.csv").disambiguate("a boat at the bank", word="bank").sense
    'bank#river'
    """
    return taught(model, lines, encoding)[0]


def taught(model: SenseModel, lines: PathLike, encoding: str) -> tuple[SenseModel, list[str]]:
    """The new model, and the words that were taught."""
    examples, by_headword = list(_read_examples(model, lines, encoding)), defaultdict(list)
    if not examples:
        raise InputError(f"{display_name(lines)} has no labelled line; fill in its label column")
    written = list({example.word for example in examples})
    # A concordance's tags say which lemma was looked up: "arm", though every line has "arms".
    tags = (model.resolver.find(example.tagged) for example in examples if example.tagged)
    looked_up = Counter(
        int(model.headwords.of_sense[tag.sense]) for tag in tags if tag and tag.sense is not None
    )
    headwords = {
        word: max(headword_of(model, word, written), *lemmas_of(model, word), key=looked_up.__getitem__)
        for word in written
    }
    for example in examples:
        by_headword[headwords[example.word]].append(example)
    new: list[NewSense] = []
    replaced = []
    for headword, own in by_headword.items():
        senses = _senses(model, headword, own)
        rows = np.flatnonzero(model.headwords.of_sense == headword)
        if len(senses) > 1 or not (len(rows) > 1 or isinstance(model.parts.selector, SpaceSelector)):
            replaced += rows.tolist()
        else:
            replaced += [row for row in rows.tolist() if model.sense_table.id_of(row) == senses[0].id]
            senses = [senses[0]._replace(prior=1 / (len(rows) + 1), uses=len(own))]
        new += senses
    return with_senses(model, new, np.array(replaced, np.int64)), [
        model.headwords.names[word] for word in by_headword
    ]


def _senses(model: SenseModel, headword: int, examples: list[_Example]) -> list[NewSense]:
    # "River" and "river" are one label, which keeps its first spelling.
    spellings: dict[str, str] = {}
    labels = [spellings.setdefault(example.label.casefold(), example.label) for example in examples]
    names, lines = list(spellings.values()), [example.line for example in examples]
    vectors, numbers = embed_lines(model, lines), np.array(list(map(names.index, labels)))
    if len(blank := np.flatnonzero(~vectors.any(1))):
        raise InputError(
            f"{examples[blank[0]].place} has no word around its own that the model knows; give more"
        )
    # The lines were picked by hand, so their numbers say nothing of how common the senses are.
    return [
        sense._replace(prior=1 / len(names))
        for sense in senses_of_lines(model, headword, lines, vectors, numbers, names)
    ]


def _read_examples(model: SenseModel, path: PathLike, encoding: str) -> Iterator[_Example]:
    with open_text(path, encoding) as stream:
        for place, row in named_rows(lines_of(stream, path), path, _COLUMNS | _TAGGED, list(_COLUMNS)):
            left, word, right, label = (row[column] for column in _COLUMNS)
            if not label:
                continue
            words = model.analyser.read([word])
            if not len(words.starts):
                raise InputError(f"{place} has a label and no word; put the word in its own column")
            start, word = int(words.starts[0]), word[words.starts[0] : words.ends[-1]]
            try:
                lemma = model.headwords.names[headword_of(model, word)]
            except UnknownKeyError as error:
                raise InputError(f"{place[:-1]}: {error}") from None
            label = "_".join(unicodedata.normalize("NFC", label).removeprefix(f"{lemma}#").split())
            if not label or "#" in label or not label.isprintable():
                raise InputError(
                    f"{place} has the label {row['label']!r:.40}; leave out # and control characters"
                )
            text = " ".join([left, row["word"], right])
            yield _Example(place, word, label, Line(text, len(left) + 1 + start), row["sense"])
