"""The training step of each method. Each ends in the one tile update, `kernels/cpu/tile.py`."""
