"""Bugs in MLIR's passes, and one in the NVPTX back end. Each is judged by running PTX."""

import functools
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from redlab.compilers.builds import Build
from redlab.compilers.loaded import load_ptx
from redlab.compilers.openmp.programs import run
from redlab.model.launch import Dim3
from redlab.runtime.launching import check
from redlab.studies.new_bugs.bug import Bug, Sighting, refusal_in, require_compiled, sighting_in
from redlab.studies.new_bugs.in_openmp import run_many_teams
from redlab.studies.new_bugs.outlining import LOOPS_TO_GPU, OUTLINE, LeftAsItWas, launch_of
from redlab.studies.new_bugs.rocdl import TO_ROCDL, with_nvidia_intrinsics
from redlab.studies.shared.case import Case, CaseOutcome, whole_numbers
from redlab.studies.subgroup_reduce.model import cluster_results

_PATTERNS = "test-gpu-subgroup-reduce-lowering{expand-to-shuffles}"
_LAUNCH = "// The passes chose this grid and block: "
_DECLINED = "the pass declines to convert the loops"
# How versions 22, 21 and 19 reject what their own lowering made
_INVALID_LOWERING = r"'nvvm\.shfl\.sync' op|creating the llvm::Module|'llvm\.lshr' op"
ROCDL_THREADS = 20


def _compile_after(passes: str) -> Callable[[Build, str], str]:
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


def _judge_loop(ptx: str) -> Sighting:
    outcome = sums_in_place(ptx, rows=8).run(64)
    return sighting_in(outcome, "race" in outcome.report.kinds)


def _convert_loops(build: Build, mlir: str) -> str:
    """The PTX for `scf.parallel` loops, under a comment with the launch that the passes chose."""
    outlined = build.run_passes(mlir, LOOPS_TO_GPU)
    try:
        return f"{_LAUNCH}{json.dumps(launch_of(outlined))}\n{build.to_ptx(outlined)}"
    except LeftAsItWas:
        return _DECLINED


def _judge_parallel(ptx: str, rows: int = 1, initial: int = 0) -> Sighting:
    require_compiled(ptx)
    if ptx == _DECLINED:
        return Sighting(False, _DECLINED)
    grid, block = json.loads(ptx.partition("\n")[0].removeprefix(_LAUNCH))
    x = whole_numbers((rows, 32), "int32")
    out = np.zeros(rows, "int32")
    outcome = CaseOutcome(check(load_ptx(ptx), grid, block, (x, out)), out, initial + x.sum(axis=1))
    return sighting_in(outcome, not outcome.is_right)


def _through_rocdl(build: Build, mlir: str) -> str:
    lowered = build.run_passes(mlir, TO_ROCDL.format(options="use-bare-ptr-memref-call-conv=1"))
    return build.to_ptx(with_nvidia_intrinsics(lowered))


def sweep_rocdl(sizes: Iterable[Dim3]) -> Any:
    return sums_in_place(ROCDL.stored_path.read_text()).sweep(sizes)


def _judge_rocdl(ptx: str) -> Sighting:
    outcome = sums_in_place(ptx).run(ROCDL_THREADS)
    return sighting_in(outcome, not outcome.is_right)


def _judge_refusal(output: str, diagnostic: str, dtype: str) -> Sighting:
    if (refusal := refusal_in(output)) and re.search(diagnostic, refusal):
        return Sighting(True, refusal)
    return sighting_in(sums_in_place(output, dtype).run(32), False)


def _judge_cluster(output: str) -> Sighting:
    if (refusal := refusal_in(output)) and re.search(r"cluster (size|stride)", refusal):
        return Sighting(False, refusal)
    case = sums_in_place(output, total=lambda x: cluster_results(x.T, "sum", 8, 8).T)
    outcome = case.run(32)
    return sighting_in(outcome, not outcome.is_right)


def _through_back_end(build: Build, ir: str) -> str:
    """Compile LLVM IR to PTX with clang, which has llc's back end and is more often installed."""
    target = ["--target=nvptx64-nvidia-cuda", "-march=sm_80", "-nogpulib"]
    version = ["-Xclang", "-target-feature", "-Xclang", "+ptx78"]
    options = ["-O2", "-S", "-fno-crash-diagnostics", "-x", "ir", "-", "-o", "-"]
    return run([build.tool("clang"), *target, *version, *options], given=ir)


def _judge_acquire(ptx: str) -> Sighting:
    require_compiled(ptx)
    value, flag, out = np.zeros((3, 1), "int32")
    outcome = CaseOutcome(check(load_ptx(ptx), 2, 1, (value, flag, out)), out, np.array([42]))
    return sighting_in(outcome, "race" in outcome.report.kinds)


