"""Reads the dates in a field of a corpus, and puts them into periods."""
