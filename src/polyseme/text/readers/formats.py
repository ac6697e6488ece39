"""Tells a file's format from its name and its first bytes, so that markup is never learned as words."""

import re
from collections import Counter

from polyseme.errors import InputError, OptionError
from polyseme.support.files import PathLike, codec_name, display_name, format_suffix
from polyseme.text.readers import InputFormat
from polyseme.text.readers.encodings import is_wide
from polyseme.text.readers.records import field_position

_SUFFIXES: dict[InputFormat, str] = {
    "text": ".txt .md .markdown",
    "jsonl": ".jsonl .ndjson .json",
    "csv": ".csv .tsv",
    "parquet": ".parquet",
    "html": ".html .htm .xhtml",
    "tei": ".tei .xml",
    "docx": ".docx",
    "pdf": ".pdf",
    "conllu": ".conllu",
    "vertical": ".vert .vrt",
}
_FORMATS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# Wikimedia names the parts of a dump like enwiki-latest-pages-articles1.xml-p1p41242.bz2.
_DUMP_PART = re.compile(r"\.xml-p\d")

_SIGNATURES: dict[InputFormat, re.Pattern[bytes]] = {
    "pdf": re.compile(rb"\s*%PDF-\d\.\d\s*[\r\n%]"),
    "docx": re.compile(rb"(?s)PK\x03\x04.*word/(document|_rels/)"),
    "parquet": re.compile(rb"PAR1\x15"),
}
_AS_DOCUMENT, _AS_TABLE = "save it as DOCX, HTML or plain text", "save it as CSV"
_LEAVE_OUT = "leave it out of the corpus"
# The first to match names the file. Each is only tried on a file that has control bytes.
_UNREADABLE = [
    (rb"PK\x03\x04.{26}mimetype.{0,40}epub", "an EPUB book", "unzip it and give its XHTML files"),
    (rb"PK\x03\x04.{26}mimetype.{0,80}spreadsheet", "an OpenDocument spreadsheet", _AS_TABLE),
    (rb"PK\x03\x04.{26}mimetype.{0,80}opendocument", "an OpenDocument file", _AS_DOCUMENT),
    (rb"PK\x03\x04.*xl/(workbook|worksheets|_rels)", "an Excel workbook", _AS_TABLE),
    (rb"PK\x03\x04.*ppt/(presentation|slides|_rels)", "a PowerPoint presentation", "save it as PDF"),
    (rb"PK\x03\x04|PK\x05\x06", "a ZIP archive", "unpack it and give the folder"),
    (rb".{257}ustar|7z\xbc\xaf|Rar!\x1a", "a tar, 7z or RAR archive", "unpack it and give the folder"),
    (
        rb"\xd0\xcf\x11\xe0",
        "an old Office file (.doc, .xls, .ppt) or one that needs a password",
        "save it as DOCX or CSV, with no password",
    ),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|AT&TFORM",
        "an image",
        "run OCR or leave it out",
    ),
    (rb"RIFF.{4}(WAVE|AVI )|ID3[\x02-\x04]|OggS\0|fLaC[\0\x80]|\0.{3}ftyp", "a media file", _LEAVE_OUT),
    (rb"SQLite format 3\0", "an SQLite database", "export its table as CSV"),
    (rb"ARROW1\0|\xff{4}.{2}\0\0\x10\0", "an Arrow file", "save it as Parquet"),
    (rb"\d+ \d+\n[^ \n]+ .{0,200}\0", "a file of word vectors", "give it with --init-vectors"),
]
_CONTROL_BYTE = re.compile(rb"[\0-\x08\x0e-\x1a]")
# Text has a few of the 22 kinds at most, and compressed data has them all.
_MAX_CONTROL_BYTES = 15

