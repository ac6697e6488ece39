"""A model of any dictionary's senses, made with no corpus: CNN-VMSSG's gloss vectors, in the sense space.

gloss_keys.py maps definitions to keys, and model.py builds a model around keys. `en` is built the same way.
"""
