"""A thread-safe cache from spellings to ids, which makes a Python string only for an unseen spelling."""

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
        self._clear()

    def entries(self, words: Words) -> NDArray[np.int64]:
        """Each token's number, or -1 if it is no word."""
        spans, parts = words.spans, []
        # Most spellings are known, and finding those needs no lock.
        found = self._spellings.find(words.points, spans) if len(spans.starts) > _MIN_TO_FIND else None
        with self._lock:
            while True:
                forms = self._spellings.number(words.points, spans, found)
                if len(self._spellings) > self._resolved:
                    self._resolve_new()
                parts.append(self._entries[forms & WORD])
                if len(forms) == len(spans.starts):
                    return np.concatenate(parts)
                spans = spans.select(slice(len(forms), None))
                self._clear()

    def _resolve_new(self) -> None:
        new = self._spellings.forms(self._resolved)
        self._entries[self._resolved :][: len(new)] = self._resolve(new)
        self._resolved += len(new)

    def _clear(self) -> None:
        self._spellings = FormTable(len(self._entries))
        self._entries[0], self._resolved = -1, 1


_ALIVE: weakref.WeakSet[Lookup] = weakref.WeakSet()


def _after_fork() -> None:
    """A thread that the child does not have may have held a lock, half way through a change."""
    for lookup in _ALIVE:
        lookup.start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
