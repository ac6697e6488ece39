"""The constants of adapting a model to a corpus."""

MIN_COUNT = 50  # A rarer word's clusters are too small to show a new sense.
PRIOR_USES = 2  # A sense's old prior weighs as much as this many uses. Hand-set.
# A key learns from the uses that it wins with this probability. The encoder's vectors lean towards the keys
# already, so a key moves only part of the way, and half of that part with this many uses. Hand-set.
MIN_CONFIDENCE, MAX_PULL, KEY_USES = 0.6, 0.3, 20
SAME_COSINE = 0.865  # Uses are clustered with more of their topic than usual, which sets them further apart.
# A cluster is a new sense if its cosine with every key is this low.
FAR_COSINE = 0.42
# An encoder reads a known word mostly as itself, so a new sense shows more in the words around it. A cluster
# is also new if its vectors and its topics together lag this far behind another's at their nearest key, when
# weighted by a power of its share. Chosen on senses planted in Wikipedia.
MIN_LAG, SHARE_EXPONENT = 0.275, 0.25
