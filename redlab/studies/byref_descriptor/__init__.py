"""Notebook 04, on LLVM PR 178934: a helper's new descriptor got its base pointer, and nothing else."""
