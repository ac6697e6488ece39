"""word2vec's constants. The options' defaults are in `methods/config.py`."""

CBOW_ALPHA = 0.05  # The original word2vec's learning rate for CBOW.
WARM_ALPHA = 0.025  # Its rate for skip-gram, used when skip-gram is another method's first stage.
INIT_SCALE = 3  # Input vectors start uniform within INIT_SCALE / vector_size of 0. Hand-set, not tuned.
