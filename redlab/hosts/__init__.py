"""Run unchanged Numba and Triton host code on the checker."""
