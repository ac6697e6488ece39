"""Extracts the articles' prose from a MediaWiki XML dump."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from typing import cast
from xml.etree import ElementTree

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Tag, Template, Text, Wikilink

from polyseme.errors import InputError
from polyseme.support.files import InputFile, damaged
from polyseme.text.readers.records import Record

_NOT_PROSE = {"ref", "references", "table", "gallery", "imagemap", "math", "chem", "score", "timeline"}
_NOT_PROSE |= {"code", "pre", "source", "syntaxhighlight", "graph", "mapframe", "maplink", "templatedata"}
_NOT_PROSE |= {"includeonly", "inputbox", "hiero"}
_BLOCKS = {"blockquote", "br", "center", "dd", "div", "dl", "dt", "hr", "li", "ol", "p", "poem", "ul"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "td", "th", "tr"}
# Templates that stand for a character. Any other only keeps the words on either side of it apart.
_CHARACTERS = {"'": "’", "'s": "’s", "shy": "", "wbr": "", "ndash": "–", "mdash": "—", "nbsp": " "}
_CHARACTERS |= dict.fromkeys(("snd", "spnd", "sndash", "spaced ndash", "spaced en dash"), " – ")
# XML cannot hold this character, so it can mark where something was left out.
_GAP = "\1"
_GAP_BETWEEN_WORDS = re.compile(rf"(?<=[\w.,;:!?]){_GAP}+(?=\w)")
_TAG = re.compile(r"<!--|<(?P<closes>/?)(?P<name>[A-Za-z][A-Za-z0-9]*+)(?:[\s/][^<>]*+)?>")
_BRACKETS = re.compile(r"\{\{|\}\}|\[\[|\]\]|(?<![^\n:])\{\||(?<![^\n])[ \t]*+\|\}(?!\})")
# A template's name, or the page that a link leads to.
_TARGET = re.compile(r"[^|{}\[\]\n]*+\|")
_OPENERS = {"}}": "{{", "]]": "[[", "|}": "{|"}
_OPEN_EXTERNAL_LINK = re.compile(r"\[(?:\w+:)?//[^\[\]\s]*+(?=[^\[\]\n]*+(?!\]|\[\[))")
# What is left of a table that is never closed, or that a template opens.
_TABLE_ROW = re.compile(rf"(?m)^[ \t{_GAP}]*+[|!].*")
_REDIRECT = re.compile(r"(?i)\s*#\w+\s*:?\s*\[\[")
# A dump does not list its namespaces' other names, such as Bild for Datei.
_MEDIA_FILE = re.compile(r"(?i).*\.(jpe?g|png|gif|svg|tiff?|webp|webm|og[agv]|mp3|wav|mid|pdf|djvu)")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_EMPHASIS_OR_SWITCH = re.compile(r"'{2,}|__[^\W\d]+__")


def articles(file: InputFile) -> Iterator[Record]:
    """The last revision of each article. Redirects and other namespaces are left out."""
    namespaces = {"file", "image", "category"}
    try:
        events = _events(file)
        _, root = next(events)
        if _name(root) != "mediawiki":
            raise InputError(
                f"{file.name} is XML but not a MediaWiki dump; "
                "extract its text first, or read it as it is with --input-format text"
            )
        markup = ""
        for event, element in events:
            name = _name(element) if event == "end" else None
            if name == "namespace" and element.text:
                namespaces.add(element.text.strip().lower())
            elif name == "revision":
                markup = element.findtext("{*}text", "")
                element.clear()
            elif name == "page":
                if _is_article(element, markup, namespaces):
                    # A rare page defeats the parser, and is not worth the rest of the dump.
                    with contextlib.suppress(mwparserfromhell.parser.ParserError, RecursionError):
                        yield Record(_plain_text(markup, namespaces), element.findtext("{*}title", ""))
                markup = ""
                root.clear()
    except ElementTree.ParseError as error:
        raise damaged(file.path, "XML", error) from error


def _events(file: InputFile) -> Iterator[tuple[str, ElementTree.Element]]:
    parser: ElementTree.XMLPullParser[ElementTree.Element] = ElementTree.XMLPullParser(("start", "end"))
    for piece in file.pieces():
        parser.feed(piece)
        parser.flush()
        yield from cast(Iterator[tuple[str, ElementTree.Element]], parser.read_events())
    parser.close()


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_article(page: ElementTree.Element, markup: str, namespaces: set[str]) -> bool:
    if page.find("{*}redirect") is not None:
        return False
    if (namespace := page.findtext("{*}ns")) is not None:
        return namespace.strip() == "0"
    # Export schema 0.3 has neither element, so the title and the text must tell.
    prefix, colon, _ = page.findtext("{*}title", "").partition(":")
    return not (colon and prefix.lower() in namespaces) and not _REDIRECT.match(markup)


def _plain_text(markup: str, namespaces: set[str]) -> str:
    """The parser rereads the page for each thing that is never closed, and then keeps it as text.

    So tags and unmatched brackets are dealt with first, in one pass each, and emphasis is removed afterwards.
    """
    markup = _balanced("".join(_without_tags(markup)).replace("<", "&lt;"))
    code = mwparserfromhell.parse(markup, skip_style_tags=True)
    text = _EMPHASIS_OR_SWITCH.sub("", _TABLE_ROW.sub("", "".join(_prose(code, namespaces))))
    return _GAP_BETWEEN_WORDS.sub(" ", text).replace(_GAP, "")


def _without_tags(markup: str) -> Iterator[str]:
    """Drops comments and HTML tags, and the content of those tags that hold no prose."""
    at, never_closed = 0, set()
    while tag := _TAG.search(markup, at):
        yield markup[at : tag.start()]
        at, name = tag.end(), (tag["name"] or "").lower()
        if not name:
            end = markup.find("-->", at)
            at = len(markup) if end < 0 else end + len("-->")
            continue
        opens = not tag["closes"] and not tag[0].endswith("/>")
        if opens and (name in _NOT_PROSE or name == "nowiki") and name not in never_closed:
            if closing := re.compile(rf"(?i)</{name}\s*>").search(markup, at):
                if name == "nowiki":
                    yield "".join(f"&#{ord(character)};" for character in markup[at : closing.start()])
                at = closing.end()
            else:
                never_closed.add(name)
        yield _GAP * (name in _NOT_PROSE or name in _BLOCKS)
    yield markup[at:]


def _balanced(markup: str) -> str:
    """Drops the brackets of templates, links and tables that have no partner."""
    opened: dict[str, list[re.Match[str]]] = {opener: [] for opener in _OPENERS.values()}
    unmatched = []
    for bracket in _BRACKETS.finditer(markup):
        if bracket[0] in opened:
            opened[bracket[0]].append(bracket)
        elif waiting := opened[_OPENERS[bracket[0].strip()]]:
            waiting.pop()
        else:
            unmatched.append(bracket)
    pieces: list[str] = []
    at = 0
    for bracket in sorted(itertools.chain(unmatched, *opened.values()), key=re.Match.start):
        pieces += markup[at : bracket.start()], "|" if "|" in bracket[0] else _GAP
        target = _TARGET.match(markup, bracket.end()) if bracket[0] in ("{{", "[[") else None
        at = (target or bracket).end()
    return _OPEN_EXTERNAL_LINK.sub(" ", "".join(pieces) + markup[at:])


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
        elif isinstance(node, Template):
            yield _CHARACTERS.get(str(node.name).strip().lower(), _GAP)
        elif isinstance(node, Tag) and node.tag != "table":  # The mark of a list item, or a rule.
            yield " "
