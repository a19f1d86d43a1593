"""Compile, run and judge the inputs of the bugs in MLIR and in the NVPTX back end."""

import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from redlab.compilers.builds import Build
from redlab.compilers.loaded import load_ptx
from redlab.compilers.openmp.programs import run
from redlab.errors import CompileError
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import Dim3
from redlab.runtime.launching import check
from redlab.studies.new_bugs.bug import FOLDER, Sighting, refusal_in, require_compiled, sighting_in
from redlab.studies.new_bugs.outlining import LOOPS_TO_GPU, LeftAsItWas, launch_of
from redlab.studies.new_bugs.rocdl import TO_ROCDL, with_nvidia_intrinsics
from redlab.studies.shared.case import Case, CaseOutcome, whole_numbers

CLUSTER_STRIDE = 8  # in cluster_stride.mlir
ROCDL_THREADS = 20
ACQUIRE_AS_MLIR = FOLDER / "inputs" / "dropped_acquire.mlir"

_LAUNCH = "// The passes chose this grid and block: "
_DECLINED = "the pass declines to convert the loops"


def compile_after(passes: str) -> Callable[[Build, str], str]:
    """A bug's `compile` function that runs these passes, and then lowers to PTX."""
    return lambda build, mlir: build.to_ptx(mlir, passes)


def sums_in_place(
    ptx: str, dtype: str = "int32", rows: int = 1, total: Callable[..., Any] | None = None
) -> Case:
    """The launch of a kernel that replaces each item of a row by the row's sum.

    `total`, if given, computes the right results from the rows instead.
    """
    require_compiled(ptx)

    def arguments(grid: Dim3, block: Dim3) -> tuple[np.ndarray]:
        return (whole_numbers((rows, block[0]), dtype),)

    def answers(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        before = whole_numbers(data.shape, dtype)
        return data, total(before) if total else before.sum(axis=1, keepdims=True)

    return Case(load_ptx(ptx), arguments, answers)


def run_loop(ptx: str) -> CaseOutcome:
    return sums_in_place(ptx, rows=8).run(64, trace=True)


def judge_loop(ptx: str) -> Sighting:
    outcome = run_loop(ptx)
    return sighting_in(outcome, "race" in outcome.report.kinds)


def convert_loops(build: Build, mlir: str) -> str:
    """The PTX for `scf.parallel` loops, under a comment with the launch that the passes chose."""
    outlined = build.run_passes(mlir, LOOPS_TO_GPU)
    try:
        return f"{_LAUNCH}{json.dumps(launch_of(outlined))}\n{build.to_ptx(outlined)}"
    except LeftAsItWas:
        return _DECLINED


def run_parallel(ptx: str, rows: int = 1, initial: int = 0) -> CaseOutcome:
    grid, block = json.loads(ptx.partition("\n")[0].removeprefix(_LAUNCH))
    x = whole_numbers((rows, 32), "int32")
    out = np.zeros(rows, "int32")
    report = check(load_ptx(ptx), grid, block, (x, out), trace=True)
    return CaseOutcome(report, out, initial + x.sum(axis=1))


def judge_parallel(ptx: str, rows: int = 1, initial: int = 0) -> Sighting:
    require_compiled(ptx)
    if ptx == _DECLINED:
        return Sighting(False, _DECLINED)
    outcome = run_parallel(ptx, rows, initial)
    return sighting_in(outcome, not outcome.is_right)


def through_rocdl(build: Build, mlir: str) -> str:
    lowered = build.run_passes(mlir, TO_ROCDL.format(options="use-bare-ptr-memref-call-conv=1"))
    return build.to_ptx(with_nvidia_intrinsics(lowered))


def judge_rocdl(ptx: str) -> Sighting:
    outcome = sums_in_place(ptx).run(ROCDL_THREADS)
    return sighting_in(outcome, not outcome.is_right)


def run_padded(ptx: str) -> CaseOutcome:
    """Run a whole wave, which should sum the first items and leave the others as they are."""

    def total(rows: np.ndarray) -> np.ndarray:
        has_item = np.arange(WARP_LANES) < ROCDL_THREADS
        return np.where(has_item, rows[:, has_item].sum(), rows)

    return sums_in_place(ptx, total=total).run(WARP_LANES)


def run_warp(ptx: str, dtype: str) -> CaseOutcome:
    return sums_in_place(ptx, dtype).run(WARP_LANES)


def judge_refusal(output: str, diagnostic: str, dtype: str) -> Sighting:
    if (refusal := refusal_in(output)) and re.search(diagnostic, refusal):
        return Sighting(True, refusal)
    return sighting_in(run_warp(output, dtype), False)


def run_cluster(ptx: str) -> CaseOutcome:
    def total(rows: np.ndarray) -> np.ndarray:
        sums = rows.reshape(-1, CLUSTER_STRIDE).sum(axis=0)
        return np.resize(sums, rows.shape)

    return sums_in_place(ptx, total=total).run(WARP_LANES, trace=True)


def judge_cluster(output: str) -> Sighting:
    if (refusal := refusal_in(output)) and re.search(r"cluster (size|stride)", refusal):
        return Sighting(False, refusal)
    outcome = run_cluster(output)
    return sighting_in(outcome, not outcome.is_right)


def through_clang(build: Build, ir: str) -> str:
    """Compile LLVM IR to PTX with clang, which has llc's back end and is more often installed."""
    target = ["--target=nvptx64-nvidia-cuda", "-march=sm_80", "-nogpulib"]
    version = ["-Xclang", "-target-feature", "-Xclang", "+ptx78"]
    options = ["-O2", "-S", "-fno-crash-diagnostics", "-x", "ir", "-", "-o", "-"]
    return run([build.tool("clang"), *target, *version, *options], given=ir)


def compile_acquire(build: Build, ir: str) -> str:
    """Compile dropped_acquire.ll. A build without clang gets the same kernel as MLIR."""
    try:
        build.tool("clang")
    except CompileError:
        return build.to_ptx(ACQUIRE_AS_MLIR.read_text())
    return through_clang(build, ir)


def run_acquire(ptx: str, schedules: int | None = 1) -> CaseOutcome:
    """By default the writer runs first. In the reverse order the reader spins, which is slow."""
    require_compiled(ptx)
    value, flag, out = np.zeros((3, 1), "int32")
    report = check(load_ptx(ptx), 2, 1, (value, flag, out), schedules=schedules)
    return CaseOutcome(report, out, np.array([42]))


def judge_acquire(ptx: str) -> Sighting:
    outcome = run_acquire(ptx, schedules=None)
    return sighting_in(outcome, "race" in outcome.report.kinds)
