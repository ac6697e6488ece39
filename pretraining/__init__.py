"""Rebuilds the weights that polyseme ships. See README.md here."""
