"""MUSE (Lee and Chen 2017): a linear selector picks senses, and learns by reinforcement from skip-gram.

`recipe.py` is the default, and `paper.py` the published preset. The steps are under `kernels/cpu/steps/`:
- The training loop: `train_muse` in `muse.py`, and `train_muse_as_published` in `muse_paper.py`.
- Sense selection, by the scores Q[sense] . sum(P[context]): `choose_senses` in `muse.py`.
- Sense representation (U and V): `train_windows` in `skipgram.py`; as published, `_train_pairs`.
- The reward, sigmoid(U[sense] . V[collocate]): `_reward`, in both files.
- Exploration (greedy, epsilon-greedy, Boltzmann): `explore` in `muse_selector.py`.
- The selector update (Q-learning, policy gradient): `scores_to_ascent` and `update_keys`, in the same file.
"""