LOOP_RACE = Bug(
    file="loop_race.mlir",
    title="gpu.all_reduce in a loop races on slot 0",
    cause="Slot 0 of the shared buffer holds the total, and is also warp 0's slot in the next round."
    " No barrier lies between one round's last read of it and the next round's first write.",
    confidence="high",
    grounds="The PTX is unedited, and the wrong sum needs only that warp 0 runs ahead.",
    compile=_compile_after(""),
    judge=_judge_loop,
    stored_as=".ptx",
)
OPENACC_LOOP_RACE = Bug(
    file="openacc_loop_race.mlir",
    title="An OpenACC array reduction runs into gpu.all_reduce's race on slot 0",
    cause="acc-cg-to-gpu emits a loop with one gpu.all_reduce for each item of the array, and no"
    " barrier. PR 235099 uses that loop for more launches.",
    confidence="high",
    grounds="The PTX is unedited. No build that we have includes PR 235099 itself.",
    compile=_compile_after(f"func.func(acc-cg-to-gpu),{OUTLINE}"),
    judge=_judge_loop,
    stored_as=".ptx",
)
INITIAL_VALUE = Bug(
    file="initial_value.mlir",
    title="convert-parallel-loops-to-gpu drops the initial value",
    cause="The pass replaces scf.reduce by gpu.all_reduce, and never uses the loop's init operand.",
    confidence="high",
    grounds="The constant is missing from the pass's own output, so no schedule is involved.",
    compile=_convert_loops,
    judge=functools.partial(_judge_parallel, initial=1000),
    stored_as=".ptx",
)
ROWS_MIXED = Bug(
    file="rows_mixed.mlir",
    title="convert-parallel-loops-to-gpu adds up different rows",
    cause="gpu.all_reduce spans the whole block, also where an outer loop is mapped to thread_y and"
    " the block holds several reductions.",
    confidence="high",
    grounds="The pass accepts the mapping and changes the result. Upstream may choose to refuse it.",
    compile=_convert_loops,
    judge=functools.partial(_judge_parallel, rows=2),
    stored_as=".ptx",
)
BLOCKS_NOT_COMBINED = Bug(
    file="blocks_not_combined.mlir",
    title="convert-parallel-loops-to-gpu does not reduce across blocks",
    cause="gpu.all_reduce spans one block. Where the reducing loop is mapped to blocks, each block"
    " stores its own element as the total.",
    confidence="high",
    grounds=ROWS_MIXED.grounds,
    compile=_convert_loops,
    judge=_judge_parallel,
    stored_as=".ptx",
)
ROCDL = Bug(
    file="rocdl_partial_wave.mlir",
    title="gpu.all_reduce through ROCDL is wrong for most block sizes",
    cause="The lowering of gpu.shuffle takes (lane + width) & -width as the first lane that is out"
    " of range. That needs a power of two, but gpu.all_reduce passes the number of active lanes.",
    confidence="medium",
    grounds="The arithmetic is the compiler's, but it ran with NVIDIA's intrinsics in place of AMD's,"
    " for waves of 32 lanes, and never on AMD's own instructions.",
    compile=_through_rocdl,
    judge=_judge_rocdl,
    stored_as=".ptx",
)
NARROW_TYPE = Bug(
    file="narrow_all_reduce.mlir",
    title="gpu.all_reduce of a narrow type lowers to invalid code",
    cause="The lowering shuffles the value as it is, and nvvm.shfl.sync takes only 32 bits.",
    confidence="high",
    grounds="A pass turns valid input into an operation that MLIR's own verifier rejects.",
    compile=_compile_after(""),
    judge=functools.partial(_judge_refusal, diagnostic=_INVALID_LOWERING, dtype="int16"),
    stored_as=".txt",
)
WIDE_TYPE = Bug(
    file="wide_subgroup_reduce.mlir",
    title="gpu.subgroup_reduce of a 64-bit type is not lowered",
    cause="The patterns that PR 209098 relies on leave a type alone if it is wider than a shuffle.",
    confidence="medium",
    grounds="The refusal is certain, but upstream may call it a missing feature.",
    compile=_compile_after(_PATTERNS),
    judge=functools.partial(
        _judge_refusal, diagnostic=r"legalize.*gpu\.subgroup_reduce", dtype="int64"
    ),
    stored_as=".txt",
)
CLUSTER_STRIDE = Bug(
    file="cluster_stride.mlir",
    title="A cluster that spans more than the warp counts each lane twice",
    cause="The patterns check the cluster's size against the warp's, but not size times stride. PTX"
    " keeps five bits of a shuffle's offset, so with an offset of 32 each lane adds itself.",
    confidence="medium",
    grounds="The wrong sum is certain, but upstream may call the input invalid. It is not diagnosed.",
    compile=_compile_after(_PATTERNS),
    judge=_judge_cluster,
    stored_as=".ptx",
)
DROPPED_ACQUIRE = Bug(
    file="dropped_acquire.ll",
    title="llc drops the acquire of an atomic update",
    cause="The NVPTX back end emits a relaxed atom for atomicrmw, whatever its ordering. OpenMP's"
    " runtime relies on that acquire once there are more than 1,024 teams.",
    confidence="high",
    grounds="The ordering is missing from the PTX, and LLVM 23 emits it. We have not seen a GPU"
    " return the stale value.",
    upstream="LLVM 23",
    compile=_through_back_end,
    judge=_judge_acquire,
    stored_as=".ptx",
    run_with_runtime=run_many_teams,
)
