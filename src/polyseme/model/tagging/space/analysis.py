"""The tagging pipeline in the sense space: read the words, join phrases, choose senses, and abstain."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.protocol import Encoder
from polyseme.encoders.space import Reading
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.lexicon.universal import ADJ, AUX, NOUN, OTHER, PARTICLE, PROPN, VERB, WORD_CLASSES
from polyseme.model.headwords import Headwords, find_headwords
from polyseme.model.senses import SenseTable
from polyseme.model.tagging import tags as why
from polyseme.model.tagging.analysis import Analyser, Analysis, Basis
from polyseme.model.tagging.space.phrases import find_phrases, phrase_features, winning_phrases
from polyseme.model.tagging.space.selector import ANY_CLASS, NAME, Choice, Chooser, Evidence, SpaceSelector
from polyseme.model.tagging.tags import REASONS, Grammar, TagArrays
from polyseme.support.ragged import owners, runs, sizes_of
from polyseme.text.characters import LETTER, character_classes
from polyseme.text.marks import AFTER_BREAK, STARTS_SENTENCE
from polyseme.text.segmentation import find_unspaced
from polyseme.text.tokenizer import Document, Tokenizer
from polyseme.text.words import Words

# A use that is less likely than this to have its best sense's part of speech gets no sense.
_MIN_FIT = 0.02
_NAME_AS_NOUN = 0.1
_CLASS_OF_KIND = np.array([*range(NAME), NOUN, ADJ, -1])


class SpaceAnalyser(Analyser):
    def __init__(self, tokenizer: Tokenizer, senses: SenseTable, selector: SpaceSelector) -> None:
        super().__init__(tokenizer, senses, None)
        self.selector, self.chooser = selector, Chooser(selector, senses)
        self._rivals = selector.keys.rows(selector.name_rivals)

    def evidence(self, words: Words, reading: Reading | None = None) -> Evidence:
        vectors, classes = reading or self.selector.encoder.read(words)
        letters = (
            np.append(words.points, 0)[words.spans.starts]
            if words.are_tokens
            else words.points[words.spans.starts]
        )
        is_capitalised = character_classes("running")[letters] == LETTER
        return Evidence(self.entries(words), vectors, classes, is_capitalised, np.full(len(vectors), -1))

    def analyse_parsed(
        self,
        batch: Sequence[Sequence[str]],
        classes: Sequence[str],
        lemmas: Sequence[str],
        min_probability: float,
    ) -> Analysis:
        """Tags lists of tokens whose Universal parts of speech and lemmas are given, end to end, or empty."""
        words = self.read(batch)
        evidence, numbers = self.evidence(words), {name: number for number, name in enumerate(WORD_CLASSES)}
        given = np.array([numbers.get(name, -1) for name in classes], np.int64)
        # Universal Dependencies has no class for particles, so the encoder still finds those.
        is_particle = (evidence.classes.argmax(1) == PARTICLE) & np.isin(classes, ("ADP", "ADV", "PART"))
        known = np.flatnonzero((given >= 0) & ~is_particle)
        evidence.classes[known] = np.eye(len(WORD_CLASSES))[given[known]]
        evidence.lemmas[:] = [
            self._headwords.numbers.get(self.tokenizer.normalise(lemma), -1) for lemma in lemmas
        ]
        # A form that the inventory does not list, such as "'ve", is looked up by its lemma.
        unlisted = np.flatnonzero((self._sizes(evidence.entries) == 0) & (evidence.lemmas >= 0))
        evidence.entries[unlisted] = self.senses.find_entries(
            [lemmas[at] for at in unlisted.tolist()], self.tokenizer
        )
        return self.tag_evidence(words, evidence, batch, min_probability)

    def _analyse(self, words: Words, batch: Sequence[Document], min_probability: float) -> Analysis:
        reading, bare = self.selector.encoder.read_in_full(words)
        return self.tag_evidence(words, self.evidence(words, reading), batch, min_probability, bare)

    def tag_evidence(
        self,
        words: Words,
        evidence: Evidence,
        batch: Sequence[Document],
        min_probability: float,
        bare: Floats | None = None,
    ) -> Analysis:
        """Overwrites the `evidence` of each phrase's first word."""
        unspaced, bounds = find_unspaced(words, evidence.entries < 0), words.spans.bounds
        starts, uses, is_particle = self._join_phrases(evidence, bounds)
        choice = self.chooser.choose(
            uses, self._headwords.of_sense if uses.lemmas.max(initial=-1) >= 0 else None
        )
        classes, reasons = self._judge(uses, choice, bounds[starts], is_particle)
        has_candidates = reasons == 0
        reasons[has_candidates & (choice.probabilities < np.float64(min_probability))] = REASONS.index(
            why.TOO_UNSURE
        )
        # A word with no sense may still have a listed lemma, as "was" has.
        has_lemma = (_CLASS_OF_KIND[choice.kinds] == np.where(classes == AUX, VERB, classes)) | has_candidates
        tags = TagArrays(
            batch,
            starts.searchsorted(words.offsets),
            words.starts[starts],
            words.ends[np.append(starts, len(bounds))[1:] - 1],
            np.where(reasons == 0, choice.senses, -1),
            np.where(has_candidates, choice.probabilities, np.float32(np.nan)),
            bounds[starts] & STARTS_SENTENCE > 0,
            Grammar(classes, reasons, np.where(has_lemma, choice.senses, -1)),
        )
        sizes = self._sizes(uses.entries)
        distributions = choice.distributions[np.repeat(has_candidates & (sizes > 1), sizes)]
        basis = None if bare is None else Basis(bare, evidence.classes, words.offsets, starts)
        entries = np.where(has_candidates, uses.entries, -1)
        return Analysis(tags, entries, distributions, unspaced, basis, uses.vectors)

    def _join_phrases(
        self, words: Evidence, bounds: NDArray[np.uint32]
    ) -> tuple[Indices, Evidence, NDArray[np.bool_]]:
        """The first word of each tag, its evidence, and whether it is the far particle of a phrasal verb."""
        found = find_phrases(self._matcher, words, bounds)
        features, rules = phrase_features(self.chooser, found, words, bounds, self.selector.join_odds)
        weights = np.array(self.selector.encoder.calibration.phrase_weights, np.float32)
        firsts, pasts, lasts, phrases = winning_phrases(found, (features * weights).sum(1) + rules)
        is_start, is_particle = np.ones(len(bounds), bool), np.zeros(len(bounds), bool)
        is_start[runs(firsts + 1, pasts - firsts - 1)], is_particle[lasts[lasts >= pasts]] = False, True
        for name in Evidence._fields:
            getattr(words, name)[firsts] = getattr(phrases, name)
        is_particle[firsts], starts = False, is_start.nonzero()[0]
        return starts, words.select(starts), is_particle[starts]

    def _judge(
        self, uses: Evidence, choice: Choice, bounds: NDArray[np.uint32], is_particle: NDArray[np.bool_]
    ) -> tuple[Indices, Indices]:
        """Each use's word class, and the index in REASONS of why it gets no sense, or 0."""
        likeliest, content = uses.classes.argmax(1), uses.classes[:, :PROPN]
        is_name, has_senses = likeliest == PROPN, choice.senses >= 0
        is_function = (
            (likeliest > PROPN) & (content.sum(1) < 0.5) & ~(has_senses & (choice.kinds == ANY_CLASS))
        )
        is_unlisted_name = is_name & ~has_senses
        if self.chooser.knows_names:
            # "Cook" in "Susan Cook" is only part of a name, and "Hope" may be anyone.
            joins_previous = is_name & np.roll(is_name, 1) & (bounds & AFTER_BREAK == 0)
            rivals = np.full(len(is_name), -1, np.float32)
            rivals[is_name] = np.einsum("ud,rd->ur", uses.vectors[is_name], self._rivals).max(1)
            is_anyone = choice.cosines < rivals + self.selector.encoder.calibration.name_margin
            # A sense that was taught or found may well be a name's.
            is_unlisted_name = (is_name & ~(has_senses & (choice.kinds == ANY_CLASS))) & (
                (choice.fits == 0) | is_anyone | joins_previous | np.roll(joins_previous, -1)
            )
        # The encoder has a reliable vector only for a word that it has often seen.
        is_far = (choice.nearest < self.selector.encoder.calibration.min_cosine) & (
            uses.entries < len(self.senses.vocabulary)
        )
        tests = {
            why.PARTICLE: is_particle,
            why.FUNCTION_WORD: is_function,
            why.NAME: is_unlisted_name,
            why.UNKNOWN_WORD: ~has_senses,
            why.OTHER_PART_OF_SPEECH: choice.fits < _MIN_FIT,
            why.FAR_FROM_KEYS: is_far,
        }
        reasons = np.select(list(tests.values()), list(map(REASONS.index, tests)))
        follows_sense = (reasons == 0) & ~is_name & (choice.kinds != ANY_CLASS)
        return np.where(
            follows_sense, _CLASS_OF_KIND[choice.kinds], np.where(is_particle, PARTICLE, likeliest)
        ), reasons

    def choose_for(
        self, words: Evidence, target: range, entry: int, allowed: Sequence[int]
    ) -> tuple[Evidence, Choice]:
        """The choice among some of `entry`'s candidates, for a target whose lemma or class a caller knows."""
        read = words.select(np.array(target))
        classes = read.classes.max(0, keepdims=True)
        # The caller says that it has a sense, so a name may be a common noun, and nothing is ruled out.
        classes[:, NOUN] += _NAME_AS_NOUN * classes[:, PROPN]
        classes[:, OTHER] = 2
        use = Evidence(
            np.array([entry]),
            unit(read.vectors.sum(0, keepdims=True)),
            classes,
            read.is_capitalised[:1],
            read.lemmas[:1],
        )
        return use, self.chooser.choose(
            use, allowed=np.isin(np.arange(len(self._matcher.candidates(entry))), allowed)
        )

    def embed(self, encoder: Encoder, texts: Sequence[str], starts: Sequence[int]) -> Floats:
        """Every word has a vector here, whether or not it is known or lies in a phrase."""
        words, vectors = self.read(texts), np.zeros((len(texts), encoder.width), np.float32)
        passages = owners(words.offsets)
        is_wanted = words.starts == np.array(starts)[passages]
        vectors[passages[is_wanted]] = self.selector.encoder.read(words).vectors[is_wanted]
        return vectors

    def _sizes(self, entries: Indices) -> Indices:
        return np.where(entries < 0, 0, sizes_of(self._matcher.offsets, entries))

    @functools.cached_property
    def _headwords(self) -> Headwords:
        return find_headwords(self.senses, self.tokenizer)
