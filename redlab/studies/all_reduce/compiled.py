"""LLVM PR 221532 on real compilers: a float32 sum with `gpu.all_reduce`."""

from typing import Any

import numpy as np

from redlab._support.bundle import COMPILER_OUTPUT
from redlab.compilers.builds import Build
from redlab.compilers.kernel import Kernel
from redlab.compilers.loaded import load_ptx
from redlab.errors import CompileError
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import MAX_BLOCK_THREADS, Dim3
from redlab.studies.all_reduce.model import revealing_input
from redlab.studies.shared import recorded
from redlab.studies.shared.case import Case, whole_numbers

UNEDITED = ("block_sum_22", "block_sum_24")
EDITED = "block_sum_22_guarded"
LOOP_THREADS = 64  # the one block size that loop_race.mlir takes
_LOOP_ROUNDS = 8


def source() -> str:
    return (recorded.FOLDER / "block_sum.mlir").read_text()


def compile_with(build: Build) -> str:
    return build.to_ptx(source(), "lower-affine")


def _case(kernel: Kernel) -> Case:
    def arguments(grid: Dim3, block: Dim3) -> tuple[Any, ...]:
        x = revealing_input(block, "sum", "float32")
        return x, np.zeros_like(x)

    return Case(kernel, arguments, lambda x, out: (out, x.sum()))


def unedited() -> dict[str, Case]:
    """Each compiler's own output, by the compiler's version."""
    return {recorded.version_of(file): _case(recorded.kernel(file)) for file in UNEDITED}


def edited() -> tuple[str, Case]:
    """The compiler's version, and its output with the store guarded as in the PR."""
    return recorded.version_of(EDITED), _case(recorded.kernel(EDITED))


def in_a_loop(*, is_edited: bool) -> Case:
    """LLVM 22's output for a loop of int32 sums, each of which replaces a row by its total.

    If `is_edited`, the store is guarded as in the PR.
    """
    if is_edited:
        kernel = recorded.kernel("loop_race_22_guarded")
    else:
        kernel = load_ptx(COMPILER_OUTPUT / "new-bugs" / "output" / "loop_race.ptx")
    rows = whole_numbers((_LOOP_ROUNDS, LOOP_THREADS), np.int32)
    totals = rows.sum(axis=1, keepdims=True)
    return Case(kernel, lambda grid, block: (rows.copy(),), lambda data: (data, totals))


def probe(build: Build) -> tuple[bool, str]:
    """Whether a build has the bug, and what was seen. Every number of warps is run."""
    case = _case(load_ptx(compile_with(build)))
    runs = [case.run(size, seed=1) for size in range(WARP_LANES, MAX_BLOCK_THREADS + 1, WARP_LANES)]
    if conflicts := sum("store-conflict" in run.report.kinds for run in runs):
        return True, f"lanes store different totals at {conflicts} of {len(runs)} warp counts."
    for run in runs:
        if not run.holds:
            raise CompileError(f"its kernel is {run.report.verdict}, with the {run.comparison}")
    return False, f"its kernel is clean and right at all {len(runs)} warp counts."
