"""Lays all the sources end to end as one stream of words, and saves it with WordNet's arrays."""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from polyseme.encoders.fast.features import plain_word, sign_features, spelling_features
from polyseme.lexicon.morphology import FUNCTION_WORDS
from polyseme.support.ragged import owners
from polyseme.text.characters import PASSAGE_SEPARATOR, from_code_points
from polyseme.text.marks import STARTS_PASSAGE, STARTS_SENTENCE
from polyseme.text.vocabulary import Vocabulary
from polyseme.text.words import split_words
from pretraining.data import annotated
from pretraining.data.examples import Example, Label
from pretraining.data.wikipedia import Wikipedia
from pretraining.data.wordnet import WordNet

_STUDENT_WORDS = 48_000
_EXAMPLES_AT_ONCE = 20_000
_QUOTES = re.compile("``|''")


class Stream:
    """A word is a form, as it was written, and a gap: the text up to the next word, with its signs' rows."""

    def __init__(self) -> None:
        self.forms: dict[str, int] = {}
        self.gaps: dict[tuple[str, int, int], int] = {}
        self.sources: dict[str, tuple[int, int]] = {}
        self.columns: defaultdict[str, list[np.ndarray]] = defaultdict(list)
        self._length = 0

    def add(self, source: str, examples: Iterable[Example]) -> None:
        first = self._length
        for batch in itertools.batched(examples, _EXAMPLES_AT_ONCE, strict=False):
            self._add(batch)
        self.sources[source] = first, self._length
        print(f"{source}: {self._length - first:,} words", flush=True)

    def _add(self, examples: Sequence[Example]) -> None:
        words = split_words([example.text for example in examples], False)
        text, spans = from_code_points(words.points), words.spans
        pairs = zip(spans.ends.tolist(), [*spans.starts[1:].tolist(), len(text)], strict=True)
        between = [text[start:end].partition(chr(PASSAGE_SEPARATOR))[0] for start, end in pairs]
        tidy = {gap: _QUOTES.sub('"', gap) for gap in set(between)}
        before, after = sign_features(words)
        gaps = zip(map(tidy.__getitem__, between), after.tolist(), np.roll(before, -1).tolist(), strict=True)
        classes = np.full(len(between), -1)
        marks = []
        for example, (first, past) in zip(examples, itertools.pairwise(words.offsets), strict=True):
            starts, ends = words.starts[first:past], words.ends[first:past]
            # In "don't", the word takes the class of its first part.
            for label, covered in reversed(_covered(example.classes, starts, ends)):
                classes[first + covered.start : first + covered.stop] = label.values[0]
            for label, covered in _covered(example.senses, starts, ends):
                # A second right answer is kept, and the first is repeated where there is none.
                marks.append(
                    (self._length + first + covered.start, len(covered), label.values[0], label.values[-1])
                )
        columns = {
            "forms": [self.forms.setdefault(form, len(self.forms)) for form in words.texts()],
            "gaps": [self.gaps.setdefault(gap, len(self.gaps)) for gap in gaps],
            "openings": (spans.bounds & STARTS_SENTENCE > 0).astype(int)
            + (spans.bounds & STARTS_PASSAGE > 0),
            "classes": classes,
            "marks": np.reshape(marks, (-1, 4)),
        }
        for name, column in columns.items():
            self.columns[name].append(np.array(column, np.int32))
        self._length += len(between)


def _covered(labels: Sequence[Label], starts: np.ndarray, ends: np.ndarray) -> list[tuple[Label, range]]:
    found = (
        (label, range(ends.searchsorted(label.start, "right"), starts.searchsorted(label.end)))
        for label in labels
    )
    return [(label, covered) for label, covered in found if covered]


