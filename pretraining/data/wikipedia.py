"""Samples Wikipedia so that every ambiguous word has uses, and finds free labels in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polyseme.encoders.fast.features import plain_word
from polyseme.kernels.tables import Indices, Tokens
from polyseme.lexicon.morphology import FUNCTION_WORDS
from polyseme.model.matcher import Matcher
from polyseme.support.ragged import owners, ranks
from polyseme.text.lookup import Lookup
from polyseme.text.marks import STARTS_SENTENCE, WORD
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary
from polyseme.text.words import split_words
from pretraining.data.examples import Example, Label
from pretraining.data.wordnet import WordNet

# An excerpt is the sentences of a paragraph that start within one stretch of this many words.
_EXCERPT_WORDS, _LONGEST_EXCERPT = 24, 70
_USES_PER_RELATIVE = 4
# Rarer words than this gain no more weight in the sample.
_RARE_COUNT = 300
_PARAGRAPHS_AT_ONCE = 5000


class Shard(NamedTuple):
    """Each word's number with its bounds, whether it has a capital, and its characters in its paragraph."""

    paragraphs: list[str]
    tokens: Tokens
    is_capitalised: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    paragraph_of_word: np.ndarray
    excerpt_offsets: Indices

    def excerpt(self, number: int) -> tuple[str, int]:
        """Its text, and where that starts in its paragraph."""
        first, past = self.excerpt_offsets[number : number + 2]
        paragraph = self.paragraph_of_word[first]
        goes_on = past < len(self.tokens) and self.paragraph_of_word[past] == paragraph
        start = int(self.starts[first])
        return self.paragraphs[paragraph][start : self.starts[past] if goes_on else None].rstrip(), start


