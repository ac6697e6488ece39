"""CNN-VMSSG (Chen, Xu, He and Wang 2015): MSSG with an inventory's senses, initialised from their glosses.

`recipe.py` is the default, and `paper.py` the published preset.
- Word vectors (section 3.1): `methods/word2vec/`.
- The gloss CNN (3.2): `gloss_cnn.py`, with the loss (Eq. 2) in `_stepper` and the layers (3 to 5) in `_pool`.
- The gloss average (Eq. 9): `_average` in `composers.py`.
- VMSSG (3.3, Algorithm 1): `kernels/cpu/steps/mssg_paper.py`, and in batches `mssg.py` beside it, where
  `assign` is the context clustering (lines 7-9).
"""
