"""Extracts the reading text of TEI documents, P5 or P4, without the header and the editor's apparatus."""

import re
from collections.abc import Iterator
from html.entities import html5

lazy from lxml import etree

from polyseme.errors import InputError
from polyseme.support.files import InputFile, damaged
from polyseme.text.readers.records import Record, paragraph_records

_NOT_READ = frozenset("del desc figDesc formula fw index interpGrp metamark note speaker surplus".split())
_NOT_READ |= {"fs", "linkGrp", "spanGrp", "certainty", "witDetail"}
_BLOCKS = frozenset(
    "ab argument byline castItem cell closer dateline div docAuthor docImprint epigraph head item label lg "
    "list opener p postscript salute signed sp stage titlePart trailer u".split()
)
_BREAKS = frozenset(("lb", "pb", "cb"))
_SPACED = frozenset(("l", "s", "gap", "space", "addrLine", "pause", "bibl"))
# Of the readings in a <choice> or an <app>, the one that the editor means to be read.
_PREFERRED = frozenset(("corr", "reg", "expan", "lem"))
_SOURCE = "{*}fileDesc/{*}sourceDesc//{*}"
_HEADER_PATHS = {
    "title": ("{*}fileDesc/{*}titleStmt/{*}title", _SOURCE + "title"),
    "author": ("{*}fileDesc/{*}titleStmt/{*}author", _SOURCE + "author"),
    # The date of the work comes before that of its source, and last that of the electronic edition.
    "date": (
        *("{*}profileDesc/{*}creation//{*}date", ".//{*}correspAction/{*}date", _SOURCE + "origDate"),
        *(_SOURCE + "date", "{*}fileDesc/{*}publicationStmt/{*}date"),
    ),
}

# XML cannot hold these characters, so they can mark the layout while the text is gathered.
_PARAGRAPH, _LINE, _JOIN, _UNBROKEN, _LINE_END, _WORD_EDGE = "\1\2\3\4\5\6"
_HYPHEN = "[-\xad\u2010¬⸗]"
_MARGIN = f"[ {_LINE_END}]"
_LAYOUT = [
    (re.compile(r"[ \t\r\n]+"), " "),
    # A word runs on over a break that is marked so, and over one between a hyphen and a small letter.
    (re.compile(rf"{_HYPHEN}?(?<!{_MARGIN}){_MARGIN}*+{_UNBROKEN}[ {_UNBROKEN}{_LINE_END}]*"), ""),
    (re.compile(rf"(?<=[^\W\d]){_HYPHEN} ?{_LINE_END}{_MARGIN}*+(?=[^\W\dA-Z])"), ""),
    # Tokens that touch are separate words, unless `join` says otherwise.
    (re.compile(rf"(?<![ {_WORD_EDGE}])[ {_WORD_EDGE}]*+{_JOIN}[ {_WORD_EDGE}{_JOIN}]*"), ""),
    (re.compile(rf"{_WORD_EDGE}{{2,}}|{_LINE_END}"), " "),
    (re.compile(_WORD_EDGE), ""),
    (re.compile(" {2,}"), " "),
    (re.compile(rf" ?{_LINE}[ {_LINE}]*"), "\n"),
]
# Older editions take names such as &mdash; from a DTD, which is never loaded.
_NAMED_CHARACTER = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")


def tei_paragraphs(file: InputFile) -> Iterator[Record]:
    """A <teiCorpus> is read one <TEI> at a time."""
    parser = etree.XMLPullParser(
        tag=("{*}TEI", "{*}TEI.2"),
        resolve_entities="internal",
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        for line in file.lines():
            parser.feed(_NAMED_CHARACTER.sub(_as_reference, line))
            for _, document in parser.read_events():
                text = "".join(_marked(part, False) for part in document.iterfind("{*}text"))
                yield from paragraph_records(_laid_out(text), _fields(document))
                document.clear()
        root = parser.close()
    except etree.XMLSyntaxError as error:
        if error.code in (etree.ErrorTypes.ERR_UNDECLARED_ENTITY, etree.ErrorTypes.WAR_UNDECLARED_ENTITY):
            raise InputError(
                f"{file.name} needs an entity from another file, which is not opened ({error.msg}); "
                "expand it first, as xmllint --noent --loaddtd does"
            ) from error
        raise damaged(file.path, "XML", error) from error
    if not _name(root).startswith(("TEI", "teiCorpus")):
        raise InputError(f"{file.name} is XML but not TEI; extract its text first")


def _as_reference(entity: re.Match[str]) -> str:
    return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], "")) or entity[0]


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _fields(document: etree._Element) -> dict[str, str]:
    def first_value(paths: tuple[str, ...]) -> str:
        elements = (found for path in paths for found in document.iterfind("{*}teiHeader/" + path))
        return next(filter(None, map(_value, elements)), "")

    return {field: first_value(paths) for field, paths in _HEADER_PATHS.items()}


def _value(element: etree._Element) -> str:
    normalised = element.get("when") or element.get("when-iso") or element.get("value")
    return str(normalised or " ".join(element.itertext()).strip() or element.get("from", ""))


def _marked(element: etree._Element, is_in_speech: bool) -> str:
    """The element's text with layout marks. A speech is one record, with a line for each of its blocks."""
    name = _name(element)
    if name in _NOT_READ:
        return ""
    if name in _BREAKS:
        return {"no": _UNBROKEN, "yes": " "}.get(element.get("break"), _LINE_END)
    children = list(element)
    if name in ("choice", "app") and children:
        return _marked(max(children, key=lambda child: _name(child) in _PREFERRED), is_in_speech)
    is_spaced = name != "subst"  # It holds no text of its own, so its white space is only indentation.
    text = (element.text or "") * is_spaced + "".join(
        _marked(child, is_in_speech or name == "sp") + (child.tail or "") * is_spaced for child in children
    )
    if name in _BLOCKS:
        edge = _LINE if is_in_speech else _PARAGRAPH
    elif name == "w":
        edge = _WORD_EDGE
    else:
        edge = " " * (name in _SPACED)
    join = element.get("join")
    before = _JOIN if join in ("left", "both") else edge
    after = _JOIN if join in ("right", "both") else edge
    return f"{before}{text}{after}"


def _laid_out(text: str) -> list[str]:
    for pattern, replacement in _LAYOUT:
        text = pattern.sub(replacement, text)
    return text.split(_PARAGRAPH)
