"""The typed form of a kernel, between its PTX and the engine that runs it (see docs/internals/ir.md).

This package knows neither PTX's syntax nor Numba nor the engine's data layout.
"""
