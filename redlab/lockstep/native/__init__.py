"""The small C-like dialect of Numba that the engine is written in.

The engine passes raw pointers to structs, never NumPy arrays: counting references to arrays
would cost more than most of its functions do.
"""
