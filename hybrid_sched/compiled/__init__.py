"""Numba kernels: how they are declared, compiled and cached."""
