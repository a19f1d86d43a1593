"""The front end for numba-cuda's `@cuda.jit` functions."""
