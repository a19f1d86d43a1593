"""Numba, NVRTC and MLIR, each from source to a kernel: PTX, source lines and argument layout."""
