"""The inverted index: for each word's hash, its count and the passages that have it."""

import itertools
from collections.abc import Iterable
from compression import zstd

import numpy as np
import xxhash
from numpy.typing import NDArray

from polyseme.text.corpus.index_file import Frame, IndexFile, IndexWriter, Segment
from polyseme.text.tokenizer import Tokenizer

type _Numbers = NDArray[np.int64]

# A segment is sorted in memory, at 8 bytes a token.
TOKENS_PER_SEGMENT = 1 << 23
_POSTINGS_PER_FRAME = 1 << 16
_PASSAGE_BITS = 32


def word_hashes(spellings: Iterable[str]) -> _Numbers:
    """Case-insensitive 31-bit hashes. A collision only makes a look-up return some extra passages."""
    normalised = map(Tokenizer().normalise, spellings)
    hashes = [xxhash.xxh32_intdigest(word.encode(errors="replace")) for word in normalised]
    return np.array(hashes, np.int64) >> 1


class PostingsWriter:
    def __init__(self, writer: IndexWriter) -> None:
        self.segments: list[Segment] = []
        self._writer = writer
        self._keys: list[_Numbers] = []
        self._size = 0

    def add(self, hashes: _Numbers, passages: _Numbers) -> None:
        self._keys.append(hashes << _PASSAGE_BITS | passages)
        self._size += len(hashes)
        if self._size >= TOKENS_PER_SEGMENT:
            self.close_segment()

    def close_segment(self) -> None:
        """Writes each word's hash, count and number of passages, then the delta-encoded postings lists."""
        if not self._size:
            return
        keys, self._keys, self._size = np.concatenate(self._keys), [], 0
        keys.sort()
        hashes = (keys >> _PASSAGE_BITS).astype("<u4")
        is_new = np.append(True, keys[1:] != keys[:-1])
        firsts = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1]))
        counts, sizes = np.diff(firsts, append=len(keys)), np.add.reduceat(is_new, firsts, dtype=np.int64)
        passages = keys[is_new].astype("<u4")
        frames = [
            self._write(np.diff(passages[start : start + _POSTINGS_PER_FRAME], prepend=np.uint32(0)))
            for start in range(0, len(passages), _POSTINGS_PER_FRAME)
        ]
        self.segments.append(Segment(self._write(np.concatenate([hashes[firsts], counts, sizes])), frames))

    def _write(self, numbers: NDArray[np.integer]) -> Frame:
        # Byte shuffling: the high bytes are mostly zeros, and compress well when stored together.
        planes = numbers.astype("<u4").view(np.uint8).reshape(-1, 4).T
        return self._writer.write(zstd.compress(planes.tobytes(), 1))


class Postings:
    def __init__(self, file: IndexFile) -> None:
        self._file, self._segments = file, file.segments
        self._words = [self._read(segment.words).reshape(3, -1) for segment in self._segments]

    def counts(self, hashes: _Numbers) -> _Numbers:
        totals = np.zeros(len(hashes), np.int64)
        for known, counts, _ in self._words:
            rows = known.searchsorted(hashes.astype(np.uint32)).clip(max=len(known) - 1)
            totals += counts[rows] * (known[rows] == hashes)
        return totals

    def passages(self, word_hash: int) -> _Numbers:
        """The sorted numbers of the passages that contain the word."""
        found = [np.empty(0, np.int64)]
        for segment, (known, _, sizes) in zip(self._segments, self._words, strict=True):
            row = known.searchsorted(np.uint32(word_hash))
            if row < len(known) and known[row] == word_hash:
                first, start = divmod(int(sizes[:row].sum()), _POSTINGS_PER_FRAME)
                end = start + int(sizes[row])
                frames = itertools.islice(segment.postings, first, first - (-end // _POSTINGS_PER_FRAME))
                decoded = np.concatenate([self._read(frame).cumsum(dtype=np.uint32) for frame in frames])
                found.append(decoded[start:end].astype(np.int64))
        return np.concatenate(found)

    def _read(self, frame: Frame) -> NDArray[np.uint32]:
        planes = np.frombuffer(zstd.decompress(self._file.read(frame)), np.uint8).reshape(4, -1)
        return np.stack(tuple(planes), axis=1).view("<u4").ravel()
