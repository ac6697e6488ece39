"""The layout of an encoded token: a uint32 with a word id, and four high flags for the boundary before it."""

STARTS_PASSAGE = 1 << 31
STARTS_SENTENCE = 1 << 30
# Phrases are matched by what lies between their words. A break is punctuation, or a word that was left out.
AFTER_BREAK = 1 << 29
AFTER_HYPHEN = 1 << 28

# In tagging, so that "St. Xyz Louis" is not "St. Louis".
AFTER_UNKNOWN_WORD = AFTER_BREAK | AFTER_HYPHEN
NEW_SENTENCE = STARTS_SENTENCE | AFTER_BREAK
NEW_PASSAGE = STARTS_PASSAGE | NEW_SENTENCE
BOUNDS = NEW_PASSAGE | AFTER_HYPHEN
WORD = AFTER_HYPHEN - 1
