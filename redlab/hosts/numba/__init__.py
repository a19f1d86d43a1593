"""Numba CUDA's driver calls, answered by the emulated device."""