def prepare(wiki: Sequence[Path], wordnet: WordNet, sets: Path, sample_words: int, output: Path) -> None:
    wikipedia, stream = Wikipedia(wiki, wordnet), Stream()
    training, held_out = annotated.semcor(sets / "semcor", wordnet)
    stream.add("semcor", training)
    stream.add("ewt", annotated.treebank(sets / "ud_ewt" / "en_ewt-ud-train.conllu"))
    everyday = np.bincount(np.concatenate(stream.columns["forms"]))
    stream.add("held_out", held_out)
    stream.add("semeval2007", annotated.sense_tagged(sets / "wsd_unified" / "semeval2007", wordnet))
    stream.add("wic", annotated.wic_pairs(sets / "wic"))
    stream.add("mcl_wic", annotated.mcl_wic_pairs(sets / "mcl_wic"))
    stream.add("definitions", wordnet.definitions())
    stream.add("synonyms", wordnet.synonyms())
    stream.add("relatives", wikipedia.monosemous_relatives())
    stream.add("wikipedia", wikipedia.sample(sample_words))

    # Wikipedia lacks the words of talk and fiction, so SemCor's and EWT's count for more.
    counts = wikipedia.plain_counts()
    for form, count in zip(stream.forms, everyday.tolist(), strict=False):
        counts[plain_word(form)] += 20 * count
    words = _student_words(counts, wikipedia)
    for word in words[1:]:
        stream.forms.setdefault(word, len(stream.forms))
    numbers = {word: number for number, word in enumerate(words)}
    arrays = {name: np.concatenate(parts) for name, parts in stream.columns.items()} | wordnet.arrays()
    arrays["form_features"] = np.array(
        [(numbers.get(plain_word(form), 0), *spelling_features(form)) for form in stream.forms]
    )
    arrays["gap_features"] = np.array([gap[1:] for gap in stream.gaps])
    arrays["form_of_word"] = np.array([stream.forms.get(word, 0) for word in words])
    arrays |= _candidates(words, wordnet)
    strings = {
        "forms": list(stream.forms),
        "gaps": [gap[0] for gap in stream.gaps],
        "sources": stream.sources,
    }
    np.savez(output, **arrays, strings=np.frombuffer(json.dumps(strings).encode(), np.uint8))
    common = {
        word: count
        for word, count in zip(wikipedia.vocabulary.words, wikipedia.vocabulary.counts.tolist(), strict=True)
        if word and count > 2
    }
    output.with_name("words.json").write_text(json.dumps({"student": words, "wikipedia": common}))


def _student_words(counts: dict[str, int], wikipedia: Wikipedia) -> list[str]:
    """Word 0 is any unknown word. Names matter less than words with senses, the more senses the better."""
    matcher = wikipedia.matcher

    def worth(word: str) -> float:
        entry = matcher.find_word(word)
        return counts[word] * (0.2 + min(len(matcher.candidates(entry)), 4) if entry >= 0 else 0.2)

    chosen = sorted(counts, key=worth, reverse=True)[: _STUDENT_WORDS - 1]
    return ["", *sorted(chosen, key=counts.__getitem__, reverse=True)]


def _candidates(words: list[str], wordnet: WordNet) -> dict[str, np.ndarray]:
    """The senses of each of the student's words, with the inflection that the word is of each."""
    matcher, weights = wordnet.matcher(Vocabulary(words, np.ones(len(words), np.int64)))
    offsets = matcher.offsets[: len(words) + 1]
    senses, inflections = matcher.senses[: offsets[-1]], []
    for number, sense in zip(owners(offsets).tolist(), senses.tolist(), strict=True):
        word, lemma = words[number], wordnet.senses[sense].lemma
        if word in FUNCTION_WORDS or not lemma.islower():
            inflections.append(-1)  # These never stand in for another word.
        else:
            inflections.append(
                0 if word == lemma else 1 if word.endswith("ing") else 2 if word.endswith("s") else 3
            )
    return {
        "candidate_offsets": offsets,
        "candidate_senses": senses,
        "candidate_inflections": np.array(inflections),
        "candidate_priors": np.log(weights[: offsets[-1]]).astype(np.float16),
    }
