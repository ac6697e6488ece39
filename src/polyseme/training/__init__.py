"""The epoch loop that all methods share: schedule, Hogwild workers, checkpoints and distributed ranks."""
