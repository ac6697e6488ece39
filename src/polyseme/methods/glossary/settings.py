"""The constants of adapting a model to a corpus."""

MIN_COUNT = 50  # A rarer word's clusters are too small to show a new sense.
PRIOR_USES = 2  # A sense's old prior weighs as much as this many uses. Hand-set.
# A key learns from the uses that it wins with this probability. The encoder's vectors lean towards the keys
# already, so a key moves only part of the way, and half of that part with this many uses. Hand-set.
MIN_CONFIDENCE, MAX_PULL, KEY_USES = 0.6, 0.3, 20
# A cluster is a new sense if its cosine with every key is under the first figure, or under the second while
# another cluster leads it by the third at its nearest key. Chosen on senses planted in Wikipedia.
FAR_COSINE, DISPLACED_COSINE, MIN_LEAD = 0.42, 0.74, 0.15
