"""The front end for `@triton.jit` functions."""
