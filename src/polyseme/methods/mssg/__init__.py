"""MSSG and NP-MSSG (Neelakantan et al. 2014): skip-gram with online clustering of each word's contexts.

`recipe.py` is the default, and `paper.py` the published preset. The steps are in `kernels/cpu/steps/mssg.py`:
- The training loop (Algorithm 1): `train_mssg` in batches, and as published in `mssg_paper.py` beside it.
- Context clustering: `assign` picks the nearest centroid and updates it, or opens a cluster for NP-MSSG.
"""
