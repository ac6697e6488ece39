"""Numba kernels. Each does one bounded piece of work and holds no lock."""
