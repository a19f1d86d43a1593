"""Notebook 01, on LLVM PR 221532: our model of `gpu.all_reduce`, and real compilers' output."""
