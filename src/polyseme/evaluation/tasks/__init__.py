"""A module for each task, whose `score` takes a model and the path of a set."""
