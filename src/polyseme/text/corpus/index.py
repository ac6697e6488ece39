"""Builds and queries a corpus index: the passages on disk, with duplicates marked, and an inverted index."""

import functools
import itertools
import operator
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.errors import InputError
from polyseme.support.files import PathLike
from polyseme.support.machine import checked_workers
from polyseme.support.outputs import OutputKind, replacing, require_output, writing
from polyseme.support.progress import Progress, silent
from polyseme.support.ragged import owners
from polyseme.text.corpus.index_file import IndexFile, IndexWriter, Summary
from polyseme.text.corpus.passages import Block, Passage, gather
from polyseme.text.corpus.postings import Postings, PostingsWriter, word_hashes
from polyseme.text.corpus.reading import Corpus
from polyseme.text.corpus.scanning import scan_blocks
from polyseme.text.lookup import Lookup
from polyseme.text.readers.sources import Source, is_index
from polyseme.text.words import Words, split_texts

type _Numbers = NDArray[np.int64]

_IN_REPEAT = 1  # Flips a bit of the hash of a word in a duplicate sentence, which must not add to its count.


def index(
    corpus: Source, output: PathLike, workers: int | None = None, progress: Progress = silent, **reading: Any
) -> Summary:
    """Reads `corpus` once and saves it at `output`, a path that is then accepted wherever a corpus is.

    `corpus` is as in `train`, and `reading` takes its encoding, text_field and input_format. `workers` is the
    number of threads, by default one for each core. The file is replaced atomically.

    >>> polyseme.index(["The river bank.", "A bank loan."], "tiny.corpus")
    Summary(documents=2, passages=2, tokens=6, repeated_tokens=0)
    """
    opened = Corpus(corpus, **reading)
    require_output(output, OutputKind("a polyseme index", is_index), opened.paths)
    with replacing(output) as draft, draft.open("wb") as file:
        summary = _write(opened, file, workers, progress)
        if not summary.tokens:
            raise InputError("the corpus has no words to index; give text with words in it")
    return summary


class Shard(NamedTuple):
    """A run of an index's blocks that holds whole documents, and the numbers of those that come before it."""

    blocks: range
    passages_before: int
    documents_before: int


class Index:
    """Opens a corpus that is an index. Any other is first indexed into a temporary file."""

    def __init__(self, corpus: Corpus, workers: int | None = None, progress: Progress = silent) -> None:
        if corpus.is_index:
            self._file = IndexFile.open(corpus.paths[0])
            return
        name = f"a copy of the corpus in {tempfile.gettempdir()}"
        with writing(name), ExitStack() as on_failure:
            file = on_failure.enter_context(tempfile.TemporaryFile())
            _write(corpus, file, workers, progress)
            on_failure.pop_all()
        self._file = IndexFile(file, name)

    def blocks(self, shard: Shard | None = None) -> Iterator[Block]:
        return self._file.blocks(shard and shard.blocks)

    def shards(self, count: int) -> list[Shard]:
        """Up to `count` shards of similar size, in the corpus's order."""
        total, passages, documents = self._file.block_count, 0, 0
        starts = [(0, 0, 0)]
        for number, block in enumerate(self.blocks()):
            if block[0].opens_document and number * count >= len(starts) * total:
                starts.append((number, passages, documents))
            passages += len(block)
            documents += sum(passage.opens_document for passage in block)
        bounds = itertools.pairwise([*starts, (total, passages, documents)])
        return [Shard(range(start[0], end[0]), *start[1:]) for start, end in bounds]

    def blocks_with(self, phrases: Sequence[str], in_repeats: bool = False) -> Iterator[Block]:
        """At least the passages that have all the words of any of the phrases, in the corpus's order.

        One that has them only in duplicate sentences needs `in_repeats`.
        """
        words = split_texts(phrases, "running")
        hashes = word_hashes(words.texts())
        passages_with, numbers = functools.cache(self._postings.passages), [np.empty(0, np.int64)]
        for first, last in itertools.pairwise(words.offsets.tolist()):
            wanted = hashes[first:last][words.spans.hashes[first:last] != 0].tolist()
            if not wanted:  # A token such as "," is a word only to a pretokenized model.
                return self.blocks()
            for mask in (0, _IN_REPEAT) if in_repeats else (0,):
                numbers.append(
                    functools.reduce(np.intersect1d, (passages_with(one ^ mask) for one in wanted))
                )
        return gather(self._file.select(np.unique(np.concatenate(numbers))))

    def passages(self, numbers: _Numbers) -> Iterator[Block]:
        """Those with these rising numbers, counted from 0 through all the blocks."""
        return gather(self._file.select(numbers))

    def spread(self, count: int) -> list[Passage]:
        """Up to `count` passages, evenly spread over the corpus."""
        return [passage for block in self._file.spread(count) for passage in block]

    def counts(self, words: Iterable[str]) -> _Numbers:
        """Each word's corpus frequency, ignoring case and duplicate sentences."""
        return self._postings.counts(word_hashes(words))

    @functools.cached_property
    def _postings(self) -> Postings:
        return Postings(self._file)


