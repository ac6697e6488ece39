"""Extracts the visible paragraphs of an HTML page."""

import re
from collections.abc import Iterator

lazy from selectolax.lexbor import LexborHTMLParser, LexborNode

from polyseme.support.files import InputFile, codec_name
from polyseme.text.readers.records import Record, paragraph_records

_NOT_PROSE = frozenset(
    "audio button canvas datalist head iframe math nav noembed noframes noscript rp rt script select style "
    "svg template textarea title video".split()
)
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre "
    "section summary table td th tr ul".split()
)
# These take up room in a line, so the words on either side of one are apart.
_BOXES = frozenset("audio button canvas iframe img input math select svg textarea video".split())
_NOT_DISPLAYED = re.compile(r"(?i)display\s*:\s*none")
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_SPACES = re.compile(r" {2,}")
# To an HTML parser, XHTML's <script/> is still open, and the rest of the page is its code.
_SELF_CLOSED = re.compile(rf"(?i)<({'|'.join(sorted(_NOT_PROSE))})(\s[^<>]*)?/>")
_META_NAMES = {
    "author": ("author", "dc.creator", "dcterms.creator", "citation_author", "article:author"),
    "date": (
        *("date", "dc.date", "dcterms.date", "dc.date.issued", "dcterms.issued", "dcterms.created"),
        *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    ),
}


def html_paragraphs(file: InputFile, overrides_charset: bool) -> Iterator[Record]:
    page = LexborHTMLParser(_SELF_CLOSED.sub(r"<\1></\1>", _source(file, overrides_charset)), scripting=True)
    yield from paragraph_records(_paragraphs(page.body) if page.body else (), _fields(page))


def _source(file: InputFile, overrides_charset: bool) -> str:
    """The parser transcodes a page that declares a legacy charset. It would let bad UTF-8 through."""
    content = file.stream.read()
    transcoded = content if overrides_charset else LexborHTMLParser(content, encoding=True).raw_html
    return content.decode(codec_name(file.encoding)) if transcoded == content else transcoded.decode()


def _fields(page: LexborHTMLParser) -> dict[str, str]:
    meta = {
        (tag.attrs.get(key) or "").lower(): tag.attrs.get("content") or ""
        for tag in reversed(page.css("meta"))
        for key in ("name", "property", "itemprop")
    }
    title = page.css_first("title:not(svg title)")
    return {"title": title.text() if title else ""} | {
        field: next(filter(None, map(meta.get, names)), "") for field, names in _META_NAMES.items()
    }


def _paragraphs(body: LexborNode) -> Iterator[str]:
    """Walks with a stack, because unclosed tags nest without limit. None stands for the end of a block."""
    pieces: list[str] = []
    stack: list[tuple[LexborNode | None, bool]] = [(body, False)]
    while stack:
        node, keeps_lines = stack.pop()
        tag = node.tag if node else None
        if node is None or tag in _BLOCKS:
            yield "\n".join(line.strip(" ") for line in _SPACES.sub(" ", "".join(pieces)).split("\n"))
            pieces.clear()
        if node is None:
            continue
        if node.is_text_node:
            text = node.text_content or ""
            pieces.append(text if keeps_lines else _WHITE_SPACE.sub(" ", text))
        elif tag == "br" or tag in _BOXES:
            pieces.append("\n" if tag == "br" else " ")
        elif node.is_element_node and (tag == "body" or _is_prose(node)):
            if tag in _BLOCKS:
                stack.append((None, False))
            children = reversed(list(node.iter(include_text=True)))
            stack += ((child, keeps_lines or tag == "pre") for child in children)


def _is_prose(element: LexborNode) -> bool:
    attributes = element.attributes
    return not (
        element.tag in _NOT_PROSE
        or attributes.get("hidden", "until-found") != "until-found"
        or attributes.get("role") == "navigation"
        or _NOT_DISPLAYED.search(attributes.get("style") or "")
    )
