"""Rebuilds running text from formats that have a token on each line: CoNLL-U and vertical files."""

import html
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping

lazy import conllu

from polyseme.errors import InputError
from polyseme.support.files import InputFile
from polyseme.text.readers.records import Record

# A file that marks no sentences, or one endless paragraph, is still read in bounded memory.
_MAX_RECORD_TOKENS = 100_000
_CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_DOCUMENT_COMMENT = re.compile(r"(?:newdoc[ _]|meta::)(.+)")
_STRUCTURE = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][\w:.-]*)(?P<attributes>\s[^\t]*?)?(?P<empty>/?)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITY = re.compile(r"&#?\w{1,31};")


class _Gatherer:
    """Gathers tokens into paragraphs, a sentence to a line, or where none are marked into sentences."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._fields: Mapping[str, object] = {}
        self._line = 0
        self._continues = self._is_in_paragraph = False

    def token(self, word: str, line: int) -> Iterator[Record]:
        if len(self._pieces) >= 2 * _MAX_RECORD_TOKENS:
            yield from self.finish()
        if not self._pieces:
            self._line = line
        self._pieces += word, " "

    def join(self) -> None:
        """No space follows the last token."""
        if self._pieces[-1:] == [" "]:
            self._pieces[-1] = ""

    def sentence_break(self) -> Iterator[Record]:
        if not self._is_in_paragraph:
            yield from self.finish()
        elif self._pieces:
            self._pieces[-1] = "\n"

    def paragraph_break(self, opens: bool) -> Iterator[Record]:
        yield from self.finish()
        self._is_in_paragraph = opens

    def document_break(self, fields: Mapping[str, object]) -> Iterator[Record]:
        yield from self.paragraph_break(opens=False)
        self._fields, self._continues = fields, False

    def finish(self) -> Iterator[Record]:
        if self._pieces:
            yield Record("".join(self._pieces[:-1]), self._line, self._fields, continues=self._continues)
            self._pieces, self._continues = [], True


def conllu_records(file: InputFile) -> Iterator[Record]:
    gatherer, columns = _Gatherer(), list(_CONLLU_COLUMNS)
    for is_blank, block in itertools.groupby(enumerate(file.lines(), 1), lambda item: item[1].isspace()):
        if is_blank:
            continue
        numbers, lines = zip(*block, strict=True)
        if lines[0].startswith("# global.columns"):
            columns = lines[0].partition("=")[2].lower().split()
        sentence = _sentence(lines, columns, f"{file.name}, line {numbers[0]},")
        comments = sentence.metadata
        if "newdoc" in comments or "newdoc id" in comments or "newdoc_id" in comments:
            names = filter(None, map(_DOCUMENT_COMMENT.fullmatch, comments))
            yield from gatherer.document_break({name[1]: comments[name[0]] for name in names})
        if any(key.startswith("newpar") for key in comments):
            yield from gatherer.paragraph_break(opens=True)
        for token in _surface_tokens(sentence):
            yield from gatherer.token(token["form"], numbers[0])
            if (token.get("misc") or {}).get("SpaceAfter") == "No":
                gatherer.join()
        yield from gatherer.sentence_break()
    yield from gatherer.finish()


def _sentence(lines: Iterable[str], columns: list[str], place: str) -> conllu.TokenList:
    # The annotation is not used, so it is neither parsed nor checked.
    unparsed = dict.fromkeys(("feats", "head", "deps"), lambda cells, at: None)
    try:
        sentence = conllu.parse_token_and_metadata("\n".join(lines), columns, field_parsers=unparsed)
        if not all("form" in token for token in sentence):
            raise ValueError("a token has no FORM")
    except (conllu.exceptions.ParseException, ValueError) as error:
        raise InputError(
            f"{place} starts a sentence that is not CoNLL-U ({str(error)[:200]}); "
            "a token's line has its number, its word and other columns, with tabs between them"
        ) from error
    return sentence


def _surface_tokens(sentence: conllu.TokenList) -> Iterator[conllu.Token]:
    """A multiword token, such as `du`, stands for its words, `de le`. An empty node was never written."""
    covered = -1
    for token in sentence:
        match token.get("id"):
            case (_, "-", int(last)):
                covered = last
                yield token
            case int(number) if number > covered:
                yield token
            case None:
                yield token


def vertical_records(file: InputFile) -> Iterator[Record]:
    """The format of the Corpus Workbench and Sketch Engine: the word is a line's first column."""
    gatherer = _Gatherer()
    documents: dict[str, dict[str, str]] = {}  # A <text> may lie in a <doc>, or the other way round.
    for number, line in enumerate(map(str.strip, file.lines()), 1):
        tag = _STRUCTURE.fullmatch(line)
        if tag is None and line:
            if not line.startswith(("<?xml", "<!--", "<!DOCTYPE")):
                yield from gatherer.token(_unescaped(line.partition("\t")[0]), number)
            continue
        name = tag["name"].lower() if tag else "s"
        opens = tag is not None and not (tag["closes"] or tag["empty"])
        if name == "g":
            gatherer.join()
        elif name in ("s", "sentence"):
            yield from gatherer.sentence_break()
        elif name in ("p", "paragraph", "head"):
            yield from gatherer.paragraph_break(opens)
        elif tag and name in ("doc", "text"):
            documents[name] = _attributes(tag["attributes"] or "") if opens else {}
            yield from gatherer.document_break(documents.get("doc", {}) | documents.get("text", {}))
    yield from gatherer.finish()


def _attributes(text: str) -> dict[str, str]:
    return {name: _unescaped("".join(value)) for name, *value in _ATTRIBUTE.findall(text)}


def _unescaped(text: str) -> str:
    """Only whole entities: many files leave `&` bare, and HTML's rules would read `&copy` in an address."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
