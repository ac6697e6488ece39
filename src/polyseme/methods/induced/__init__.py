"""`induced`, this project's own method: word sense induction that also finds how many senses a word has.

`train` in `recipe.py` runs skip-gram, and then:
1. The softmax temperature, from pseudo-words: `fit_temperature` in `calibration.py`.
2. Clustering: `Splitter.split` in `splitting.py`, on `kmeans.py` and `agglomeration.py` in `kernels/cpu/`.
3. Sense vectors, by skip-gram over the tagged corpus: `retrain` in `shared/retraining.py`.
"""
