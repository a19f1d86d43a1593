"""Kernels from users' files, and arguments from their descriptions, such as `f32[n]`."""
