"""CNN-VMSSG's constants, chosen as a set on SemEval-2007, CoarseWSD's and WiC's training splits, and SimLex.

Treat a value that names no source as hand-set, not tuned on its own.
"""

from polyseme.encoders.corpus.encoder import ContextWindow

# The gloss CNN, as in the paper's section 4.1.
WIDTHS, MAPS = (3, 4, 5), 100  # The filters' widths, and the feature maps of each width.
CNN_FEATURES = len(WIDTHS) * MAPS
DROPOUT, ADADELTA_DECAY = 0.5, 0.95
# The gloss CNN, where the paper is silent.
BATCH_SIZE, MAX_HEAD_NORM, ADADELTA_EPSILON = 50, 3.0, 1e-6  # The second is max-norm regularisation.
HELD_OUT_SHARE, PATIENCE = 0.05, 2  # Early stopping: the glosses held out, and the epochs without a gain.
UNKNOWN_WORD_SCALE = 0.25  # The standard deviation of an unknown word's vector, relative to known words'.
LONGEST_GLOSS = 200  # In words. An encyclopedia's whole article would take a batch's memory.

RIDGE = 0.1  # Of the regression from CNN features to word vectors, relative to a feature's mean variance.
POLYSEMOUS_WEIGHT = 1e-3  # In that regression. Such lemmas only matter where few are monosemous.
STOP_WORD_SHARE, STOP_WORD_GLOSSES = 0.002, 10  # Eq. 9 skips unlisted words in more glosses than both.
GLOSS_SHARE = 0.5  # The gloss's length in a sense's initial vector, relative to the lemma's.

WINDOW = ContextWindow(reach=64, decay=0.95)  # The paper's five words a side are too few to separate senses.
TEMPERATURE = 0.12  # Of the softmax over cosines. It also scales the log prior.
ANCHOR_MASS = 150.0  # The anchor's pseudo-count in its cluster, in contexts.
ANCHORING = 1.4  # Added to that with each context, or a frequent word's clusters would drift into topics.

# The paper preset's stage 3 starts from word vectors of this median length, among this many common words.
PAPER_WORD_LENGTH, PAPER_WORDS_MEASURED = 2.5, 30_000
