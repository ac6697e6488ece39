"""Lets a test call helpers, which otherwise only kernels can."""

import numba

from polyseme.support.jit import register_helpers


def compiled(function):
    register_helpers()
    return numba.njit(function)
