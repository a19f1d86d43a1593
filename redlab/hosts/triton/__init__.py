"""Triton's launches and autotuning, answered by the emulated device."""
