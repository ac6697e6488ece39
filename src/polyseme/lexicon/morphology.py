"""Generates each lemma's inflected forms: those that the dictionary lists, and English's regular ones."""

import re
from collections.abc import Iterator, Sequence

from polyseme.lexicon.inventory import Inventory

# A spelling and a rough P(form | lemma), which weighs the lemmas of ambiguous forms such as "saw".
type Form = tuple[str, float]

_LEMMA_SHARES = {"n": 0.7, "v": 0.3}
_LISTED, _PLURAL, _COMPARED = 0.3, 0.27, 0.025
_VERB_SHARES = {"s": 0.12, "ing": 0.15, "ed": 0.4}
_LONGEST_COMPARED = 7
_ENDS_IN_CONSONANT_Y = re.compile(r"(?:[^aeiou]|qu)y$")
_MAY_DOUBLE = re.compile(r"(?:[^aeiou]|qu)[aeiou][bdfgklmnprstvz]$")
# What follows the head of "point of view", "attorney general" and "runner-up".
_AFTER_HEAD = re.compile(
    r"""[ -](?:of|in|at|on|to|by|for|de)[ -]
    | [ -](?:general|martial|major|laureate|public|politic|royal|errant|elect|designate|apparent|presumptive
        |plenipotentiary|extraordinary|regnant|regent|consort|emeritus|templar|simple|payable|receivable)$
    | (?<=er)-(?:by|up|on|in|off|out)$""",
    re.VERBOSE | re.IGNORECASE,
)

# English wordnets leave grammar out: their "he" is helium, and their "at" astatine.
FUNCTION_WORDS = frozenset(
    """
    a an no he his i it its me mine us who why
    about above across after along around as at before behind below between beyond by in on over through under
    but or till while can may might must will
    """.split()  # noqa: SIM905
)
_PARTICLES = FUNCTION_WORDS | {"up", "of", "to", "go", "do", "so", "de"}


