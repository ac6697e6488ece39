"""MSSG's constants. Treat a value that names no source as hand-set, not tuned on its own."""

from polyseme.encoders.corpus.encoder import ContextWindow

WINDOW = ContextWindow(reach=64, decay=0.95)  # The paper's five words a side are too few to separate senses.
TEMPERATURE = 0.1  # Of the softmax over cosines, in tagging.
SEED_MASS = 20.0  # The pseudo-count, in contexts, of a centroid that k-means found.
CLOSED_BIAS = -100.0  # No cosine can make up for it, so the cluster is never chosen.

# The paper preset's.
ALWAYS_OPEN = 2.0  # A threshold above any cosine, so that a word's first contexts open all its clusters.
PAPER_WORDS_WITH_SENSES = 6_000  # "MSSG 6K" is the model whose scores the other two papers quote.
DELTA = 0.1  # AdaGrad's divisor starts here, as in the authors' code.
