"""`induced`'s constants, chosen as a set on CoarseWSD's training split, SimLex and pseudo-words.

Treat each as hand-set, not tuned on its own.
"""

from polyseme.encoders.corpus.encoder import ContextWindow
from polyseme.encoders.corpus.features import MAX_DIRECTIONS

WINDOW = ContextWindow(reach=56, decay=0.93)  # The topic of a passage, beside the word-order features.
USES_SAMPLED = 1000  # Of each word, to bound the time of clustering.
CALIBRATION_WORDS, CALIBRATION_USES = 400, 200  # The pseudo-words' sample, and the uses of each word.
TEMPERATURE_BOUNDS = 0.02, 0.5  # Wide enough for real text. Easier or smaller text gives no sound estimate.

# Power laws in the corpus's size: the value at a million tokens, the exponent, and any bounds.
TOPIC_DIRECTIONS = 68, 0.3, 32, MAX_DIRECTIONS
DIRECTIONS_COMPARED = 17, 0.5, 12, 160
ORDINARY_COUNT = 160, 0.35
SMALL_CORPUS = 5_000_000  # Under this many tokens, few words occur a hundred times.

# With the `corpus` encoder, clusters are compared by their topics, their word order and their closest words.
CLOSE_WINDOW, CLOSE_HALF_WEIGHT_FREQUENCY = ContextWindow(reach=5, decay=0.6), 3e-3
WEAK_STRENGTH = 0.05  # A discriminant under this strength is damped as noise.
# Grammar is found in every context. A word's mean must differ by this much from the corpus's; most have 1.
MIN_SELECTIVITY = 0.1
# To split at all, a word needs two clusters with nearly as little in common as two unrelated words. That bar
# eases with each tenfold rise in count, except for words as frequent as grammar is.
COSINE_PER_DECADE, GRAMMAR_FREQUENCY = 0.33, 6e-4
FIRST_COSINE = 0.32, -0.19, 0.13, 0.29  # That bar, as a power law. Little text blurs clusters together.
SAME_COSINE = 0.55  # For a word that has passed it.
SAME_COSINE_OF_CONTEXTS, RANDOM_WORDS = 0.25, 4000  # For `split`, which has no discriminants.

# In the sense space.
# A form that is more often a lemma itself, as "left" is, keeps its own senses. A plural gets more leeway.
MAX_OWN_LEMMA_SHARE, MAX_OWN_SHARE_OF_A_PLURAL = 0.1, 0.6
MIN_PHRASE_NPMI, TOKENS_SEARCHED_FOR_PHRASES = 0.6, 30_000_000  # Set by reading.
MIN_CONTENT_SHARE = 0.6  # A word that the encoder mostly takes for a function word stays whole.
MIN_USES_OF_A_SUBSTITUTE = 5
