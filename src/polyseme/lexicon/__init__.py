"""Inventories of senses: WordNet and users' own dictionaries, and the forms that their lemmas take."""
