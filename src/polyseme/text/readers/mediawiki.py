"""The prose of the articles in a MediaWiki XML dump."""

import contextlib
import re
from collections.abc import Iterator
from typing import TextIO
from xml.etree import ElementTree

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Tag, Text, Wikilink

from polyseme.errors import InputError
from polyseme.files import PathLike, display_name
from polyseme.text.readers.records import Record

_NOT_PROSE = {"ref", "references", "table", "gallery", "imagemap", "math", "chem", "score", "timeline"}
_NOT_PROSE |= {"code", "pre", "source", "syntaxhighlight", "graph", "mapframe", "maplink", "templatedata"}
_BLOCKS = {"blockquote", "dd", "div", "dt", "li", "p", "poem"}
# A dump does not list its namespaces' other names, such as Bild for Datei.
_MEDIA_FILE = re.compile(r"(?i).*\.(jpe?g|png|gif|svg|tiff?|webp|webm|og[agv]|mp3|wav|mid|pdf|djvu)")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_EMPHASIS_OR_SWITCH = re.compile(r"'{2,}|__[^\W\d]+__")


def articles(stream: TextIO, path: PathLike) -> Iterator[Record]:
    """The last revision of each article. Redirects and other namespaces are left out."""
    namespaces = {"file", "image", "category"}
    try:
        events = ElementTree.iterparse(stream, ("start", "end"))
        _, root = next(events)
        if _name(root) != "mediawiki":
            raise InputError(
                f"{display_name(path)} is XML but not a MediaWiki dump; "
                "extract its text first, or read it as it is with --input-format text"
            )
        markup = ""
        for event, element in events:
            name = _name(element) if event == "end" else None
            if name == "namespace" and element.text:
                namespaces.add(element.text.lower())
            elif name == "revision":
                markup = element.findtext("{*}text", "")
                element.clear()
            elif name == "page":
                if element.findtext("{*}ns", "0").strip() == "0" and element.find("{*}redirect") is None:
                    # A rare page defeats the parser, and is not worth the rest of the dump.
                    with contextlib.suppress(mwparserfromhell.parser.ParserError, RecursionError):
                        yield Record(_plain_text(markup, namespaces), element.findtext("{*}title", ""))
                markup = ""
                root.clear()
    except ElementTree.ParseError as error:
        raise InputError(f"{display_name(path)} is damaged or cut short: {error}") from error


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _plain_text(markup: str, namespaces: set[str]) -> str:
    # Unbalanced emphasis derails the parser, so it is removed as text.
    code = mwparserfromhell.parse(markup, skip_style_tags=True)
    return _EMPHASIS_OR_SWITCH.sub("", "".join(_prose(code, namespaces)))


def _prose(code: mwparserfromhell.wikicode.Wikicode, namespaces: set[str]) -> Iterator[str]:
    for node in code.nodes:
        if isinstance(node, Text):
            yield node.value
        elif isinstance(node, HTMLEntity):
            yield node.normalize()
        elif isinstance(node, Wikilink):
            prefix, colon, rest = str(node.title).strip().partition(":")
            is_other_language = node.text is None and _LANGUAGE_CODE.fullmatch(prefix)
            is_aside = prefix.lower() in namespaces or is_other_language or _MEDIA_FILE.fullmatch(rest)
            if not (colon and is_aside):
                yield from _prose(node.text or node.title, namespaces)
        elif isinstance(node, ExternalLink) and node.title:
            yield from _prose(node.title, namespaces)
        elif isinstance(node, Tag) and str(node.tag).lower() not in _NOT_PROSE:
            yield from _prose(node.contents, namespaces) if node.contents else " "
            yield " " * (str(node.tag).lower() in _BLOCKS and bool(node.contents))
