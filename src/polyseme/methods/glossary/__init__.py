"""Models of a dictionary's senses in the sense space: CNN-VMSSG's gloss vectors, with no corpus needed.

gloss_keys.py maps definitions to keys, and model.py builds a model around keys. `en` is built the same way.
adaptation.py fits such a model to a corpus. `train_on_base` in recipe.py runs either or both.
"""
