"""Queries on the vectors: resolving terms, nearest neighbours and ambiguity."""