class Wikipedia:
    def __init__(self, files: Sequence[Path], wordnet: WordNet, seed: int = 0) -> None:
        self._wordnet, self._random = wordnet, np.random.default_rng(seed)
        self._numbers, normalise = {"": 0}, Tokenizer().normalise
        self._lookup = Lookup(
            lambda spellings: np.array(
                [self._numbers.setdefault(normalise(word), len(self._numbers)) for word in spellings]
            )
        )
        self._shards = list(map(self._read, files))
        counts = sum(np.bincount(shard.tokens & WORD, minlength=len(self._numbers)) for shard in self._shards)
        # The words lie in the order in which they were met.
        self.vocabulary = Vocabulary(list(self._numbers), counts)
        self.matcher: Matcher = wordnet.matcher(self.vocabulary)[0]

    def _read(self, file: Path) -> Shard:
        paragraphs, columns = list(filter(None, file.read_text(encoding="utf-8").split("\n"))), []
        for first in range(0, len(paragraphs), _PARAGRAPHS_AT_ONCE):
            words = split_words(paragraphs[first : first + _PARAGRAPHS_AT_ONCE], False)
            tokens = self._lookup.entries(words).clip(0).astype(np.uint32) | words.spans.bounds
            places = (words.starts, words.ends, owners(words.offsets) + first, ranks(words.offsets))
            letters = words.points[words.spans.starts]
            columns.append((tokens, (letters >= 65) & (letters <= 90), *(c.astype(np.int32) for c in places)))
        tokens, is_capitalised, starts, ends, paragraph, rank = map(
            np.concatenate, zip(*columns, strict=True)
        )
        sentences = np.flatnonzero(tokens & STARTS_SENTENCE)
        is_first = (rank[sentences] == 0) | (np.diff(rank[sentences] // _EXCERPT_WORDS, prepend=-1) != 0)
        offsets = np.append(sentences[is_first], len(tokens))
        return Shard(paragraphs, tokens, is_capitalised, starts, ends, paragraph, offsets)

    def plain_counts(self) -> Counter[str]:
        counts = Counter[str]()
        for word, count in zip(self.vocabulary.words, self.vocabulary.counts.tolist(), strict=True):
            if word and count > 2:
                counts[plain_word(word)] += count
        return counts

    def sample(self, words: int) -> Iterator[Example]:
        """The excerpts that are richest in ambiguous words, the rarer the better."""
        counts = self.vocabulary.counts
        senses = np.diff(self.matcher.offsets[: len(counts) + 1])
        worth = np.sqrt(_RARE_COUNT / np.maximum(counts, _RARE_COUNT)) * np.log1p(senses.clip(0, 8))
        for shard in self._shards:
            values = worth[shard.tokens & WORD] * np.where(shard.is_capitalised, 0.2, 1)
            sizes = np.diff(shard.excerpt_offsets)
            scores = np.add.reduceat(values, shard.excerpt_offsets[:-1]) / (sizes + 4)
            # Noise keeps the sample from being all lists of rare words.
            scores *= self._random.lognormal(0, 0.3, len(sizes)) * (sizes <= _LONGEST_EXCERPT)
            best = np.argsort(-scores)
            chosen = best[sizes[best].cumsum() <= words / len(self._shards)]
            yield from (Example(shard.excerpt(number)[0]) for number in np.sort(chosen))

    def monosemous_relatives(self) -> Iterator[Example]:
        """Uses of a word with one sense, with an ambiguous relative in its place (Leacock et al. 1998).

        "Tie it with a necktie" becomes a labelled use of "tie".
        """
        senses, taken, relatives = self._wordnet.senses, Counter[int](), self._relatives()
        sizes, matcher = np.diff(self.matcher.offsets), self.matcher
        sense_of_entry = np.where(sizes == 1, matcher.senses.take(matcher.offsets[:-1], mode="clip"), -1)
        for shard in self._shards:
            entries, firsts = matcher.match(shard.tokens)
            lasts, found = np.append(firsts[1:], len(shard.tokens)) - 1, sense_of_entry[entries & WORD]
            places = self._random.permutation(np.flatnonzero(np.isin(found, list(relatives))))
            # A shard gives at most two uses of an entry, so that uses come from several articles.
            sides = places, places[::-1]
            places = np.union1d(*(side[np.unique(found[side], return_index=True)[1]] for side in sides))
            for place, excerpt in zip(
                places, shard.excerpt_offsets.searchsorted(firsts[places], "right") - 1, strict=True
            ):
                source = int(found[place])
                target = min(relatives[source], key=taken.__getitem__)
                if (
                    taken[target] >= _USES_PER_RELATIVE
                    or np.diff(shard.excerpt_offsets[excerpt : excerpt + 2]) > _LONGEST_EXCERPT // 2
                ):
                    continue
                text, origin = shard.excerpt(excerpt)
                start, end = int(shard.starts[firsts[place]] - origin), int(shard.ends[lasts[place]] - origin)
                if text[start:end] == senses[source].lemma:
                    taken[target] += 1
                    lemma = senses[target].lemma
                    label = Label(start, start + len(lemma), [target])
                    yield Example(text[:start] + lemma + text[end:], [label])

    def _relatives(self) -> dict[int, list[int]]:
        """For each sense: its ambiguous synonyms, and the hypernym that it ends in, as "sea bass" does."""
        wordnet, relatives = self._wordnet, {}
        counts = dict(zip(self.vocabulary.words, self.vocabulary.counts.tolist(), strict=True))

        def is_wanted(sense: int) -> bool:
            return (
                wordnet.group_sizes[sense] > 1
                and counts.get(wordnet.senses[sense].lemma.lower(), 0) > _RARE_COUNT
            )

        for source in np.flatnonzero(wordnet.group_sizes == 1).tolist():
            sense = wordnet.senses[source]
            parts = sense.lemma.split()
            above = (
                wordnet.members[wordnet.hypernyms[sense.synset]] if sense.synset in wordnet.hypernyms else []
            )
            targets = list(filter(is_wanted, wordnet.members[sense.synset]))
            targets = targets or [
                other for other in filter(is_wanted, above) if wordnet.senses[other].lemma == parts[-1]
            ]
            # "Live in" and "the city" mostly just happen to meet.
            if targets and not {"the", "of", "to", "up", "out", *FUNCTION_WORDS} & {parts[0], parts[-1]}:
                relatives[source] = targets
        return relatives
