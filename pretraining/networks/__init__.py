"""Trains the encoders. These modules need only PyTorch, transformers and the prepared arrays."""
