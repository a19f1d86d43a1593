"""Rebuild this folder's LLVM IR and MLIR from its Fortran. `make data` runs this."""

import os
import re
from pathlib import Path

from redlab._support.source_text import SourceText
from redlab.compilers.builds import find_build
from redlab.compilers.cpp.request import parse_flags
from redlab.compilers.openmp.programs import run
from redlab.compilers.openmp.toolchain import AMD, NVIDIA, emit_ir_and_mlir, find_compiler

FOLDER = Path(__file__).parent
FLANG = find_compiler("flang", os.environ.get("LLVM_BIN"))
MLIR_23 = find_build(Path(os.environ["WHEELS"], "flydsl-0.1.5"))


def compile_fortran(name, level, target, *options):
    """flang's LLVM IR, and the MLIR that it translated."""
    source = SourceText(f"{name}.f90", (FOLDER / f"{name}.f90").read_text())
    ir, mlir = emit_ir_and_mlir(FLANG, source, parse_flags(f"-O{level}"), options, target=target)
    # MLIR 23 refuses map bounds on the device, where nothing uses them.
    mlir = re.sub(r".* = omp\.map\.bounds .*\n| bounds\([^)]*\)", "", mlir)
    return ir, re.sub(r'("input\.f90" in )"[^"]*"', r'\1""', mlir)


def build(name, level, target):
    options = ("-debug-info-kind=standalone", "-mmlir", "-mlir-print-debuginfo")
    before, mlir = compile_fortran(name, level, target, *options)
    after = MLIR_23.to_llvm_ir(mlir)
    # This build puts a random number in each kernel's name.
    after = re.sub(r"(?<=_deadf17e_)[0-9a-f]+", lambda number: "0" * len(number[0]), after)
    if level:  # flang optimises what its translator gives it
        after = run([FLANG.bin_folder / "opt", f"-O{level}", "-S"], given=after)
    for version, ir in ((22, before), (23, after)):
        (FOLDER / "ir" / f"{name}-{target[1]}-{version}.ll").write_text(ir)


(FOLDER / "ir").mkdir(exist_ok=True)
for name, level in (("histograms", 2), ("one_element", 0)):
    build(name, level, NVIDIA)
    # For other builds to translate. Debug information changes its syntax too often.
    _, mlir = compile_fortran(name, level, NVIDIA)
    (FOLDER / "ir" / f"{name}.mlir").write_text(mlir)
build("one_element", 0, AMD)
