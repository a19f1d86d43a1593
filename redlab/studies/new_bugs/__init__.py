"""Bugs beyond the five that upstream's changes describe.

bug.py        what is known of one, and how a compiler is tested for it
in_mlir.py    those in MLIR's passes, and one in the NVPTX back end
in_openmp.py  those in clang, flang and the optimiser for OpenMP
catalogue.py  all of them, the versions that have each, and reproducers to send upstream
"""
