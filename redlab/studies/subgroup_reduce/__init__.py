"""Notebook 03, on LLVM PR 209098: real compilers' `gpu.subgroup_reduce`, and our model's building blocks."""
