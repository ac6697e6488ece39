"""An encoder turns a use of a word into a vector, and a sense is a key vector in the same space.

protocol.py is the contract, and corpus/ follows it with sums that are learned from the user's text. fast/ and
transformer/ are pretrained, and share the sense space of space.py. To add an encoder, give it a folder here:

- In the sense space: subclass `SpaceEncoder`, and list it in stored.py. It can then read `en`, and be saved.
- In a space of its own: follow `protocol.Encoder`, and write a recipe in methods/ that learns keys there and
  builds a `Selector`. To save it, extend model/storage/model_file.py and checks.py beside that.
"""
