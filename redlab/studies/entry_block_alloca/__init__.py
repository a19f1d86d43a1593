"""Notebook 05, on LLVM PR 181359: the combiner's temporaries lay outside the entry block."""