def _write(corpus: Corpus, file: IO[bytes], workers: int | None, progress: Progress) -> Summary:
    writer, lookup = IndexWriter(file), Lookup(word_hashes)

    def find(words: Words, unmended: Words) -> tuple[_Numbers, tuple[_Numbers, _Numbers]]:
        return lookup.entries(words), _other_readings(unmended)

    postings, totals = PostingsWriter(writer), np.zeros(4, np.int64)
    scanned = scan_blocks(corpus.blocks(), _split, find, progress, checked_workers(workers))
    for block, words, is_repeat, (hashes, readings) in scanned:
        passages, is_posted = owners(words.offsets), hashes >= 0
        postings.add((hashes ^ _IN_REPEAT * is_repeat)[is_posted], writer.passages + passages[is_posted])
        postings.add(readings[0], writer.passages + readings[1])
        _mark_repeats(block, words, is_repeat, passages)
        writer.write_block(block)
        documents = sum(passage.opens_document for passage in block)
        nonempty_passages = np.count_nonzero(np.diff(words.offsets))
        totals += np.array([documents, nonempty_passages, len(hashes), is_repeat.sum()])
    postings.close_segment()
    summary = Summary(*totals.tolist())
    writer.finish(summary, postings.segments)
    return summary


def _split(block: Block) -> Words:
    """Tokenizes as running text whatever the model's settings, as `blocks_with` does its phrases."""
    are_wrapped = [passage.origin.plain_text for passage in block]
    return split_texts([passage.text for passage in block], "running", are_wrapped)


def _other_readings(words: Words) -> tuple[_Numbers, _Numbers]:
    """Postings for each line-broken word, whole and in halves, since a model may read it either way."""
    seconds = words.after_line_end.tolist()
    spans = (span for at in seconds for span in ((at - 1, at - 1), (at - 1, at), (at, at)))
    spellings = itertools.starmap(words.spelling, spans)
    return word_hashes(spellings), np.repeat(words.offsets.searchsorted(seconds, "right") - 1, 3)


def _mark_repeats(block: Block, words: Words, is_repeat: NDArray[np.bool_], passages: _Numbers) -> None:
    """Gives each passage the stretches of characters that its runs of repeated tokens cover."""
    tokens = np.flatnonzero(is_repeat)
    opens_run = (np.diff(tokens, prepend=-2) > 1) | (np.diff(passages[tokens], prepend=-1) > 0)
    firsts, lasts = tokens[opens_run], tokens[np.roll(opens_run, -1)]
    for passage in block:
        passage.repeats = ()
    starts, ends = words.starts[firsts].tolist(), words.ends[lasts].tolist()
    stretches = zip(passages[firsts].tolist(), starts, ends, strict=True)
    for owner, own in itertools.groupby(stretches, operator.itemgetter(0)):
        block[owner].repeats = tuple(bound for _, *bounds in own for bound in bounds)
