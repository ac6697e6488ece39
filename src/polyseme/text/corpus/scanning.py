"""Tokenizes a corpus's blocks on threads, and marks duplicate sentences, for training and indexing."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.support.parallel import map_in_order
from polyseme.support.progress import Progress
from polyseme.text.corpus.hyphenation import mend_by_own_words
from polyseme.text.corpus.passages import Block
from polyseme.text.corpus.repeats import RepeatFinder, Sentences, hash_sentences
from polyseme.text.segmentation import SegmentationCheck, Unspaced, find_unspaced
from polyseme.text.words import Words

_SPARE_BLOCKS = 12  # They keep the workers busy while this thread waits for the GIL.


class Scanned[Found](NamedTuple):
    block: Block
    words: Words
    is_repeat: NDArray[np.bool_]
    found: Found


def scan_blocks[Found](
    blocks: Iterable[Block],
    split: Callable[[Block], Words],
    find: Callable[[Words, Words], Found],
    progress: Progress,
    workers: int,
) -> Iterator[Scanned[Found]]:
    """`find` does further work that needs no order, on the same threads. It gets the unmended words too."""

    def prepare(block: Block) -> tuple[Block, Words, Sentences, Unspaced, Found]:
        words = mend_by_own_words(unmended := split(block))
        return block, words, hash_sentences(words), find_unspaced(words), find(words, unmended)

    repeats, segmentation, tokens = RepeatFinder(), SegmentationCheck(), 0
    for block, words, sentences, unspaced, found in map_in_order(prepare, blocks, workers, _SPARE_BLOCKS):
        segmentation.add(unspaced, f"{block[unspaced.passage].where()},")
        yield Scanned(block, words, repeats.mark(sentences), found)
        tokens += len(words.starts)
        progress("reading", tokens, None)
