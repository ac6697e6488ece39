"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013), and every other method's first stage.

Initialisation and stages: `recipe.py`. The rest is under `kernels/cpu/`:
- Subsampling, and the unigram ** 0.75 noise distribution: `new_sampler` in `sampling.py`.
- Context windows: `train_skipgram` in `steps/skipgram.py`, and `train_cbow` in `steps/cbow.py`.
- The SGD update of the negative-sampling loss: `train_tile` in `tile.py`.
"""
