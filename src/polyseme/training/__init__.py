"""The one epoch loop: schedule, workers and checkpoints."""
