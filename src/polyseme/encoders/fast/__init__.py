"""The `fast` encoder: a small network that runs on Numba, distilled from `accurate`."""
