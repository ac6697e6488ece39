"""MUSE's constants, chosen as a set on CoarseWSD's and WiC's training splits, SimLex-999 and analogies."""

from polyseme.encoders.corpus.encoder import ContextWindow

# From the authors' code.
EPSILON = 0.05  # The chance that epsilon-greedy picks a random sense.
PAPER_BATCH_TOKENS = 2048
PAPER_MIN_SENTENCE_LENGTH = 11

# The default's. Treat each as hand-set, not tuned on its own.
WINDOW = ContextWindow(reach=64, decay=0.95)  # The paper's five words a side are too few to separate senses.
TEMPERATURE = 0.1  # Of the selector's softmax, whose scores are on the scale of cosines.
PRIOR_WEIGHT = 0.03  # Times the log of a cluster's share: a small bias towards the commoner senses.
