"""Samples each word's uses as text, for the encoders that are too slow to read a whole corpus."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.space import SpaceEncoder
from polyseme.kernels.tables import Indices
from polyseme.model.tagging.analysis import Analyser
from polyseme.support.progress import Progress
from polyseme.support.ragged import owners
from polyseme.text.corpus.passages import Block, are_repeated
from polyseme.text.marks import STARTS_SENTENCE, WORD
from polyseme.training.ranks import Ranks

# A run of text is read if any of its words wants it, so one rate for all words gives the most uses for the
# least reading. That rate would sample this many uses, but each word's number is kept within bounds.
_TOTAL_USES, _TOTAL_USES_OF_A_TRANSFORMER = 10_000_000, 200_000
_MIN_USES, _MAX_USES = 32, 400
_SENTENCES_TOGETHER = 3  # A lone sentence says too little of its topic.
_BLOCKS_TIMED = 2
# Uses this close together count as one piece of evidence, since a document repeats itself.
_STRETCHES, _SHORTEST_STRETCH, _LONGEST_STRETCH = 500, 100, 5000


def stretch_length(tokens: int) -> int:
    return min(max(tokens // _STRETCHES, _SHORTEST_STRETCH), _LONGEST_STRETCH)


def sampling_rates(counts: Indices, encoder: SpaceEncoder) -> NDArray[np.float64]:
    """The chance that a use of each word is sampled. A count of 0 leaves the word out."""
    budget = _TOTAL_USES_OF_A_TRANSFORMER if encoder.description.base else _TOTAL_USES
    sizes = (counts * (budget / max(int(counts.sum()), 1))).clip(_MIN_USES, _MAX_USES)
    return np.asarray(np.minimum(sizes / counts.clip(1), 1) * (counts > 0))


class Excerpts(NamedTuple):
    """Runs of sentences. Use i is at character starts[i] of texts[owners[i]], and is of the word heads[i].

    `positions` counts the words before each use in its block, which has `words` in all.
    """

    texts: list[str]
    owners: Indices
    starts: Indices
    heads: Indices
    positions: Indices
    words: int

    def covering(self, offsets: Indices, starts: Indices) -> Indices:
        """For each use, the last word or tag that starts by then. Text t has those from offsets[t] on."""
        return np.asarray(
            (owners(offsets) << 32 | starts).searchsorted(self.owners << 32 | self.starts, "right") - 1
        )


class Sampler(NamedTuple):
    """A use of entry e is one of the word heads[e], and is sampled with the chance rates[heads[e]].

    A few sentences draw one number for all their words, so that samples overlap and little text is read.
    """

    analyser: Analyser
    heads: Indices
    rates: NDArray[np.float64]
    seed: int
    skips_repeats: bool = True

    def excerpts(self, number: int, block: Block) -> Excerpts:
        words = self.analyser.read_block(block)
        entries, firsts = self.analyser.match(words)
        heads, passages = self.heads[entries & WORD], owners(words.offsets)
        opens_passage = np.diff(passages, prepend=-1) > 0
        sentences = np.cumsum((words.spans.bounds & STARTS_SENTENCE > 0) | opens_passage)
        places = sentences - np.maximum.accumulate(sentences * opens_passage)
        runs = sentences - places % _SENTENCES_TOGETHER
        draws = np.random.default_rng([self.seed, number]).random(len(runs) + 1)[runs]
        if self.skips_repeats:
            draws[are_repeated(block, passages, words.starts)] = 1
        uses = np.flatnonzero((heads >= 0) & (draws[firsts] < self.rates[heads]))
        positions = firsts[uses]
        is_read = np.isin(runs, runs[positions], kind="table")
        is_first = is_read & (opens_passage | ~np.roll(is_read, 1))
        is_last = is_read & np.roll(opens_passage | ~is_read, -1)
        # An excerpt runs up to the next word, so that it keeps the punctuation at its end.
        text = words.plain_text()
        starts, ends = words.spans.starts[is_first], np.append(words.spans.starts[1:], len(text))[is_last]
        lasts = words.spans.ends[is_last]
        texts = [
            text[start:last] + _closing_signs(text[last:end])
            for start, last, end in zip(starts.tolist(), lasts.tolist(), ends.tolist(), strict=True)
        ]
        own = is_first.cumsum()[positions] - 1
        return Excerpts(
            texts, own, words.spans.starts[positions] - starts[own], heads[uses], positions, len(passages)
        )

    def read[Result](
        self, blocks: Iterable[Block], tokens: int, work: Callable[[Excerpts], Result], how: Reader
    ) -> Iterator[tuple[Indices, Result]]:
        """Yields each block's result, with the stretch of the corpus that each of its uses is in."""

        def job(numbered: tuple[int, Block]) -> tuple[Excerpts, Result | None, float]:
            began, found = time.perf_counter(), self.excerpts(*numbered)
            result = work(found) if found.texts else None
            return found._replace(texts=[]), result, time.perf_counter() - began

        how.encoder.embed(["Loading is not timed."], [(0, 7)])
        stage, done, seconds = "", 0, 0.0
        results = how.ranks.map_in_order(job, enumerate(blocks), how.workers)
        for number, (found, result, spent) in enumerate(results, 1):
            if result is not None:
                yield (done + found.positions) // stretch_length(tokens), result
            done += found.words
            # The first block may have compiled kernels.
            seconds = spent / max(found.words, 1) if number <= _BLOCKS_TIMED else seconds
            if number >= _BLOCKS_TIMED:
                left = seconds * (tokens - done) / (how.workers * how.ranks.size)
                stage = stage or _with_estimate(how.encoder, left)
                how.progress(stage, min(done, tokens), tokens)


class Reader(NamedTuple):
    encoder: SpaceEncoder
    workers: int
    progress: Progress
    ranks: Ranks = Ranks()


def _closing_signs(gap: str) -> str:
    return "".join(itertools.takewhile(str.isprintable, gap)).rstrip()


def _with_estimate(encoder: SpaceEncoder, seconds: float) -> str:
    amount, unit = next(
        (seconds / size, unit)
        for size, unit in ((3600, "h"), (60, "min"), (1, "s"))
        if seconds >= 2 * size or size == 1
    )
    return f"sampling uses with {encoder.name}, for about {max(amount, 1):.0f} {unit}"
