"""Finds every listed phrase in a text, and lets each compete with its own words by logistic regression."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.phrases import drop_overlaps
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.lexicon.universal import ADV, NOUN, PARTICLE, PROPN, VERB
from polyseme.model.matcher import Matcher
from polyseme.model.tagging.space.selector import CAPITALISED_ADJECTIVE, NAME, Chooser, Evidence
from polyseme.support.ragged import runs
from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN, NEW_PASSAGE

# "Turn the big kitchen light off": how far a particle may be from its verb, and how likely a particle.
_PARTICLE_REACH, _MIN_PARTICLE = 6, 0.2
# "At least" is an adverb, though neither of its words is one.
_MIN_CLASS = 0.1
_NAME_ODDS = 10.0


class Phrases(NamedTuple):
    """Phrase i is the words from firsts[i] up to pasts[i]. One whose particle lies apart has only its verb.

    `lasts` has each phrase's last word, or that particle.
    """

    firsts: Indices
    pasts: Indices
    lasts: Indices
    uses: Evidence

    def select(self, phrases: Indices) -> Phrases:
        return Phrases(
            self.firsts[phrases], self.pasts[phrases], self.lasts[phrases], self.uses.select(phrases)
        )


def find_phrases(matcher: Matcher, words: Evidence, bounds: NDArray[np.uint32]) -> Phrases:
    """Every match, overlapping or not, in order of first word and then of last."""
    firsts, pasts, entries = matcher.all_phrases(words.entries, bounds)
    verbs, particles = _separated_particles(words.classes, bounds)
    pairs = np.stack([words.entries[verbs], words.entries[particles]], 1).ravel()
    found, _, paired = matcher.all_phrases(pairs, np.tile(np.array([NEW_PASSAGE, 0], np.uint32), len(verbs)))
    verbs, particles = verbs[found // 2], particles[found // 2]
    columns = np.hstack([[firsts, pasts, pasts - 1, entries], [verbs, verbs + 1, particles, paired]])
    firsts, pasts, lasts, entries = columns[:, np.lexsort(columns[[2, 0]])]

    sizes = pasts - firsts
    vectors = words.vectors[firsts]
    for rank in range(1, sizes.max(initial=0)):  # Phrases are short, and reduceat is slow on rows.
        vectors[sizes > rank] += words.vectors[firsts[sizes > rank] + rank]
    classes = np.maximum(words.classes[firsts], words.classes[lasts]).clip(_MIN_CLASS)
    classes[:, PROPN + 1 :] = 0
    # A name ends in a proper noun, and starts with one or with a capital, as "French Revolution" does.
    starts_name = np.maximum(words.classes[firsts, PROPN], words.is_capitalised[firsts])
    classes[:, PROPN] = 2 * np.minimum(starts_name, words.classes[lasts, PROPN])
    classes[lasts >= pasts] *= np.arange(classes.shape[1]) == VERB
    uses = Evidence(
        entries,
        unit(vectors),
        classes,
        words.is_capitalised[firsts] | words.is_capitalised[lasts],
        np.full(len(firsts), -1),
    )
    return Phrases(firsts, pasts, lasts, uses)


def _separated_particles(classes: Floats, bounds: NDArray[np.uint32]) -> tuple[Indices, Indices]:
    """Each likely particle that has a verb shortly before it, with no punctuation between, and that verb."""
    positions = np.arange(len(classes))
    verbs = np.maximum.accumulate(np.where(classes[:, VERB] > 0.5, positions, -1))
    breaks = np.maximum.accumulate(np.where(bounds & AFTER_BREAK, positions, 0))
    is_near = (verbs >= breaks) & (positions - verbs > 1) & (positions - verbs <= _PARTICLE_REACH)
    particles = np.flatnonzero(is_near & (classes[:, PARTICLE] > _MIN_PARTICLE))
    return verbs[particles], particles


def phrase_features(
    chooser: Chooser, phrases: Phrases, words: Evidence, bounds: NDArray[np.uint32], join_odds: Floats
) -> tuple[Floats, Floats]:
    """The (phrases, PHRASE_FEATURES) evidence that each is one unit, and the log-odds that rules add."""
    firsts, pasts, lasts, uses = phrases
    sizes, whole = pasts - firsts, chooser.choose(uses)
    members = words.select(runs(firsts, sizes))
    apart, is_content = chooser.choose(members), members.classes[:, : PROPN + 1].sum(1)
    own_cosines = _sum_runs(apart.cosines * is_content, sizes) / (_sum_runs(is_content, sizes) + 0.01)
    first, last, is_verb = words.classes[firsts], words.classes[lasts], whole.kinds == VERB
    is_name = np.isin(whole.kinds, (NAME, CAPITALISED_ADJECTIVE))
    head = np.where(
        is_verb, first[:, VERB], np.where((whole.kinds == NOUN) | is_name, last[:, NOUN] + last[:, PROPN], 1)
    )
    has_function_edge = 1 - np.minimum(first[:, : PROPN + 1].sum(1), last[:, : PROPN + 1].sum(1))
    features = (
        np.ones(len(firsts)),
        whole.cosines,
        own_cosines,
        join_odds[uses.entries],
        np.log(head + 0.01),
        has_function_edge,
        is_verb,
        is_verb * (last[:, PARTICLE] + last[:, ADV] / 2),
        whole.kinds == ADV,
        is_name & ~uses.is_capitalised,
        bounds[lasts] & AFTER_HYPHEN > 0,
        lasts - firsts > 1,
    )
    # A name is one unit if it is listed as a name, and otherwise never.
    rules = np.where(whole.fits > 0, _NAME_ODDS * (is_name & (uses.classes.argmax(1) == PROPN)), -np.inf)
    return np.stack(features, 1, dtype=np.float32), rules.astype(np.float32)


def winning_phrases(phrases: Phrases, log_odds: Floats) -> Phrases:
    """Those that are likelier than their words, and than any phrase that overlaps them."""
    likely = np.flatnonzero(log_odds > 0)
    is_kept = np.ones(len(likely), bool)
    drop_overlaps(phrases.firsts[likely], phrases.pasts[likely], log_odds[likely], is_kept)
    return phrases.select(likely[is_kept])


def _sum_runs(values: Floats, sizes: Indices) -> Floats:
    return np.asarray(np.add.reduceat(values, sizes.cumsum() - sizes)) if len(sizes) else values
