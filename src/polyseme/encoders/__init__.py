"""An encoder turns a use of a word into a vector, and a sense is a key vector in the same space.

To add an encoder, give it a folder here with a class that follows `protocol.Encoder`. Tagging, concordances
and change then work with it, since `model/tagging/selector.py` scores any encoder's vectors. To save it, add
its tables to `model/storage/model_file.py`, under a new format version.
"""
