"""A text with what is known about its words."""

from collections.abc import Sequence
from typing import NamedTuple


class Label(NamedTuple):
    """The characters from `start` to `end` have any of these `values`: senses, or a word class."""

    start: int
    end: int
    values: Sequence[int]


class Example(NamedTuple):
    text: str
    senses: Sequence[Label] = ()
    classes: Sequence[Label] = ()
