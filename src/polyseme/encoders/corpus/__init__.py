"""The `corpus` encoder: weighted sums of word vectors that were learned from the user's own text."""
