"""Notebook 01, on LLVM PR 221532: real compilers' `gpu.all_reduce`, and our model's building blocks."""
