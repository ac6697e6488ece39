"""Reads a treebank in CoNLL-U or CoNLL-U-Lex, and finds each word in its sentence's raw text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.evaluation.reading import numbered_lines, require_items
from polyseme.evaluation.tagging import tag_at
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.tags import Tag
from polyseme.support.files import PathLike

_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=\s*(.*?)\s*")
# A multiword token, such as "don't", is followed by its words. An empty node was never written.
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_COLUMNS, _LEX_COLUMNS = 10, 19


class Word(NamedTuple):
    """In CoNLL-U-Lex, the first word of a lexical expression has that expression's lemma and supersense."""

    start: int
    end: int
    pos: str
    relation: str
    expression: str = "_"
    supersense: str = "_"


class Sentence(NamedTuple):
    id: str
    text: str
    words: list[Word]


def read_sentences(path: PathLike, *usual_names: str) -> list[Sentence]:
    """A sentence with no sent_id is known by its text."""
    sentences, comments = list[Sentence](), dict[str, str]()
    for place, line in numbered_lines(path, *usual_names):
        cells = line.strip().split("\t")
        if comment := _COMMENT.fullmatch(line):
            comments[comment[1]] = comment[2]
        elif not (line.startswith("#") or _NOT_A_WORD.fullmatch(cells[0])):
            if len(cells) not in (_COLUMNS, _LEX_COLUMNS) or not cells[0].isdecimal():
                raise InputError(
                    f"{place} should have CoNLL-U's 10 tab-separated columns, or CoNLL-U-Lex's 19"
                )
            if cells[0] == "1" or not sentences:
                if "text" not in comments:
                    raise InputError(
                        f"{place} starts a sentence with no raw text; put '# text = ...' above it"
                    )
                sentences.append(Sentence(comments.get("sent_id", comments["text"]), comments["text"], []))
                comments = {}
            sentences[-1].words.append(_next_word(sentences[-1], cells, place))
    return require_items(sentences, path)


def _next_word(sentence: Sentence, cells: list[str], place: str) -> Word:
    form, rest = cells[1], sentence.text[sentence.words[-1].end if sentence.words else 0 :].lstrip()
    if not rest.startswith(form):
        raise InputError(f"{place} has {form!r} where '# text' goes on {rest[:20]!r}; make them agree")
    start = len(sentence.text) - len(rest)
    return Word(start, start + len(form), cells[3], cells[7], *cells[12:14])


def tagged_words(model: SenseModel, sentences: list[Sentence]) -> Iterator[tuple[Word, Tag | None]]:
    """Each gold word, with the tag that covers it. All the words of a phrase get the phrase's tag."""
    for sentence, tags in zip(sentences, model.tag_many(text for _, text, _ in sentences), strict=True):
        yield from ((word, tag_at(tags, word.start, word.end)) for word in sentence.words)
