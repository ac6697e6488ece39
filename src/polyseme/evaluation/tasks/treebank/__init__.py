"""Tasks on the words of a treebank, which the model tags from each sentence's raw text."""
