"""The sense space: what `fast`, `accurate` and `multilingual` have in common."""

import abc
import itertools
import math
from collections.abc import Iterable, Iterator
from operator import index
from typing import Annotated, NamedTuple, Self

import msgspec
import numpy as np

from polyseme.encoders.protocol import Uses
from polyseme.errors import OptionError
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices, read_only, unit
from polyseme.lexicon.universal import ADJ, NOUN, OTHER, PROPN, VERB, WORD_CLASSES
from polyseme.support.archive import Arrays
from polyseme.support.ragged import offsets_of, owners
from polyseme.support.shapes import require_shape
from polyseme.text.readers.sources import batches
lazy from polyseme.encoders.clustering import Rule, Sample, cluster_uses
lazy from polyseme.kernels.cpu.topics import add_topics
lazy from polyseme.text.words import Words, split_words

PHRASE_FEATURES = 12
# The name of the mean vector of content words, and how much each class of word says of a passage's topic.
TOPIC_MEAN = "topic_mean"
TOPIC_WEIGHTS = np.zeros(len(WORD_CLASSES), np.float32)
TOPIC_WEIGHTS[[NOUN, VERB, ADJ, PROPN]] = 1, 0.6, 0.6, 0.4
_CHARACTERS_AT_ONCE = 1 << 17
# Between two clusters' means. Chosen on CoarseWSD's training split, monosemous nouns and two novels.
_SAME_SENSE_COSINE = 0.89

type Span = tuple[int, int]


class Calibration(msgspec.Struct, frozen=True):
    """How one encoder's cosines become probabilities. All are fitted on held-out SemCor documents.

    A sense scores scale x cosine + prior_weight x log prior + class_weight x log P(its part of speech).
    Two uses share a sense with log-odds same_slope x (cosine - same_cosine).
    """

    scale: float
    prior_weight: float
    class_weight: float
    same_slope: float
    same_cosine: float
    min_cosine: float
    name_margin: float
    phrase_weights: Annotated[
        tuple[float, ...], msgspec.Meta(min_length=PHRASE_FEATURES, max_length=PHRASE_FEATURES)
    ]


class Description(msgspec.Struct, frozen=True):
    """All of an encoder but its arrays. A transformer has a `base` on the hub, and reads its `layers`.

    `topic_pull` is how far the words around a use draw its vector towards their own.
    """

    name: str
    calibration: Calibration
    base: str | None = None
    revision: str | None = None
    layers: tuple[int, ...] = ()
    is_english: bool = True
    topic_pull: float = 0


class Reading(NamedTuple):
    """For each word, its (WIDTH,) unit vector, and its probability of each of WORD_CLASSES."""

    vectors: Floats
    classes: Floats


