"""Numerical routines: arrays in, arrays changed."""
