"""All of the checker that Numba compiles, and nothing else. This folder is the key of its cache."""
