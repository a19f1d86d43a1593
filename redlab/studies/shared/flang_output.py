"""What flang makes of our Fortran, before and after the two OpenMP fixes.

The IR is committed, and is linked with LLVM's device runtime when it is run.
`data/compiler-output/openmp/README.md` says how it was made.
"""

import functools
import math

import numpy as np

from redlab._support.bundle import COMPILER_OUTPUT
from redlab._support.source_text import read_source
from redlab.compilers.builds import Build, Refusal
from redlab.compilers.cpp.request import parse_flags
from redlab.compilers.kernel import Kernel
from redlab.compilers.openmp import device_runtime, toolchain
from redlab.compilers.openmp.front_end import link_openmp
from redlab.errors import CompileError
from redlab.studies.shared.case import Case

FOLDER = COMPILER_OUTPUT / "openmp"
BEFORE = "flang 22.1.8"
AFTER = "MLIR 23's translator"
MISSING_RUNTIME = (
    "LLVM's OpenMP device runtime is missing, so flang's whole kernels were not run, and this page"
    " claims less. To get it, run: redlab fetch"
)
RUNTIME = f"LLVM {device_runtime.LLVM_VERSION}'s device runtime"
DESCRIPTOR_BYTES = 48  # of an array of rank 1
EXTENTS = {1: (4,), 2: (3, 2), 3: (2, 3, 2)}  # of the histogram of each rank
# With more, the teams' records of the largest histogram overrun their buffer (LLVM PR 185460).
MAX_TEAMS = 128

_VERSIONS = {BEFORE: 22, AFTER: 23}
_LEVELS = {"histograms": 2, "one_element": 0}  # of optimisation


def source(name: str) -> str:
    return (FOLDER / f"{name}.f90").read_text()


def ir(name: str, compiler: str, processor: str = "sm_80") -> str:
    """The recorded LLVM IR of a Fortran file. `compiler` is BEFORE or AFTER."""
    return (FOLDER / "ir" / f"{name}-{processor}-{_VERSIONS[compiler]}.ll").read_text()


def ir_from(build: Build, name: str) -> str:
    """The LLVM IR that a build of LLVM makes of one of our Fortran files.

    A build without flang translates flang 22's MLIR. The IR is not optimised, so the helpers are
    still functions of their own.
    """
    try:
        flang = toolchain.find_compiler("flang", build.tool("flang"))
    except CompileError:
        return _translated(build, (FOLDER / "ir" / f"{name}.mlir").read_text())
    return toolchain.emit_ir(flang, read_source(FOLDER / f"{name}.f90", ""), parse_flags("-O0"))


def _translated(build: Build, mlir: str) -> str:
    try:
        return build.to_llvm_ir(mlir)
    except Refusal as refusal:
        if "kernel_type" not in refusal.diagnostic:
            raise
    # MLIR 24 no longer works out a region's mode by itself.
    return build.to_llvm_ir(mlir.replace("omp.target ", "omp.target kernel_type(generic) "))


@functools.lru_cache(maxsize=16)
def _kernel(text: str, name: str, entry: str) -> Kernel:
    return link_openmp(text, entry, source=FOLDER / f"{name}.f90", level=_LEVELS[name])


def histogram(text: str, rank: int, teams: int) -> Case:
    """The reduction into an array of this rank. `text` is the IR of histograms.f90."""
    numbers = np.arange(1, 1001)
    extents = EXTENTS[rank]
    wanted = np.bincount(numbers % math.prod(extents), numbers).astype(np.int32)
    return Case(
        _kernel(text, "histograms", f"rank{rank}"),
        lambda grid, block: (np.zeros(extents, np.int32, order="F"),),
        lambda bins: (bins.ravel("F"), wanted),
        min(teams, MAX_TEAMS),
    )


def one_element(text: str, teams: int) -> Case:
    """The sum that PR 181359 reports. `text` is the IR of one_element.f90."""
    return Case(
        _kernel(text, "one_element", "one_element"),
        lambda grid, block: (np.zeros(1, np.int32),),
        lambda total: (total, np.int32(100 * 4422)),
        min(teams, MAX_TEAMS),
    )
