"""The front end for numba-cuda-mlir's `@cuda.jit` functions."""
