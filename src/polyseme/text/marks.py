"""An encoded token is one uint32: a word's index, with two high bits for the bounds that precede it."""

STARTS_DOCUMENT = 1 << 31
STARTS_SENTENCE = 1 << 30
# The first token of a document carries both bits.
BOUNDS = STARTS_DOCUMENT | STARTS_SENTENCE
WORD = STARTS_SENTENCE - 1
