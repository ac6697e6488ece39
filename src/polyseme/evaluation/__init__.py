"""Benchmarks of a model: a module for each task, with its reader and its scorer."""
