"""Parses an edit file, which has a line for each sense to name, gloss, merge or drop."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.support.files import PathLike, display_name, lines_of, open_text

_SYNTAX = {
    "name": "name SENSE NAME",
    "gloss": "gloss SENSE TEXT",
    "merge": "merge SENSE SENSE ...",
    "drop": "drop SENSE ...",
}
# Ids have # in them, so a comment starts a line or has a space on both sides.
_COMMENT = re.compile(r"^\s*#.*|\s#+(\s.*|$)")
_SENSE = re.compile(r'\s*(?:["“”]([^"“”]+)["“”]|(\S+?))(?:[,;]|(?<=#\d):)?(?=\s|$)')
_LEAD_IN = re.compile(r"^(?:=>?|->|:|→)\s*")
_QUOTED = re.compile(r"""["“”'‘’]([^"“”]*)["“”'‘’]""")


class EditError(InputError):
    def __init__(self, place: str, cause: str) -> None:
        super().__init__(place, cause)
        self.place, self.cause = place, cause

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class Edit(NamedTuple):
    """A line of the file. One that is blank or a comment has no `verb`."""

    place: str
    line: str
    verb: str = ""
    senses: tuple[str, ...] = ()
    text: str = ""

    def about(self, senses: list[str]) -> str:
        """Returns this edit's line with `senses` in place of its own."""
        if tuple(senses) == self.senses:
            return self.line
        comment = _COMMENT.search(self.line)
        ids = (f'"{sense}"' if len(sense.split()) > 1 else sense for sense in senses)
        return " ".join([self.verb, *ids, self.text]).rstrip() + (comment[0] if comment else "")

    def error(self, cause: object) -> EditError:
        return EditError(self.place, str(cause))


def read_edits(path: PathLike, encoding: str) -> Iterator[Edit]:
    with open_text(path, encoding) as stream:
        for number, line in enumerate(lines_of(stream, path), 1):
            yield parse(Edit(f"{display_name(path)}, line {number}", line.rstrip()))


def parse(edit: Edit) -> Edit:
    words = _COMMENT.sub("", edit.line).split()
    if not words:
        return edit
    verb, rest, text = words[0].lower().removesuffix(":"), " ".join(words[1:]), ""
    if verb not in _SYNTAX:
        raise edit.error(f"a line starts with {', '.join(_SYNTAX)} or #, and not {words[0]!r:.40}")
    found = list(_SENSE.finditer(rest))
    if takes_text := verb in ("name", "gloss"):
        text = _LEAD_IN.sub("", rest[found[0].end() :].strip()) if found else ""
        found, text = found[:1], quoted[1].strip() if (quoted := _QUOTED.fullmatch(text)) else text
    if len(found) < 1 + (verb == "merge") or (takes_text and not text):
        raise edit.error(f"write it as {_SYNTAX[verb]}")
    return edit._replace(verb=verb, senses=tuple(sense[1] or sense[2] for sense in found), text=text)
