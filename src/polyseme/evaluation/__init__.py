"""Scores a model on standard benchmarks, with bootstrap confidence intervals and baselines."""
