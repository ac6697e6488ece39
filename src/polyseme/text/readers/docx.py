"""Reads the paragraphs of a Word document, with its tracked changes accepted."""

from collections.abc import Iterator

lazy import docx
lazy from lxml import etree

from polyseme.support.files import InputFile, damaged
from polyseme.text.readers.records import Record, paragraph_records

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# A text box is stored twice, the second time as a fallback for old versions of Word. <rt> is ruby text.
_NOT_READ = f"{_W}del", f"{_W}moveFrom", f"{_W}rt", "{*}Fallback"
_CHARACTERS = {f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_CHARACTERS |= dict.fromkeys((f"{_W}tab", f"{_W}ptab", f"{_W}sym"), " ")


def docx_paragraphs(file: InputFile) -> Iterator[Record]:
    """Reads the XML, since python-docx's `paragraphs` leaves out tables, insertions and content controls."""
    with file.seekable() as stream:
        try:
            document = docx.Document(stream).element
        except Exception as error:  # zipfile, zlib, lxml and python-docx each have their own.
            raise damaged(file.path, "a Word document", error) from error
    etree.strip_elements(document, *_NOT_READ)
    yield from paragraph_records(map(_text, document.iter(f"{_W}p")), {})


def _text(paragraph: etree._Element) -> str:
    """Without the paragraphs of a text box inside it, which have their own turn."""
    return "".join(
        (part.text or "") if part.tag == f"{_W}t" else _CHARACTERS.get(part.tag, "")
        for run in paragraph.iter(f"{_W}r")
        if next(run.iterancestors(f"{_W}p")) is paragraph and not _is_hidden(run)
        for part in run
    )


def _is_hidden(run: etree._Element) -> bool:
    setting = run.find(f"{_W}rPr/{_W}vanish")
    return setting is not None and setting.get(f"{_W}val") not in ("0", "false", "off")
