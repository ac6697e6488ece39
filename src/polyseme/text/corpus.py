"""Reads text once, into token ids on disk. Training reads nothing else."""

import itertools
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import regex
import xxhash
from numpy.typing import NDArray

from polyseme.errors import InputError
from polyseme.files import PathLike
from polyseme.outputs import writing
from polyseme.parallel import map_in_order
from polyseme.progress import Progress, silent
from polyseme.text.characters import code_points
from polyseme.text.forms import FormTable, Found, keep_known
from polyseme.text.marks import WORD
from polyseme.text.readers.reader import Block
from polyseme.text.scanner import Scanner, Spans, spans_of_tokens
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary, WordCounter

FORMS_PER_SEGMENT = 1 << 21
_TOKENS_PER_READ = 1 << 20

# Runs far longer than the words of scripts that are written without spaces.
_UNSEGMENTED = regex.compile(
    r"[\p{Han}\p{Hiragana}][\p{Han}\p{Hiragana}\p{Katakana}ー]{5}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"
)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Mapped tokens in the form of `marks`, without the words that were too rare."""

    tokens: NDArray[np.uint32]
    vocabulary: Vocabulary
    tokenizer: Tokenizer
    tokens_read: int
    fingerprint: str


def encode(
    blocks: Iterable[Block],
    tokenizer: Tokenizer,
    min_count: int,
    folder: PathLike | None = None,
    progress: Progress = silent,
    workers: int = 1,
) -> Corpus:
    """Encodes into nameless files in `folder`, which vanish with the process however it ends.

    Tokens first get provisional numbers, valid within a segment that ends when its table of forms is full.
    Once the vocabulary is known they are renumbered in place. So memory is bounded and one reading is enough.
    """
    with (
        writing(f"the encoded corpus in {folder or tempfile.gettempdir()}"),
        tempfile.TemporaryFile(dir=folder) as token_file,
        tempfile.TemporaryFile(dir=folder) as word_file,
    ):
        draft = _Draft(tokenizer, token_file, word_file)
        _scan_into(draft, blocks, tokenizer.pretokenized, progress, workers)
        draft.close_segment()
        vocabulary = draft.counter.vocabulary(min_count)
        counts, digest = _renumber(token_file, draft.segments(vocabulary), len(vocabulary))
        tokens = np.asarray(np.memmap(token_file, np.uint32, "r"))
    digest.update(repr(vocabulary.words).encode())
    return Corpus(
        tokens, Vocabulary(vocabulary.words, counts), tokenizer, sum(draft.lengths), digest.hexdigest()
    )


class _Draft:
    """Tokens under provisional numbers, and the word that each number means in each segment."""

    def __init__(self, tokenizer: Tokenizer, token_file: IO[bytes], word_file: IO[bytes]) -> None:
        self.counter = WordCounter()
        self.lengths: list[int] = []
        self._tokenizer = tokenizer
        self._token_file = token_file
        self._word_file = word_file
        self._table = FormTable(FORMS_PER_SEGMENT)

    def find(self, points: NDArray[np.uint32], spans: Spans) -> Found:
        return self._table.find(points, spans)

    def add(self, points: NDArray[np.uint32], spans: Spans, found: Found) -> None:
        while True:
            tokens = self._table.number(points, spans, found)
            self._token_file.write(tokens.data)
            if len(tokens) == len(spans.starts):
                return
            self.close_segment()
            spans = spans.after(len(tokens))

    def close_segment(self) -> None:
        table, self._table = self._table, FormTable(FORMS_PER_SEGMENT)
        words = list(map(self._tokenizer.normalise, table.forms()))
        _require_segmented(words, table.counts)
        self.counter.add(words, table.counts)
        pickle.dump(words, self._word_file)
        self.lengths.append(int(table.counts.sum()))

    def segments(self, vocabulary: Vocabulary) -> Iterator[tuple[int, NDArray[np.int64]]]:
        self._word_file.seek(0)
        for length in self.lengths:
            yield length, vocabulary.find(pickle.load(self._word_file))


def _scan_into(
    draft: _Draft, blocks: Iterable[Block], pretokenized: bool, progress: Progress, workers: int
) -> None:
    """Workers scan blocks and find the known forms. New forms are numbered here, in the text's order."""

    def prepare(block: Block) -> tuple[Scanner | None, NDArray[np.uint32], Spans, Found]:
        if isinstance(block, str):
            scanner, points = Scanner(pretokenized), code_points(block)
            spans = scanner.scan(points)
        else:
            scanner, points = None, code_points("".join(itertools.chain.from_iterable(block)))
            spans = spans_of_tokens(block)
        return scanner, points, spans, draft.find(points, spans)

    stream, tokens = Scanner(pretokenized), 0
    for scanner, points, spans, found in map_in_order(prepare, blocks, workers):
        if scanner:
            stream.follow(scanner, points, spans)
        draft.add(points, spans, found)
        tokens += len(spans.starts)
        progress("reading", tokens, None)


def _require_segmented(words: list[str], counts: NDArray[np.int64]) -> None:
    letters = counts * np.fromiter(map(len, words), np.int64)
    runs = [index for index, word in enumerate(words) if not word.isascii() and _UNSEGMENTED.search(word)]
    if letters[runs].sum() > 0.25 * letters.sum():
        raise InputError(
            f"the text has no spaces between its words ({words[runs[0]][:20]}): segment it first, "
            "with a tool such as jieba, MeCab or PyThaiNLP, and separate the words with spaces"
        )


def _renumber(
    token_file: IO[bytes], segments: Iterable[tuple[int, NDArray[np.int64]]], words: int
) -> tuple[NDArray[np.int64], xxhash.xxh3_64]:
    counts = np.zeros(words, np.int64)
    digest = xxhash.xxh3_64()
    read_at = write_at = bounds = 0
    for length, word_of_form in segments:
        for start in range(0, length, _TOKENS_PER_READ):
            token_file.seek(read_at)
            raw = bytearray(token_file.read(4 * min(_TOKENS_PER_READ, length - start)))
            read_at += len(raw)
            tokens = np.frombuffer(raw, np.uint32)
            kept, bounds = keep_known(tokens, word_of_form, bounds)
            counts += np.bincount(tokens[:kept] & WORD, minlength=words)
            token_file.seek(write_at)
            write_at += token_file.write(tokens[:kept].data)
            digest.update(tokens[:kept].data)
    token_file.truncate(write_at)
    token_file.flush()
    return counts, digest
