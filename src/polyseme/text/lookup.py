"""Gives each word of a text a number by its spelling, and makes a Python string only for a new spelling."""

import os
import threading
import weakref
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from polyseme.text.forms import FormTable
from polyseme.text.marks import WORD
from polyseme.text.words import Words

SPELLINGS_REMEMBERED = 1 << 19
_MIN_TO_FIND = 1000


class Lookup:
    """Remembers what `resolve` gives for spellings as they are written. Threads may share it."""

    def __init__(self, resolve: Callable[[list[str]], NDArray[np.int64]]) -> None:
        self._resolve = resolve
        self._entries = np.empty(SPELLINGS_REMEMBERED, np.int64)
        self.start_afresh()
        _ALIVE.add(self)

    def start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._forget()

    def entries(self, words: Words) -> NDArray[np.int64]:
        """Each token's number, or -1 if it is no word."""
        spans, parts = words.spans, []
        # Most spellings are known, and finding those needs no lock.
        found = self._spellings.find(words.points, spans) if len(spans.starts) > _MIN_TO_FIND else None
        with self._lock:
            while True:
                forms = self._spellings.number(words.points, spans, found)
                if len(self._spellings) > self._learned:
                    self._learn()
                parts.append(self._entries[forms & WORD])
                if len(forms) == len(spans.starts):
                    return np.concatenate(parts)
                spans = spans.select(slice(len(forms), None))
                self._forget()

    def _learn(self) -> None:
        new = self._spellings.forms(self._learned)
        self._entries[self._learned :][: len(new)] = self._resolve(new)
        self._learned += len(new)

    def _forget(self) -> None:
        self._spellings = FormTable(len(self._entries))
        self._entries[0], self._learned = -1, 1


_ALIVE: weakref.WeakSet[Lookup] = weakref.WeakSet()


def _after_fork() -> None:
    """A thread that the child does not have may have held a lock, half way through a change."""
    for lookup in _ALIVE:
        lookup.start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