_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 15, 100
_ROOT = re.compile(
    r"(?s)(?>\s+|<\?.*?>|<!--.*?-->|<!(?i:doctype)[^\[>]*(?:\[.*?\]\s*)?>)*+<(?:\w+:)?([\w.-]+)"
)
_ROOTS: dict[str, InputFormat] = {"mediawiki": "mediawiki", "html": "html"}
_ROOTS |= dict.fromkeys(("tei", "tei.2", "teicorpus", "teicorpus.2"), "tei")
_HTML_START = re.compile(r"(?is)(?>\s+|<\?.*?>|<!--.*?-->)*+<(!doctype\s+html|(html|head|body)>\s*<|html\s)")
_TAG = re.compile(r"</?[A-Za-z][\w:.-]*(\s[^<>]*)?/?>")
_MARKDOWN = re.compile(r"(?m)^(#{1,6} |```|={3,}\s*$)|\]\(")
_JSON_RECORD = re.compile(r'\[?\s*\{\s*"[^"\n]*"\s*:')
_CONLLU_TOKEN = re.compile(r"\d+([-.]\d+)?(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3,}")
_CONLLU_COMMENT = re.compile(r"# ?(global\.columns =|sent_id =|newdoc( id =|$))")
_VERTICAL_START = re.compile(r"<(!-- #vrt|(corpus|doc|text|p|s|sentence|paragraph)\b[^\t]*>$)")
_VECTOR = re.compile(r"\S+(?=.*\d\.\d)([ \t]-?\d+(\.\d+)?([eE][-+]?\d+)?){2,}")
_LIST_ITEM = re.compile(r"(\W|\(?\w{1,3}[.)]|\d+(\.\d+)+\.?)\t[^\t]*")


def format_by_name(path: PathLike) -> InputFormat | None:
    """What the name suggests. For `.xml` and `.txt`, the content has the last word."""
    suffix = format_suffix(path)
    return "mediawiki" if _DUMP_PART.match(suffix) else _FORMATS.get(suffix)


def detect_format(
    path: PathLike, start: bytes, encoding: str, text_field: str, given: InputFormat | None
) -> InputFormat:
    """`start` is what the first read gave. Markup is read if its format is certain, and else refused."""
    control_bytes = set(_CONTROL_BYTE.findall(start, 0, 1024))
    if given == "text" and not control_bytes:
        return given
    for found, signature in _SIGNATURES.items():
        if signature.match(start):
            return found
    name, suffix = display_name(path), format_suffix(path)
    known = given or format_by_name(path)
    if control_bytes and not (known == "docx" and start.startswith(b"PK")):
        _refuse_unreadable(name, start)
        is_binary = len(control_bytes) > _MAX_CONTROL_BYTES or bytes(8) in start[:1024]
        if is_binary and known not in _SIGNATURES and not is_wide(start, encoding):
            raise InputError(f"{name} is a binary file, not text; {_LEAVE_OUT}")
    if not start and known not in (None, "text", "jsonl", "html", "conllu", "vertical"):
        raise InputError(f"{name} is empty; export it again, or {_LEAVE_OUT}")
    if given:
        return given
    # Without its NULs, enough of UTF-16 shows to tell the format.
    text = start[:_SAMPLE_BYTES].decode(codec_name(encoding), "ignore").replace("\0", "")
    if text.startswith(("{\\rtf", "%!PS")):
        kind, remedy = ("RTF", _AS_DOCUMENT) if text[0] == "{" else ("PostScript", "convert it to PDF")
        raise _not_prose(name, kind, remedy)
    if known and suffix not in (".txt", ".xml"):
        return known
    lines = _whole_lines(text, is_cut=len(start) > _SAMPLE_BYTES)
    if markup := _markup_format(name, text, lines, suffix == ".xml"):
        return markup
    if columns := _column_format(name, lines, text_field):
        return columns
    if known is None and text_field != "text":
        raise OptionError(
            f"{name} has no fields as plain text; add --input-format jsonl or csv, "
            "or name only the files that hold records"
        )
    return "text"


