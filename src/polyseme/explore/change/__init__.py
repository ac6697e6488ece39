"""How the shares of a word's senses differ between periods or labels."""
