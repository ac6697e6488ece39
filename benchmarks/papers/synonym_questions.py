"""Synonym questions generated from WordNet, since the poster's three sets may not be passed on."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

import numpy as np

from polyseme.evaluation.tasks.synonyms import Question
from polyseme.lexicon.inventory import Inventory

_QUESTIONS, _DISTRACTORS = 1000, 3
_COMMONEST, _RAREST, _NEAR_RANKS = 200, 30_000, 200
_SHARED_STEM = 4


def for_tuning(inventory: Inventory, words: list[str], reported: Iterable[Question]) -> Iterator[str]:
    """Questions that share no word with the `reported` ones."""
    texts = (text for question in reported for text in (question.word, *question.options))
    return generate(inventory, words, {word for text in texts for word in text.lower().split()})


def generate(inventory: Inventory, words: list[str], excluded: Container[str] = ()) -> Iterator[str]:
    """A word and its answer share the word's first synset of some part of speech.

    Distractors have that part of speech and about the answer's frequency, and no synset of the word's.
    """
    ranks = {word: rank for rank, word in enumerate(words[_COMMONEST:_RAREST]) if word.isalpha()}
    members, synsets, first_synsets = defaultdict(list), defaultdict(set), {}
    for sense in inventory.senses:
        if sense.lemma in ranks and sense.lemma not in excluded:
            members[sense.synset].append(sense.lemma)
            synsets[sense.lemma].add(sense.synset)
            first_synsets.setdefault((sense.lemma, inventory.synsets[sense.synset].pos), sense.synset)
    by_pos = defaultdict(list)
    for word, pos in sorted(first_synsets, key=lambda key: ranks[key[0]]):
        by_pos[pos].append(word)
    pairs = [
        (word, answer, pos)
        for (word, pos), synset in first_synsets.items()
        for answer in members[synset]
        if answer[:_SHARED_STEM] != word[:_SHARED_STEM]
    ]
    random = np.random.default_rng(0)
    yield "# Generated from WordNet. This is not ESL-50, RD-300 or TOEFL-80."
    for number in random.permutation(len(pairs))[:_QUESTIONS]:
        word, answer, pos = pairs[number]
        at = by_pos[pos].index(answer)
        near = by_pos[pos][max(at - _NEAR_RANKS, 0) : at + _NEAR_RANKS]
        others = random.permutation([other for other in near if not synsets[other] & synsets[word]])
        if len(others) >= _DISTRACTORS:
            yield " | ".join([word, answer, *others[:_DISTRACTORS]])
