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
from polyseme.files import PathLike, writing
from polyseme.progress import Progress, silent
from polyseme.text.characters import code_points
from polyseme.text.forms import FormTable, keep_known
from polyseme.text.marks import WORD
from polyseme.text.readers import Block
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
        counter = WordCounter()
        lengths = []
        for table in _write_segments(blocks, tokenizer, token_file, progress):
            words = [tokenizer.normalise(form) for form in table.forms()]
            _require_segmented(words, table.counts)
            counter.add(words, table.counts)
            pickle.dump(words, word_file)
            lengths.append(int(table.counts.sum()))
        vocabulary = counter.vocabulary(min_count)
        word_file.seek(0)
        segments = ((length, vocabulary.find(pickle.load(word_file))) for length in lengths)
        counts, digest = _renumber(token_file, segments, len(vocabulary))
        tokens = np.asarray(np.memmap(token_file, np.uint32, "r"))
    digest.update(repr(vocabulary.words).encode())
    return Corpus(tokens, Vocabulary(vocabulary.words, counts), tokenizer, sum(lengths), digest.hexdigest())


def _write_segments(
    blocks: Iterable[Block], tokenizer: Tokenizer, token_file: IO[bytes], progress: Progress
) -> Iterator[FormTable]:
    scanner = Scanner(tokenizer.pretokenized)
    table = FormTable(FORMS_PER_SEGMENT)
    for block in blocks:
        if isinstance(block, str):
            points = code_points(block)
            spans = scanner.scan(points)
        else:
            points = code_points("".join(itertools.chain.from_iterable(block)))
            spans = spans_of_tokens(block)
        while True:
            tokens = table.number(points, spans)
            token_file.write(tokens.data)
            done = len(tokens)
            if done == len(spans.starts):
                break
            yield table
            table = FormTable(FORMS_PER_SEGMENT)
            spans = Spans(spans.starts[done:], spans.ends[done:], spans.bounds[done:])
        progress("reading", token_file.tell() // tokens.itemsize, None)
    yield table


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
