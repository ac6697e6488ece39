"""SenseModel.disambiguate in the sense space."""

import functools

from polyseme.lexicon.universal import PROPN
from polyseme.model.tagging.space.analysis import SpaceAnalyser
from polyseme.model.tagging.space.selector import NAME
from polyseme.model.tagging.tagger import Tagger
from polyseme.model.tagging.tags import Tag, text_of
from polyseme.model.tagging.targeting import Disambiguator, Scored, Scorer
from polyseme.text.tokenizer import Document
from polyseme.text.words import Words


class SpaceDisambiguator(Disambiguator):
    """With no lemma or part of speech given, a target gets the tag that covers it in running text."""

    _analyser: SpaceAnalyser

    def __init__(self, analyser: SpaceAnalyser, tagger: Tagger) -> None:
        super().__init__(analyser)
        self._tagger = tagger

    def _running_tag(self, document: Document, start: int, end: int) -> Tag | None:
        tags = next(self._tagger.tags(self._analyser.analyse([document], 0)))
        tag = next((tag for tag in tags if tag.start <= start and end <= tag.end), None)
        ids = self._candidates(self._entry(text_of(document[start:end])))[1]
        # Whoever has taught a word its senses asks for those, and not for a phrase that it is in.
        is_taught = bool(ids) and all("#" in name for name in ids)
        return None if tag and is_taught and tag.end - tag.start > end - start else tag

    def _scorer(self, words: Words) -> Scorer:
        """The encoder reads the words once, when the first target needs them."""
        evidence = functools.cache(lambda: self._analyser.evidence(words))

        def score(target: range, entry: int, allowed: list[int]) -> Scored:
            use, choice = self._analyser.choose_for(evidence(), target, entry, allowed)
            is_name = choice.kinds[0] == NAME and use.classes[0, PROPN] > 0.5
            return choice.distributions.tolist(), use.vectors[0], PROPN if is_name else None

        return score
