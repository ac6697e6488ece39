"""`induced`'s constants, chosen as a set on CoarseWSD's and WiC's training splits, SimLex and pseudo-words.

Treat each as hand-set, not tuned on its own.
"""

from polyseme.encoders.corpus.encoder import ContextWindow
from polyseme.encoders.corpus.features import MAX_DIRECTIONS

WINDOW = ContextWindow(reach=56, decay=0.93)  # The topic of a passage, beside the word-order features.
USES_SAMPLED = 2000  # Of each word, to bound the time of clustering.
CALIBRATION_WORDS, CALIBRATION_USES = 400, 200  # The pseudo-words' sample, and the uses of each word.
TEMPERATURE_BOUNDS = 0.02, 0.5  # Wide enough for real text. Easier or smaller text gives no sound estimate.
FALLBACK_TEMPERATURE = 0.06  # For a corpus with too few words to fit one.

# Power laws in the corpus's size: the value at a million tokens, the exponent, and any bounds.
TOPIC_DIRECTIONS = 68, 0.3, 32, MAX_DIRECTIONS
DIRECTIONS_COMPARED = 17, 0.5, 12, 160
ORDINARY_COUNT = 160, 0.35
# In a small corpus, few words occur a hundred times. In a tiny one, the commonest are its subjects too.
SMALL_CORPUS, TINY_CORPUS = 5_000_000, 250_000

USES_PER_CLUSTER, MIN_CLUSTERS, MAX_CLUSTERS = 50, 4, 16  # Over-clustering by k-means.
RESTARTS, ROUNDS = 2, 8  # Of k-means.
# Clusters are found and compared by their topics and by the few words around each use.
CLOSE_REACH, CLOSE_DECAY, CLOSE_HALF_WEIGHT_FREQUENCY = 10, 0.7, 1e-3
WEAK_STRENGTH = 0.02  # A discriminant under this strength is damped as noise.
MIN_USES = 15  # Of any sense.
# To split at all, a word needs two large clusters with about as little in common as two unrelated words.
# Frequent words have more senses, and more evidence, so the bar falls with each tenfold rise in count.
FIRST_SPLIT_SHARE, FIRST_SPLIT_COSINE, COSINE_PER_DECADE = 0.11, 0.1, 0.3
# Once it is known to be ambiguous, smaller and closer clusters are senses too.
SENSE_SHARE, SENSE_COSINE = 0.05, 0.48
MIN_STABILITY, SETTLING_ROUNDS = 0.45, 3  # A Jaccard overlap between halves, and the rounds of EM.
# Grammar is found in every context. To split, a word's mean context must differ from the corpus's by this
# much, where an ordinary word has 1: any word, and a common one. The very commonest need more still.
MIN_SELECTIVITY = 0.13, 0.27
COMMON_FREQUENCY, COMMON_MULTIPLE = 3e-4, 4  # The second is of the mean frequency.
COMMONEST_SHARE, MAX_COMMONEST, SMALLEST_LANGUAGE = 0.15, 100, 1000  # Which words are the very commonest.
# A small corpus's subjects are among its commonest words too, but they keep to a few stretches of it.
STRETCHES, GRAMMARS_SPREAD = 200, 0.5
# Uses this close together stay in the same half, since one document repeats itself.
SHORTEST_BLOCK, LONGEST_BLOCK, BLOCKS_WANTED = 100, 5_000, 20_000
