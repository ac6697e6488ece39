"""`linked`, this project's own method: a key and a vector for every sense of an inventory, seen or not.

`train` in `recipe.py` runs skip-gram, and then:
1. Anchors from glosses and relations: `SynsetGraph.anchors` in `linking/anchors.py`.
2. Keys, by self-training with linear discriminant analysis: `SelfTrainer.train` in `self_training.py`.
3. Logistic regression on any tagged text: `supervised.py`, and `fit_keys` in `kernels/cpu/supervision.py`.
4. Sense vectors: `retrain` in `shared/retraining.py`, and then `_blend` in `recipe.py`.
"""
