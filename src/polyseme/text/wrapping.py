"""Tells hard-wrapped text from text whose lines stand apart, and undoes the wrapping.

A wrapper ends a line because the next word does not fit. So in wrapped text, nearly every line that stops in
mid-sentence is full. In messages, headings and lists, such lines are of any length.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.support.jit import SHORT_IN_CHARACTERS, helper, inlined, tagging_kernel
from polyseme.text import characters as kinds
from polyseme.text.characters import Classes, Points

type _Numbers = NDArray[np.int64]
type _Mask = NDArray[np.bool_]

_WIDEST = 160
# Editing and proportional type leave a ragged margin, so a line is full if it leaves less than this share.
_RAGGED_MARGIN = 0.3
# Text without punctuation or capitals shows its wrapping only by an exact fit, which takes more evidence.
_MIN_EXACT_FITS, _NARROWEST_EXACT_FIT = 8, 40
_MAX_LINES_IN_SENTENCE = 12
# The scripts from Hebrew on have hardly any capitals.
_FIRST_CASELESS = 0x590
_OTHER_STOPS = tuple(map(ord, ":…"))
# Soft hyphens and OCR's "¬" mark a broken word too.
_BREAKING_SIGNS = tuple(map(ord, "-\u2010\u00ad¬"))


class Lines(NamedTuple):
    """Line i runs from starts[i] to its newline at ends[i], and is visible from firsts[i] to lasts[i]."""

    starts: _Numbers
    firsts: _Numbers
    lasts: _Numbers
    ends: _Numbers


def find_lines(points: Points) -> Lines:
    """The text ends with a newline."""
    ends = np.flatnonzero(points == ord("\n"))
    lines = Lines(np.append(0, ends[:-1] + 1), np.empty_like(ends), np.empty_like(ends), ends)
    _trim(points, kinds.character_classes("running"), lines)
    return lines


def find_wraps(points: Points, lines: Lines, offsets: _Numbers) -> _Mask:
    """Whether each line goes on in the next. Text t has the lines from offsets[t] to offsets[t + 1]."""
    wraps, widths = np.zeros(len(lines.ends), bool), np.empty(_WIDEST + 1, np.int64)
    _find_wraps(points, kinds.character_classes("running"), lines, offsets, widths, wraps)
    return wraps


def unwrap(points: Points, lines: Lines, wraps: _Mask, is_inner: _Mask) -> _Mask:
    """Joins lines in place, and returns which points are still wanted.

    A line that `is_inner` to a text is also joined to the next if it ends in a broken word.
    """
    is_kept = np.ones(len(points), bool)
    _unwrap(points, kinds.character_classes("running"), lines, wraps, is_inner, is_kept)
    return is_kept


@tagging_kernel(SHORT_IN_CHARACTERS)
def _trim(points: Points, classes: Classes, lines: Lines) -> None:
    for line in range(len(lines.ends)):
        first, last = lines.starts[line], lines.ends[line]
        while last > first and classes[points[last - 1]] == kinds.SPACE:
            last -= 1
        while first < last and classes[points[first]] == kinds.SPACE:
            first += 1
        lines.firsts[line], lines.lasts[line] = first, last


@tagging_kernel(SHORT_IN_CHARACTERS)
def _find_wraps(
    points: Points, classes: Classes, lines: Lines, offsets: _Numbers, widths: _Numbers, wraps: _Mask
) -> None:
    for text in range(len(offsets) - 1):
        first, last = offsets[text], offsets[text + 1] - 1
        width = _width(lines, first, last, widths) if last > first else 0
        if width:
            _mark_wraps(points, classes, lines, first, last, width, wraps)


@helper
def _width(lines: Lines, first: int, last: int, widths: _Numbers) -> int:
    """The 99th percentile of the lengths of the lines that could be wrapped, or 0 if there are none."""
    widths[:] = 0
    count = 0
    for line in range(first, last):
        if _has_next(lines, line) and _length(lines, line) <= _WIDEST:
            widths[_length(lines, line)] += 1
            count += 1
    width, longer = _WIDEST, widths[_WIDEST]
    while width and longer <= count // 100:
        width -= 1
        longer += widths[width]
    return width


@helper
def _mark_wraps(
    points: Points, classes: Classes, lines: Lines, first: int, last: int, width: int, wraps: _Mask
) -> None:
    """Marks the wraps among the lines from `first` to `last`, if the text is wrapped."""
    breaks = gaps = unfinished = full = exact = running_on = short = broken = 0
    for line in range(first, last):
        if not _has_next(lines, line):
            gaps += _length(lines, line) > 0
            continue
        breaks += 1
        room = _room(points, classes, lines, line, width)
        if _ends_sentence(points, classes, lines, line):
            short += room > 0
        elif _length(lines, line) <= _WIDEST:
            broken += _is_broken(points, classes, lines, line)
            opening = points[lines.firsts[line + 1]]
            unfinished += 1
            full += room < _RAGGED_MARGIN * width
            exact += room < 0
            running_on += classes[opening] == kinds.LOWERCASE or (
                classes[opening] == kinds.LETTER and opening >= _FIRST_CASELESS
            )
    if 3 * unfinished < breaks or full < 0.8 * unfinished:
        return
    is_exact = unfinished >= _MIN_EXACT_FITS and exact >= 0.75 * unfinished
    sentences, alike = _count_prose(points, classes, lines, first, last)
    is_prose = running_on >= 0.4 * unfinished and _MAX_LINES_IN_SENTENCE * sentences >= breaks
    if breaks < _MIN_EXACT_FITS:  # A few messages may look like a paragraph, but seldom start and end so.
        is_prose = broken > 0 or (is_prose and _is_whole_sentences(points, classes, lines, first, last))
    # Lines that a template filled in are all as long, but a wrapper varies the number of words.
    is_templated = breaks >= _MIN_EXACT_FITS and alike >= 0.9 * breaks
    if is_templated or not (is_prose or (is_exact and width >= _NARROWEST_EXACT_FIT)):
        return
    has_blank_lines_between_paragraphs = gaps > short
    for line in range(first, last):
        wraps[line] = _has_next(lines, line) and _length(lines, line) <= max(_WIDEST, width)
        if wraps[line] and not has_blank_lines_between_paragraphs:
            room = _room(points, classes, lines, line, width)
            if _ends_sentence(points, classes, lines, line):
                indent = lines.firsts[line] - lines.starts[line]
                is_indented = lines.firsts[line + 1] - lines.starts[line + 1] > indent
                wraps[line] = not is_indented and room < (0 if exact >= 0.95 * unfinished else 0.1 * width)
            else:
                wraps[line] = room < _RAGGED_MARGIN * width


@helper
def _count_prose(points: Points, classes: Classes, lines: Lines, first: int, last: int) -> tuple[int, int]:
    """How many capitalised sentences there are, and how many lines have as many spaces as the line before."""
    sentences = alike = spaces_before = 0
    is_open = False
    for line in range(first, last + 1):
        spaces = 0
        for at in range(lines.firsts[line], lines.lasts[line]):
            kind = classes[points[at]]
            spaces += kind == kinds.SPACE
            if kind in (kinds.PERIOD, kinds.FULL_STOP) and classes[points[at + 1]] > kinds.MARK:
                sentences, is_open = sentences + is_open, False
            elif kind == kinds.LETTER:
                is_open = True
        alike, spaces_before = alike + (spaces > 0 and spaces == spaces_before), spaces
    return sentences, alike


@helper
def _is_whole_sentences(points: Points, classes: Classes, lines: Lines, first: int, last: int) -> bool:
    while not _length(lines, first):
        first += 1
    while not _length(lines, last):
        last -= 1
    starts_sentence = classes[points[lines.firsts[first]]] != kinds.LOWERCASE
    return bool(starts_sentence and _ends_sentence(points, classes, lines, last))


@inlined
def _length(lines: Lines, line: int) -> int:
    return int(lines.lasts[line] - lines.starts[line])


@inlined
def _has_next(lines: Lines, line: int) -> bool:
    return _length(lines, line) > 0 and _length(lines, line + 1) > 0


@helper
def _room(points: Points, classes: Classes, lines: Lines, line: int, width: int) -> int:
    """The columns that would be left if the next line's first word were moved up."""
    end = start = lines.firsts[line + 1]
    while end < min(lines.lasts[line + 1], start + width) and classes[points[end]] != kinds.SPACE:
        end += 1
    return int(width - _length(lines, line) - 1 - (end - start))