class Morphology:
    def __init__(self, inventory: Inventory) -> None:
        self._listed = inventory.forms
        self._is_english = inventory.is_english
        self._verbs = {
            sense.lemma for sense in inventory.senses if inventory.synsets[sense.synset].pos == "v"
        }
        self._lemmas = {sense.lemma for sense in inventory.senses}
        verb_forms = (forms for (_, pos), forms in self._listed.items() if pos == "v")
        self._never_plural = FUNCTION_WORDS.union(*verb_forms)
        # WordNet lists "bed" as a form of itself, to say that it is not the past of "be".
        self._never_regular = {(form, pos) for (form, pos), forms in self._listed.items() if form in forms}

    def forms(self, lemma: str, pos: str) -> dict[str, float]:
        """Each spelling with its share, the lemma's own included."""
        if not self._is_english:
            return dict.fromkeys(self._irregular(lemma, pos), _LISTED) | {lemma: 1.0}
        if not pos:  # A glossary's word may be a noun or a verb.
            return (
                self.forms(lemma, "v")
                | self.forms(lemma, "n")
                | dict.fromkeys(self._irregular(lemma, pos), _LISTED)
            )
        inflect = {"n": self._noun, "v": self._verb}.get(pos, self._modifier)
        forms = {form: share for form, share in inflect(lemma, pos) if (form, pos) not in self._never_regular}
        return forms | {lemma: _LEMMA_SHARES.get(pos, 1.0)}

    def _irregular(self, lemma: str, pos: str) -> Sequence[str]:
        return self._listed.get((lemma.lower(), pos), ())

    def _noun(self, lemma: str, pos: str) -> Iterator[Form]:
        """A phrase inflects its last word, or the head that comes before a preposition or an adjective."""
        yield from ((form, _PLURAL) for form in self._irregular(lemma, pos))
        after_head = _AFTER_HEAD.search(lemma)
        for end in {len(lemma), after_head.start()} if after_head else (len(lemma),):
            start = max(lemma.rfind(" ", 0, end), lemma.rfind("-", 0, end)) + 1
            word = lemma[start:end]
            if len(word) <= 2 and not self._is_short_count_noun(word):
                continue
            plurals = [*_with_s(word), *self._irregular(word, pos)]
            if word.endswith("man"):
                plurals.append(word.removesuffix("man") + "men")
            yield from ((lemma[:start] + plural + lemma[end:], _PLURAL) for plural in plurals)

    def _is_short_count_noun(self, word: str) -> bool:
        """True of "TV", "ad" and "lb". "Elizabeth is", "has", "ups" and "gas" are no plurals."""
        if len(word) < 2 or f"{word.lower()}s" in self._never_plural:
            return False
        is_common_noun = word.islower() and word.isalpha() and word not in _PARTICLES
        return word.isupper() or (is_common_noun and f"{word}s" not in self._lemmas)

    def _verb(self, lemma: str, pos: str) -> Iterator[Form]:
        """A phrase inflects its first word."""
        word, space, rest = lemma.partition(" ")
        irregular = self._irregular(word, pos)
        regular = [*_with_s(word), _with_e(word) + "d", *_with_ing(word)]
        if _MAY_DOUBLE.search(word) and word + word[-1] not in self._verbs:
            irregular = [*irregular, word + word[-1] + "ed", word + word[-1] + "ing"]
        if word + "e" in self._verbs:
            # "hoped" and "singed" belong to the longer verb, since "hop" and "sing" have their own pasts.
            taken = set(map(_verb_ending, irregular))
            regular = [form for form in regular if _verb_ending(form) not in taken]
        yield from ((form, _VERB_SHARES["ed"]) for form in self._irregular(lemma, pos))
        for form in (*regular, *irregular):
            yield form + space + rest, _VERB_SHARES[_verb_ending(form)]

    def _modifier(self, lemma: str, pos: str) -> Iterator[Form]:
        yield from ((form, _COMPARED) for form in self._irregular(lemma, pos))
        if pos == "a" and 2 < len(lemma) <= _LONGEST_COMPARED and lemma.isalpha() and lemma.islower():
            stems = [lemma, lemma + lemma[-1]] if _MAY_DOUBLE.search(lemma) else [lemma]
            yield from ((_with_e(stem) + ending, _COMPARED) for stem in stems for ending in ("r", "st"))


def stored_spelling(form: str) -> str:
    """The spelling that has the senses of `form` in a format 1 model, whose table lacks some inflections.

    Those tables have "ad's" but not "ads", "soliloquys" but not "soliloquies", and one of each pair such as
    "binging" and "bingeing".
    """
    if len(form) == 3 and form.endswith("s") and form[:2] not in _PARTICLES:
        return form[:2] + "'s"
    for ending, stored in (("quies", "quys"), ("quied", "quyed"), ("eying", "eyeing"), ("eing", "ing")):
        if form.endswith(ending):
            return form.removesuffix(ending) + stored
    return form


def _with_s(word: str) -> list[str]:
    if _ENDS_IN_CONSONANT_Y.search(word):
        return [word[:-1] + "ies"]
    if word.endswith(("ch", "o")):
        return [word + "es", word + "s"]
    return [word + ("es" if word.endswith(("s", "x", "z", "sh")) else "s")]


def _with_e(word: str) -> str:
    return word[:-1] + "ie" if _ENDS_IN_CONSONANT_Y.search(word) else word.removesuffix("e") + "e"


def _with_ing(word: str) -> list[str]:
    """A silent e may stay, as in "ageing", and after a vowel and y it may go, as in "eying"."""
    if word.endswith("ie"):
        return [word[:-2] + "ying", word + "ing"]
    keeps_e = len(word) <= 2 or (word.endswith(("ee", "oe", "ye")) and not word.endswith("eye"))
    return [word + "ing"] if keeps_e else [word + "ing", word.removesuffix("e") + "ing"]


def _verb_ending(form: str) -> str:
    return "ing" if form.endswith("ing") else "s" if form.endswith("s") else "ed"
