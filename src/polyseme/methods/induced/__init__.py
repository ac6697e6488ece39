"""`induced`, this project's own method: word sense induction that also finds how many senses a word has.

`train` in `recipe.py` runs skip-gram, and then:
1. The words to split, with their inflections, and phrases: `entries.py`.
2. A sample of each word's uses, as `in_space.py` or, with the `corpus` encoder, `by_contexts.py` reads it.
3. Clustering, by the rule of `encoders/clustering.py`.
4. Sense vectors, by skip-gram over the tagged corpus: `retrain` in `shared/retraining.py`.
"""
