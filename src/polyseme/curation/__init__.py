"""Editing a model's senses, and matching them with another model's."""
