"""`linked`'s constants, chosen as a set on SemEval-2007, WiC's training split and SimLex-999.

The scores' weights were set by likelihood there. Treat the rest as hand-set, not tuned on their own.
"""

from polyseme.encoders.corpus.encoder import ContextWindow

WINDOW = ContextWindow(reach=64, decay=0.95)  # The topic of a passage, beside the word-order features.
MIN_WARM_EPOCHS = 5  # Of skip-gram, on whose vectors the anchors and contexts both rest.
MIN_PRIOR_SHARE = 0.01  # Tag counts come from one corpus, so no sense is as rare elsewhere as they make it.
LEMMA_SHARE, GLOSS_SHARE = 2.5, 2.5  # The parts of a sense's vector, where training on its uses has 1.
GLOSS_MEAN_PSEUDO_COUNT = 100  # Shrinks the mean gloss vector, which in a small inventory is not just style.

# The scores' weights. Contexts are far from Gaussian, so their log-likelihood ratios need damping.
TOPIC_WEIGHT, WORD_ORDER_WEIGHT, LENGTH_PENALTY = 0.3, 0.42, 0.09
FIRST_ANCHOR_WEIGHT, ANCHOR_WEIGHT = 8.0, 4.0  # Nats per unit of cosine, before and after self-training.

STRIDES = (3, 1)  # The first round of self-training only starts the second, so it reads one chunk in three.
USES_SAMPLED = 1500  # Of each word in a round, to bound the time.
MAP_RIDGE, MAP_PSEUDO_COUNT = 3.0, 20  # Regularise the regression from a sense's gloss to its mean context.
# A sense's own tagged uses confirm the tagger's mistakes too, so they count for less than its relatives'.
PSEUDO_COUNT, OWN_WEIGHT, RELATIVES_WEIGHT = 100, 0.3, 0.6
COVARIANCE_RIDGE = 0.05  # Relative to each variance. It keeps the covariance well conditioned.
MAX_PARTS_OF_SPEECH = 16  # Bounds the one-hot features, whatever a dictionary's column holds.

SUPERVISED_RATE, SUPERVISED_EPOCHS = 0.003, 2  # SGD on tagged text. Each feature's variance divides the rate.
UNTAGGED_WEIGHT = 1.0  # Stands in for the rest of a sense's prior weight when its count is taken away.
