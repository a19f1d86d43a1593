"""CuPy, whose calls of CUDA go to the same stand-ins as those of a native program."""
