"""Escapes untrusted text, against control sequences in terminals and formula injection in spreadsheets."""

import re

# Control characters, overrides of the writing direction, non-characters, and halves of surrogate pairs.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
LINE_BREAKS = "\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"
_LINE_BREAKS = re.compile(f"[{LINE_BREAKS}]")


def inert(text: str, keep: str = "") -> str:
    if text.isprintable():
        return text
    return _ACTIVE.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """Replaces line breaks and tabs by spaces, which preserves character offsets."""
    return text if text.isprintable() else _LINE_BREAKS.sub(" ", text)


def as_cell(text: str) -> str:
    """Prefixes an apostrophe to text that a spreadsheet would read as a formula or a quoted cell."""
    return "'" * text.lstrip().startswith(tuple('=+-@"')) + inert(text)
