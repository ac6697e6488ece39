"""The part that each Unicode character plays in tokenizing, as tables indexed by code point."""

import functools

import numpy as np
import regex
from numpy.typing import NDArray

# The first three can start a word, and the first four continue one.
LETTER, LOWERCASE, DIGIT, MARK = range(4)
APOSTROPHE, JOINER, COMMA, PERIOD, FULL_STOP, SPACE, LINE_BREAK, DOCUMENT_END, HYPHEN, OTHER = range(4, 14)

# Later rules win.
_BREAKS = [(LINE_BREAK, "[\u2028\u2029]"), (DOCUMENT_END, "\n")]
_RUNNING_TEXT = [
    (LETTER, r"[\p{L}\p{Nl}]"),
    (LOWERCASE, r"\p{Ll}"),
    (DIGIT, r"\p{Nd}"),
    (MARK, r"\p{M}"),
    (APOSTROPHE, "['’\u05f3\u05f4\u00b7]"),  # With Hebrew's geresh and gershayim, and Catalan's middle dot.
    (JOINER, r"[\p{Pc}\u200c\u200d\u00ad\u2060]"),
    (FULL_STOP, r"\p{Sentence_Terminal}"),
    (HYPHEN, "[-\u2010\u2011]"),
    (COMMA, ","),
    (PERIOD, r"\."),
    (SPACE, r"\s"),
    *_BREAKS,
]
_PRETOKENIZED = [(SPACE, "[ \t\r\f\v\ufeff\u3000]"), *_BREAKS]


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def from_code_points(points: NDArray[np.uint32]) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")


@functools.cache
def character_classes(pretokenized: bool) -> NDArray[np.uint8]:
    default, rules = (LETTER, _PRETOKENIZED) if pretokenized else (OTHER, _RUNNING_TEXT)
    classes = np.full(0x110000, default, np.uint8)
    # The planes from the fifth up hold no letters.
    characters = from_code_points(np.arange(0x40000, dtype=np.uint32))
    for kind, pattern in rules:
        for run in regex.finditer(pattern + "+", characters):
            classes[run.start() : run.end()] = kind
    return classes
