"""Encodes a corpus as a memory-mapped array of word ids, which is what training iterates over."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedRandom
from typing import IO

import numpy as np
import xxhash
from numpy.typing import NDArray

from polyseme.support.files import PathLike
from polyseme.support.outputs import writing
from polyseme.support.progress import Progress, silent
from polyseme.text.corpus.passages import Block, split_block
from polyseme.text.corpus.reading import Corpus
from polyseme.text.corpus.scanning import scan_blocks
from polyseme.text.forms import FormTable, Found, keep_known
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary, WordCounter
from polyseme.text.words import Words
lazy from polyseme.text.corpus.index import Index

type _Numbers = NDArray[np.int64]

FORMS_PER_SEGMENT = 1 << 21
_TOKENS_PER_READ = 1 << 17
# Until a corpus has this many tokens of its own, its repeats are kept: it is a toy, repeated on purpose.
_MIN_TOKENS_TO_DROP_REPEATS = 1000


@dataclass(frozen=True, eq=False)
class EncodedCorpus:
    """`tokens` are laid out as in `text.marks`. Duplicate sentences and rare words are left out."""

    tokens: NDArray[np.uint32]
    vocabulary: Vocabulary
    tokenizer: Tokenizer
    tokens_read: int
    tokens_repeated: int
    fingerprint: str


def encode(
    corpus: Corpus | Index,
    tokenizer: Tokenizer,
    min_count: int,
    folder: PathLike | None = None,
    progress: Progress = silent,
    workers: int = 1,
) -> EncodedCorpus:
    """Encodes into unlinked files in `folder`, which vanish with the process however it ends.

    Tokens first get provisional numbers, valid within a segment that ends when its table of forms is full.
    Once the vocabulary is known they are renumbered in place. So memory is bounded and one reading is enough.
    """
    with (
        writing(f"the encoded corpus in {folder or tempfile.gettempdir()}"),
        tempfile.TemporaryFile(dir=folder) as token_file,
        tempfile.TemporaryFile(dir=folder) as word_file,
    ):
        draft = _Draft(tokenizer, token_file, word_file)
        # Workers find the known forms. New forms are numbered here, in the text's order.
        scanned = scan_blocks(corpus.blocks(), draft.split, draft.find, progress, workers)
        for _, words, is_repeat, found in scanned:
            draft.add(words, is_repeat, found)
        draft.close_segment()
        vocabulary = draft.counter.vocabulary(min_count)
        counts, digest = _renumber(token_file, draft.segments(vocabulary), len(vocabulary))
        tokens = np.asarray(np.memmap(token_file, np.uint32, "r"))
    digest.update(repr(vocabulary.words).encode())
    vocabulary, kept = Vocabulary(vocabulary.words, counts), sum(draft.lengths) - draft.repeated
    return EncodedCorpus(tokens, vocabulary, tokenizer, kept, draft.repeated, digest.hexdigest())


class _Draft:
    """Tokens under provisional numbers, and the word that each number means in each segment."""

    def __init__(self, tokenizer: Tokenizer, token_file: IO[bytes], word_file: IO[bytes]) -> None:
        self.counter = WordCounter()
        self.lengths: list[int] = []
        self.repeated = self._distinct = 0
        self._tokenizer = tokenizer
        self._token_file = token_file
        self._word_file = word_file
        self._table = FormTable(FORMS_PER_SEGMENT)

    def split(self, block: Block) -> Words:
        return split_block(block, self._tokenizer.pretokenized)

    def find(self, words: Words, _: Words) -> Found:
        return self._table.find(words.points, words.spans)

    def add(self, words: Words, is_repeat: NDArray[np.bool_], found: Found) -> None:
        spans, repeats = words.spans, int(np.count_nonzero(is_repeat))
        self._distinct += len(is_repeat) - repeats
        if repeats and self._distinct >= _MIN_TOKENS_TO_DROP_REPEATS:
            spans.hashes[is_repeat] = found.forms[is_repeat] = 0
            self.repeated += repeats
        while True:
            tokens = self._table.number(words.points, spans, found)
            self._token_file.write(tokens.data)
            if len(tokens) == len(spans.starts):
                return
            self.close_segment()
            spans = spans.select(slice(len(tokens), None))

    def close_segment(self) -> None:
        table, self._table = self._table, FormTable(FORMS_PER_SEGMENT)
        words = list(map(self._tokenizer.normalise, table.forms()))
        self.counter.add(words, table.counts)
        pickle.dump((words, table.counts), self._word_file)
        self.lengths.append(int(table.counts.sum()))

    def segments(self, vocabulary: Vocabulary) -> Iterator[tuple[_Numbers, _Numbers]]:
        """Each form's word or -1, and its count."""
        self._word_file.seek(0)
        for _ in self.lengths:
            words, counts = pickle.load(self._word_file)
            yield vocabulary.find(words), counts


def _renumber(
    token_file: BufferedRandom, segments: Iterable[tuple[_Numbers, _Numbers]], words: int
) -> tuple[_Numbers, xxhash.xxh3_64]:
    """Also counts the words again, since the counter forgets rare ones when it is full."""
    counts, buffer = np.zeros(words + 1, np.int64), np.empty(_TOKENS_PER_READ, np.uint32)
    digest = xxhash.xxh3_64()
    read_at = write_at = bounds = 0
    for word_of_form, form_counts in segments:
        np.add.at(counts, word_of_form, form_counts)
        for left in range(form_counts.sum(), 0, -_TOKENS_PER_READ):
            tokens = buffer[:left]
            token_file.seek(read_at)
            read_at += token_file.readinto(tokens.data)
            kept, bounds = keep_known(tokens, word_of_form, bounds)
            token_file.seek(write_at)
            write_at += token_file.write(tokens[:kept].data)
            digest.update(tokens[:kept].data)
    token_file.truncate(write_at)
    token_file.flush()
    return counts[:-1], digest
