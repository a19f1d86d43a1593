"""Notebook 02, on LLVM PR 235099: when OpenACC's lowering combines with atomics."""
