"""Extracts the pages of a PDF's text layer, without page numbers and running heads."""

import itertools
import logging
import re
from collections.abc import Iterator

lazy import pypdf

from polyseme.errors import InputError
from polyseme.support.files import InputFile, damaged
from polyseme.text.readers.records import Record

# A running head or foot is among this many lines at either end of a page.
_MARGIN_LINES = 3
# Books have one head for left pages and another for right pages.
_NEARBY_PAGES = (-2, -1, 1, 2)
_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(([Pp]age )?\d{1,4}( ?(of|/) ?\d+)?|(?=[ivx])x{0,3}(ix|iv|v?i{0,3}))[-–—\]) ]*"
)
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
_BROKEN_WORD = re.compile(r"[^\W\d][-\xad\u2010]")
# Glyphs that their font does not map to characters.
_UNMAPPED = re.compile(r"[\0-\x08\x0e-\x1f\ud800-\udfff]")

# pypdf logs each flaw that it gets past, and Python prints what no handler takes.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

type Page = list[str]


def pdf_pages(file: InputFile) -> Iterator[Record]:
    pages = _body_text(file)
    _gather_broken_words([page for page in pages if page])
    filled = ((number, page) for number, page in enumerate(pages, 1) if page)
    for index, (number, page) in enumerate(filled):
        yield Record("\n".join(page), number, unit="page", continues=index > 0)


def _body_text(file: InputFile) -> list[Page]:
    with file.seekable() as stream:
        try:
            document = pypdf.PdfReader(stream)
            printed = [_lines(page.extract_text()) for page in document.pages]
            pages = [_without_margins(printed, index) for index in range(len(printed))]
            with_text = zip(document.pages, pages, strict=True)
            pictures = sum(not lines and len(page.images) > 0 for page, lines in with_text)
        except pypdf.errors.FileNotDecryptedError as error:
            raise InputError(f"{file.name} needs a password; save a copy without one") from error
        except pypdf.errors.DependencyError as error:
            raise InputError(
                f"{file.name} is encrypted ({error}); run pip install 'pypdf[crypto]'"
            ) from error
        except Exception as error:  # On a damaged file, pypdf raises built-in errors too.
            raise damaged(file.path, "a PDF", error) from error
    # A scanned book often has a typeset cover sheet, or a stamp on each page.
    if not any(printed) or pictures > 0.75 * len(pages):
        raise InputError(f"{file.name} has no text layer, so it is probably a scan; run OCR on it first")
    return pages if any(pages) else printed


def _lines(text: str) -> Page:
    lines = (" ".join(line.split()) for line in _UNMAPPED.sub(" ", text).splitlines())
    return list(filter(None, lines))


def _without_margins(pages: list[Page], index: int) -> Page:
    """Takes off the lines at either end that are page numbers, or that recur at an end of a nearby page."""
    page = pages[index]
    nearby = [index + step for step in _NEARBY_PAGES if 0 <= index + step < len(pages)]
    recurring = {
        pattern
        for other in nearby
        if pages[other] != page
        for line in pages[other][:_MARGIN_LINES] + pages[other][-_MARGIN_LINES:]
        for pattern in _patterns(line, other)
    }

    def is_margin(line: str) -> bool:
        return bool(_PAGE_NUMBER.fullmatch(line)) or not recurring.isdisjoint(_patterns(line, index))

    head = len(list(itertools.takewhile(is_margin, page[:_MARGIN_LINES])))
    foot = len(list(itertools.takewhile(is_margin, reversed(page[-_MARGIN_LINES:]))))
    return page[head : len(page) - foot]


def _patterns(line: str, index: int) -> Iterator[tuple[str, int | None]]:
    """The line itself, and the line with each number in turn taken for one that counts the pages."""
    yield line, None
    for number in _NUMBER.finditer(line):
        yield (line[: number.start()] + line[number.end() :]).strip(), int(number[0]) - index


def _gather_broken_words(pages: list[Page]) -> None:
    """Moves the rest of a word up to the page where it starts, so that it is only broken over a line."""
    for page, following in itertools.pairwise(pages):
        if page and _BROKEN_WORD.fullmatch(page[-1][-2:]) and following[0][0].isalpha():
            ending, _, rest = following[0].partition(" ")
            page.append(ending)
            following[:1] = [rest] if rest else []
