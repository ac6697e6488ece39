"""The constants of linking. Treat a value that names no source as hand-set, not tuned on its own."""

LEMMA_WEIGHT = 0.7  # Of the synonyms in an anchor, where the definition has 1.
RELATIVES_WEIGHT, SPREADING_ROUNDS = 2.0, 4  # For propagating anchors along the inventory's relations.
SIF_FREQUENCY, WHITENING_RIDGE = 5e-4, 5.0  # Glosses match contexts best with mild weighting and whitening.

OTHER_CASE_SHARE = 0.1  # With case kept, "Bank" may start a sentence and "paris" may be carelessly typed.
GRAMMAR_ODDS = 200  # The odds that a function word is grammatical, and has none of the inventory's senses.
GRAMMAR_FREQUENCY = 2e-4  # An unlisted word this frequent counts as a function word at a phrase's edge.
TOKENS_SAMPLED, RUNS_SAMPLED = 10_000_000, 100  # The sample in which phrases are counted, to bound the time.
TOKENS_PER_TAG = 2  # About every other word of a sense-tagged corpus has a tag.
LITERAL_EXCESS, MIN_PHRASE_USES = 6, 5  # A phrase this many times commoner than its tags imply is literal.
SET_PHRASE_SHARE = 0.4  # The share of its rarest word's uses that makes "per capita" a set phrase.

MIN_TAGS_PER_SENSE = 0.1  # Under this, tag counts are estimated. Princeton's WordNet has 1.2 tags a sense.
# Zipf's (1945) meaning-frequency law: a lemma's uses grow as the square of its number of senses.
TAGS_OF_ONE_SENSE, TAGS_OF_ONE_ADVERB_SENSE = 0.6, 4.0
# A sense's share of those is log-linear in these. All are fitted to the counts of Princeton's WordNet 3.1.
PER_LOG_RANK, PER_RELATIVE_RANK, PER_LOG_RELATIONS = -0.86, -2.86, 0.27