@helper
def _ends_sentence(points: Points, classes: Classes, lines: Lines, line: int) -> bool:
    """Quotes and brackets may follow the stop."""
    for at in range(lines.lasts[line] - 1, max(lines.lasts[line] - 4, lines.firsts[line] - 1), -1):
        kind = classes[points[at]]
        if kind in (kinds.PERIOD, kinds.FULL_STOP) or points[at] in _OTHER_STOPS:
            return True
        if kind not in (kinds.OTHER, kinds.APOSTROPHE):
            break
    return False


@helper
def _is_broken(points: Points, classes: Classes, lines: Lines, line: int) -> bool:
    """Whether the line ends with a letter and a hyphen, and the next starts in lower case."""
    sign = lines.lasts[line] - 1
    return bool(
        sign > lines.firsts[line]
        and points[sign] in _BREAKING_SIGNS
        and classes[points[sign - 1]] in (kinds.LETTER, kinds.LOWERCASE, kinds.MARK)
        and classes[points[lines.firsts[line + 1]]] == kinds.LOWERCASE
    )


@tagging_kernel(SHORT_IN_CHARACTERS)
def _unwrap(
    points: Points, classes: Classes, lines: Lines, wraps: _Mask, is_inner: _Mask, is_kept: _Mask
) -> None:
    for line in range(len(wraps) - 1):
        if not is_inner[line] or not _has_next(lines, line):
            continue
        sign, following = lines.lasts[line] - 1, lines.firsts[line + 1]
        if _is_broken(points, classes, lines, line):
            points[sign] = kinds.LINE_END_HYPHEN
            is_kept[sign + 1 : following] = False
        elif wraps[line]:
            points[lines.ends[line]] = ord(" ")
