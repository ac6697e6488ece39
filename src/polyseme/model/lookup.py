"""Finds the entries of a text's words, making a Python string only for a spelling that it has not met."""

import threading

import numpy as np

from polyseme.kernels.tables import Indices
from polyseme.model.matcher import Matcher
from polyseme.text.forms import FormTable
from polyseme.text.marks import WORD
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.words import Words

SPELLINGS_REMEMBERED = 1 << 19


class Lookup:
    def __init__(self, matcher: Matcher, tokenizer: Tokenizer) -> None:
        self._matcher = matcher
        self._tokenizer = tokenizer
        self._lock = threading.Lock()
        self._entries = np.empty(SPELLINGS_REMEMBERED, np.int64)
        self._forget()

    def entries(self, words: Words) -> Indices:
        """Each word's entry, or -1."""
        spans, parts = words.spans, []
        with self._lock:
            while True:
                forms = self._spellings.number(words.points, spans)
                if len(self._spellings) > self._learned:
                    self._learn()
                parts.append(self._entries[forms & WORD])
                if len(forms) == len(spans.starts):
                    return np.concatenate(parts)
                spans = spans.after(len(forms))
                self._forget()

    def _learn(self) -> None:
        new = list(map(self._tokenizer.normalise, self._spellings.forms(self._learned)))
        self._entries[self._learned :][: len(new)] = self._matcher.find_many(new, self._tokenizer)
        self._learned += len(new)

    def _forget(self) -> None:
        self._spellings = FormTable(len(self._entries))
        self._entries[0], self._learned = -1, 1
