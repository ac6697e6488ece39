"""Classifies Unicode characters for the tokenizer, in look-up tables indexed by code point."""

import functools
from typing import Literal

import numpy as np
import regex
from numpy.typing import NDArray

type Points = NDArray[np.uint32]
type Classes = NDArray[np.uint8]
# Running text, text with spaces around every token, or a list of tokens joined by TOKEN_SEPARATOR.
type Splitting = Literal["running", "spaces", "separators"]

# The first three can start a word, and the first four continue one.
LETTER, LOWERCASE, DIGIT, MARK = range(4)
APOSTROPHE, JOINER, COMMA, PERIOD, ADDRESS_SIGN, FULL_STOP = range(4, 10)
SPACE, LINE_BREAK, PASSAGE_END, HYPHEN, OTHER = range(10, 15)

# Noncharacters, which Unicode sets aside for a program's own use. The first stands for a hyphen at a line's
# end that may or may not belong to the word.
LINE_END_HYPHEN, PASSAGE_SEPARATOR = 0xFDD0, 0xFDD1
TOKEN_SEPARATOR = "\x1f"

_BREAKS = [(LINE_BREAK, "[\n\u2028\u2029]"), (PASSAGE_END, chr(PASSAGE_SEPARATOR))]
# Later rules win.
_RULES = {
    "running": [
        (LETTER, r"[\p{L}\p{Nl}]"),
        (LOWERCASE, r"\p{Ll}"),
        (DIGIT, r"\p{Nd}"),
        (MARK, r"\p{M}"),
        (APOSTROPHE, "['’\u05f3\u05f4\u00b7]"),  # With Hebrew's geresh and gershayim, and Catalan's dot.
        (JOINER, r"[\p{Pc}\u200c\u200d\u00ad\u2060]"),
        (FULL_STOP, r"\p{Sentence_Terminal}"),
        (HYPHEN, f"[-\u2010\u2011{LINE_END_HYPHEN:c}]"),
        (COMMA, ","),
        (PERIOD, r"\."),
        (ADDRESS_SIGN, "[:@/]"),
        (SPACE, r"\s"),
        *_BREAKS,
    ],
    "spaces": [(SPACE, "[ \t\r\f\v\ufeff\u3000]"), *_BREAKS],
    "separators": [(SPACE, TOKEN_SEPARATOR), (PASSAGE_END, chr(PASSAGE_SEPARATOR))],
}


def code_points(text: str) -> Points:
    """A writable array."""
    return np.array([text], f"U{len(text) or 1}").view(np.uint32)[: len(text)]


def from_code_points(points: Points) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")


@functools.cache
def character_classes(splitting: Splitting) -> Classes:
    classes = np.full(0x110000, OTHER if splitting == "running" else LETTER, np.uint8)
    # The third and fourth planes hold only ideographs, and later ones no letters.
    characters = from_code_points(np.arange(0x40000, dtype=np.uint32))
    for kind, pattern in _RULES[splitting]:
        for run in regex.finditer(pattern + "+", characters, endpos=None if kind == LETTER else 0x20000):
            classes[run.start() : run.end()] = kind
    return classes
