"""The Universal parts of speech that an encoder tells apart, and how they meet WordNet's four."""

# PRT is a verb's particle, as in "turn it off". Universal Dependencies calls it ADP, and so do our tags.
WORD_CLASSES = (
    *("NOUN", "VERB", "ADJ", "ADV", "PROPN", "PRT"),
    *("ADP", "AUX", "CCONJ", "DET", "INTJ", "NUM", "PART", "PRON", "SCONJ", "X"),
)
NOUN, VERB, ADJ, ADV, PROPN, PARTICLE = range(6)
AUX, OTHER = map(WORD_CLASSES.index, ("AUX", "X"))
# The classes from NOUN to ADV, by WordNet's letters.
WORDNET_CLASSES = "nvar"
