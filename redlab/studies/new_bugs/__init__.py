"""Notebook 10: bugs in LLVM beyond the five that upstream's changes describe.

bug.py        what is known of a bug, and how a compiler is tested for it
in_mlir.py    the bugs in MLIR's passes, and one in the NVPTX back end
in_openmp.py  the bugs in clang, flang and the optimiser for OpenMP
outlining.py  the passes that turn `scf.parallel` loops into a kernel
rocdl.py      how MLIR's lowering for AMD is run as PTX
catalogue.py  all the bugs, the versions that have each, and reproducers to send upstream
sections.py   what the notebook shows of each
"""
