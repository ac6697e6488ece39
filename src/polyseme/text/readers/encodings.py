"""Picks each file's character encoding, from the options or the file's declaration. It never guesses."""

import codecs
import glob
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from polyseme.errors import InputError, OptionError
from polyseme.support.files import STANDARD_STREAM, PathLike, codec_name, not_text

# A name, a mapping from patterns to names, or the command line's values, each NAME or PATTERN=NAME.
type Encoding = str | Mapping[str, str] | Sequence[str]

_UTF16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_DECLARATION = re.compile(
    rb"""(?is)\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)|.*<meta[^>]*charset\s*=\s*["']?(utf-?8)"""
)


class Encodings:
    """A pattern matches the end of a file's path or of a folder above it.

    One that starts with `/`, `./` or `../` matches the whole path.
    """

    def __init__(self, given: Encoding) -> None:
        if isinstance(given, Mapping):
            rules = [(os.fspath(pattern), name) for pattern, name in given.items()]
        else:
            rules = [value.rpartition("=")[::2] for value in ([given] if isinstance(given, str) else given)]
        for _, name in rules:
            codec_name(name)
        defaults = {name for pattern, name in rules if not pattern}
        if len(defaults) > 1:
            raise OptionError(
                "--encoding gives two encodings for all files; say which files, as in 'old/*.txt=cp1252'"
            )
        self.default = defaults.pop() if defaults else "utf-8"
        self._rules = [(_anchored(pattern), name) for pattern, name in rules if pattern]

    def named_for(self, path: PathLike) -> str | None:
        """The encoding given for this very file, or else that of the last pattern to match."""
        if not self._rules:
            return None
        file = PurePath(path if path == STANDARD_STREAM else os.path.abspath(path))  # noqa: PTH100
        matching = (
            name
            for pattern, name in reversed(self._rules)
            if any(place.match(pattern) for place in (file, *file.parents))
        )
        return dict(self._rules).get(glob.escape(str(file))) or next(matching, None)


def _anchored(pattern: str) -> str:
    if pattern.replace(os.sep, "/").partition("/")[0] not in (".", ".."):
        return pattern
    return os.path.normpath(PurePath(glob.escape(os.getcwd()), pattern))  # noqa: PTH109


def declared_encoding(start: bytes) -> str | None:
    """What an XML or HTML file says that it is in. HTML's legacy charsets are left to its parser."""
    if start.startswith((codecs.BOM_UTF8, *_UTF16_MARKS)):
        return "utf-16" if start.startswith(_UTF16_MARKS) else "utf-8"
    declaration = _DECLARATION.match(start[:1024])
    if declaration is None:
        return None
    name = (declaration[1] or declaration[2]).decode()
    try:
        # A declaration that can be read as ASCII is wrong if it says UTF-16, as .NET's often do.
        return name if b"<?".decode(name, "replace") == "<?" else None
    except LookupError, ValueError:
        return None


def is_wide(start: bytes, encoding: str) -> bool:
    """Whether the file is given as UTF-16 or UTF-32, or marked so. Those are full of control bytes."""
    return start.startswith(_UTF16_MARKS) or b"\0" in "a".encode(encoding)


def is_misread_utf16(start: bytes, encoding: str) -> bool:
    """UTF-16 often decodes without an error in other encodings, into text that is riddled with NULs."""
    sample = start[:4096]
    return b"\0" in sample and sample.decode(encoding, "ignore").count("\0") > 1 + len(sample) / 100


def undecodable(path: PathLike, encoding: str, start: bytes) -> InputError:
    """The advice names this file alone, because an encoding for all would garble the rest of the corpus."""
    if start.startswith(_UTF16_MARKS):
        example = "utf-32" if start.startswith(codecs.BOM_UTF32_LE) else "utf-16"
    elif is_misread_utf16(start, "utf-8"):
        example = "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    else:
        example = "cp1252" if codec_name(encoding) == "utf-8-sig" else "utf-8"
    is_relative = path != STANDARD_STREAM and not PurePath(path).is_absolute()
    pattern = "./" * is_relative + glob.escape(os.path.normpath(path))
    option = f"--encoding {shlex.quote(f'{pattern}={example}')}"
    return not_text(path, encoding, f"add {option} (with its own encoding, if that is not {example})")
