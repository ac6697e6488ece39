"""Tagging in the sense space, where the encoder also gives parts of speech, and phrases must earn a place."""
