"""Notebook 10: bugs in LLVM beyond the five that upstream's changes describe.

bug.py           what is known of a bug and its workaround, and how a compiler is tested for it
in_mlir.py       the bugs in MLIR's passes, and one in the NVPTX back end
mlir_checks.py   how their inputs are compiled, run and judged
in_openmp.py     the bugs in clang, flang and the optimiser for OpenMP
openmp_checks.py how their inputs are compiled, run and judged
outlining.py     the passes that turn `scf.parallel` loops into a kernel
rocdl.py         how MLIR's lowering for AMD is run as PTX
catalogue.py     all the bugs, the versions that have each, and reproducers to send upstream
further_runs.py  runs that mark out where a bug begins, or what else cures it
reproduction.py  runs each bug and its workaround, as far as this machine can
bug_pictures.py  pictures of those runs
sections.py      what the notebook shows of them
"""
