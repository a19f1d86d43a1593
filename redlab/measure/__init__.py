"""Measurements: the checker's speed, the kernels' counts, and timings on a GPU."""