def _refuse_unreadable(name: str, start: bytes) -> None:
    for signature, kind, remedy in _UNREADABLE:
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"{name} is {kind}, which polyseme does not read as text; {remedy}")


def _whole_lines(text: str, is_cut: bool) -> list[str]:
    lines = text.replace("\r", "\n").split("\n", _SAMPLE_LINES)
    whole = lines[:-1] if len(lines) > _SAMPLE_LINES or (is_cut and len(lines) > 1) else lines
    return [line.strip() for line in whole if line.strip()]


def _markup_format(name: str, text: str, lines: list[str], is_named_xml: bool) -> InputFormat | None:
    root = _ROOT.match(text)
    if _HTML_START.match(text):
        return "html"
    # A chat log has lines such as "<tei> hello".
    known = _ROOTS.get(root[1].lower()) if root else None
    if root and known and (is_named_xml or re.match(r"[^>]*>\s*(<|$)", text[root.end() :])):
        return known
    if root and _is_vertical(lines):
        return "vertical"
    remedy = "add --input-format html if it is HTML, or else extract its text first"
    if is_named_xml or text.lstrip().startswith("<?xml"):
        raise _not_prose(name, "XML, but is neither TEI nor a MediaWiki dump", "extract its text first")
    if root and not _MARKDOWN.search(text):
        is_wrapped = _TAG.fullmatch(lines[0]) and ("=" in lines[0] or f"</{root[1]}>" in text)
        is_dense = text.count("</") > 1 and 3 * sum(bool(_TAG.search(line)) for line in lines) >= len(lines)
        if is_wrapped or is_dense:
            raise _not_prose(name, "HTML or XML", remedy)
    return None


def _is_vertical(lines: list[str]) -> bool:
    tokens = [line for line in lines if not (line.startswith("<") and line.endswith(">"))]
    words = sum(" " not in line.partition("\t")[0] and not _TAG.match(line) for line in tokens)
    return any(map(_VERTICAL_START.match, lines[:3])) and len(tokens) > 1 and words >= 0.9 * len(tokens)


def _column_format(name: str, lines: list[str], text_field: str) -> InputFormat | None:
    if not lines:
        return None
    if _JSON_RECORD.match("".join(lines[:3])):
        raise OptionError(f"{name} looks like JSON Lines; add --input-format jsonl, or text")
    first_row = next((line for line in lines if not line.startswith("#")), None)
    if _CONLLU_TOKEN.fullmatch(first_row) if first_row else any(map(_CONLLU_COMMENT.match, lines)):
        return "conllu"
    rows = lines[1:] if re.fullmatch(r"\d+ \d+", lines[0]) else lines
    if len(lines) > 1 and all(map(_VECTOR.fullmatch, rows)) and len({len(row.split()) for row in rows}) == 1:
        raise _not_prose(name, "a file of word vectors", "give it with --init-vectors")
    if _is_header(lines, text_field):
        return "csv"
    widths = Counter(line.count("\t") for line in lines if "\t" in line and not _LIST_ITEM.fullmatch(line))
    if max(widths.values(), default=0) >= max(2, 0.8 * len(lines)):
        raise _not_prose(
            name,
            "a table with tabs between its columns",
            "name the text's column with --text-field (the first line must be a header), "
            "or add --input-format vertical if it has a word on each line",
        )
    return None


def _is_header(lines: list[str], text_field: str) -> bool:
    """Prose has a space after a comma, and the row below a header has the same delimiter."""
    for delimiter in "\t,;":
        names = [name.strip('"') for name in lines[0].split(delimiter)]
        if len(names) > 1 and field_position(names, text_field) is not None:
            are_names = delimiter == "\t" or not any(name.startswith(" ") for name in names)
            return are_names and all(delimiter in line for line in lines[1:2])
    return False


def _not_prose(name: str, kind: str, remedy: str) -> InputError:
    return InputError(f"{name} looks like {kind}; {remedy}. To read it as it is, add --input-format text")
