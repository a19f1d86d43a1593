"""Notebook 03, on LLVM PR 209098: our model of `gpu.subgroup_reduce`, and real compilers' output."""