class SpaceEncoder(abc.ABC):
    """Turns a use of a word into a unit vector, near to the vectors of other uses with the same sense.

    Get one from `polyseme.encoder`. All three give vectors in one space, so any can read a model's keys.
    """

    width = WIDTH

    def __init__(self, description: Description, arrays: Arrays, gpu: str | None = None) -> None:
        """`gpu` is PyTorch's name for the device that runs the network, if that is not the CPU."""
        self.description, self.arrays, self.gpu = description, arrays, gpu
        self.name, self.calibration = description.name, description.calibration
        if description.topic_pull:
            require_shape("topic", arrays[TOPIC_MEAN], np.float32, WIDTH)

    def __repr__(self) -> str:
        return f"<polyseme encoder {self.name}>"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.description, self.arrays, self.gpu)

    def on(self, gpu: str | None) -> Self:
        return self if gpu == self.gpu else type(self)(self.description, self.arrays, gpu)

    def embed(self, texts: Iterable[str], spans: Iterable[Span]) -> Floats:
        """(len(texts), 128) unit vectors, for the word or phrase at characters spans[i] of texts[i].

        >>> polyseme.encoder("fast").embed(["the river bank"], [(10, 14)]).shape
        (1, 128)
        """
        texts, bounds = _checked_uses(texts, spans)
        vectors, done = np.empty((len(texts), WIDTH), np.float32), 0
        for batch in batches(iter(texts), _CHARACTERS_AT_ONCE):
            words, marked = _cut_at(split_words(batch, False), bounds[done : done + len(batch)])
            offsets = offsets_of(owners(words.offsets)[marked], len(batch))
            if len(empty := np.flatnonzero(np.diff(offsets) == 0)):
                start, end = bounds[done + empty[0]].tolist()
                raise OptionError(f"the span {start, end} of text {done + empty[0]} has no word in it")
            vectors[done : done + len(batch)] = unit(
                np.add.reduceat(self.read(words).vectors[marked], offsets[:-1])
            )
            done += len(batch)
        return vectors

    def cluster(self, texts: Iterable[str], spans: Iterable[Span], senses: int | None = None) -> Indices:
        """A sense number for each use of one word, from 0 for the commonest. Arguments are as in `embed`.

        It finds how many senses there are, unless `senses` says. Copies of a use always share a sense.

        >>> texts = ["the bank of the river", "the bank lent me money", "the bank lent us cash"]
        >>> polyseme.encoder("fast").cluster(texts, [(4, 8)] * 3, senses=2).tolist()
        [1, 0, 0]
        """
        texts, bounds = _checked_uses(texts, spans)
        if senses is not None and not (isinstance(senses, int | np.integer) and 1 <= senses <= len(texts)):
            raise OptionError(f"senses is a whole number from 1 to the number of uses, which is {len(texts)}")
        return cluster_uses(Sample.of(self.embed(texts, bounds.tolist())), self.rule.exactly(senses))

    @property
    def rule(self) -> Rule:
        """When clusters of this encoder's vectors are one sense. For two lone uses, it is `same_sense`."""
        return Rule(_SAME_SENSE_COSINE, self.calibration.same_cosine / _SAME_SENSE_COSINE)

    def same_sense(self, text: str, span: Span, other_text: str, other_span: Span) -> float:
        """The probability that two uses of a word have the same sense, if they were as likely to as not.

        >>> fast = polyseme.encoder("fast")
        >>> fast.same_sense("the bank of the river", (4, 8), "the bank lent me money", (4, 8)) < 0.5
        True
        """
        one, other = self.embed([text, other_text], [span, other_span])
        log_odds = self.calibration.same_slope * (float(one @ other) - self.calibration.same_cosine)
        return (1 + math.tanh(log_odds / 2)) / 2

    def encode(self, uses: Uses) -> Iterator[Floats]:
        """See `protocol.Encoder`."""
        if uses.text is None or uses.first_words is None:
            raise OptionError(f"the {self.name} encoder reads text, and cannot read word ids alone")
        yield self.read(uses.text).vectors[uses.first_words[uses.positions]]

    def read(self, words: Words) -> Reading:
        """Ready-made tokens are read as the text that they spell. One that is all signs has class X."""
        return self.read_in_full(words)[0]

    def read_in_full(self, words: Words) -> tuple[Reading, Floats]:
        """The reading, and the words' bare vectors: those to which no topic has been added."""
        if not words.are_ready_made:
            return self._read_with_topics(words)
        texts, offsets = words.texts(), words.offsets.tolist()
        running = split_words(
            [" ".join(texts[first:past]) for first, past in itertools.pairwise(offsets)], False
        )
        # In the joined text, a space or the passage's end follows each token.
        starts = np.cumulative_sum(words.spans.ends - words.spans.starts + 1, include_initial=True)
        origins = starts[words.offsets[:-1]]
        tokens = starts.searchsorted(running.starts + origins[owners(running.offsets)], "right") - 1
        reading, bare = self._read_with_topics(running)
        classes = np.zeros((len(texts), len(WORD_CLASSES)), np.float32)
        classes[:, OTHER] = 1
        classes[tokens] = reading.classes

        def of_tokens(vectors: Floats) -> Floats:
            sums = np.zeros((len(texts), WIDTH), np.float32)
            np.add.at(sums, tokens, vectors)
            return unit(sums)

        return Reading(of_tokens(reading.vectors), classes), of_tokens(bare)

    def with_topics(self, bare: Floats, classes: Floats, offsets: Indices, pull: float) -> Floats:
        """Draws each word's vector towards those of its passage's other words. `offsets` bounds passages."""
        vectors = np.empty((len(bare), WIDTH), np.float32)
        mean = self.arrays.get(TOPIC_MEAN, np.zeros(WIDTH, np.float32))
        weights = np.einsum("wc,c->w", classes, TOPIC_WEIGHTS)
        add_topics(np.ascontiguousarray(bare), weights, offsets, read_only(mean), pull, vectors)
        return vectors

    def _read_with_topics(self, words: Words) -> tuple[Reading, Floats]:
        """The networks learn syntax and selection well, and the topic of a passage poorly."""
        bare, classes = self._read_text(words)
        pull = float(self.description.topic_pull)
        return Reading(self.with_topics(bare, classes, words.offsets, pull) if pull else bare, classes), bare

    @abc.abstractmethod
    def _read_text(self, words: Words) -> Reading:
        """A word's result depends on its own passage alone. Several threads may call this at once."""


def _checked_uses(texts: Iterable[str], spans: Iterable[Span]) -> tuple[list[str], Indices]:
    try:
        uses = [(text, index(start), index(end)) for text, (start, end) in zip(texts, spans, strict=True)]
        if isinstance(texts, str) or not all(isinstance(text, str) for text, _, _ in uses):
            raise TypeError
    except TypeError, ValueError:
        raise OptionError("give a list of strings, and a (start, end) of whole numbers for each") from None
    for number, (text, start, end) in enumerate(uses):
        if not 0 <= start < end <= len(text):
            raise OptionError(f"text {number} has {len(text)} characters, and so no span {start, end}")
    return [use[0] for use in uses], np.array([use[1:] for use in uses], np.int64)


def _cut_at(words: Words, bounds: Indices) -> tuple[Words, Indices]:
    """The words in each passage's span. One that the span cuts is trimmed, as a run of Chinese must be."""
    starts, ends = bounds[owners(words.offsets)].T
    marked = np.flatnonzero((words.ends > starts) & (words.starts < ends))
    return words.trimmed(marked, starts[marked], ends[marked]), marked
