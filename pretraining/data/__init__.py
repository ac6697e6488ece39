"""Turns WordNet, SemCor, EWT and Wikipedia into the arrays that the networks train on."""
