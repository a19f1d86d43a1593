"""Bugs in MLIR's passes, and one in the NVPTX back end. Each is judged by running PTX."""

from functools import partial

from redlab.studies.new_bugs import mlir_checks
from redlab.studies.new_bugs.bug import Bug, Workaround
from redlab.studies.new_bugs.openmp_checks import MANY_TEAMS, run_many_teams
from redlab.studies.new_bugs.outlining import OUTLINE

_PATTERNS = "test-gpu-subgroup-reduce-lowering{expand-to-shuffles}"
_ONLY_A_TEST_PASS = (
    "Before PR 209098 only a test pass applies these patterns, and of our builds only Debian's has"
    " the test passes."
)
# How versions 22, 21 and 19 reject what their own lowering made
_INVALID_LOWERING = r"'nvvm\.shfl\.sync' op|creating the llvm::Module|'llvm\.lshr' op"

LOOP_RACE = Bug(
    file="loop_race.mlir",
    title="An all-reduce in a loop races on slot 0",
    part="MLIR",
    cause="`gpu.all_reduce` leaves its total in slot 0 of a shared buffer, which is also where warp"
    " 0 puts its own sum in the next round. No barrier lies between one round's last read of that"
    " slot and the next round's first write.",
    confidence="high",
    grounds="The PTX is unedited, and the wrong sum needs only that warp 0 runs ahead.",
    remark="This is not the bug of PR 221532, which does not occur with two warps. That PR's guard"
    " leaves the race. The warning of a race within warp 0 is another matter: the barrier leaves it,"
    " and the guard removes it.",
    compile=mlir_checks.compile_after(""),
    judge=mlir_checks.judge_loop,
    stored_as=".ptx",
    workaround=Workaround(
        advice="Put one more barrier, a `gpu.barrier`, after the all-reduce.",
        run=mlir_checks.run_loop,
    ),
)
OPENACC_LOOP_RACE = Bug(
    file="openacc_loop_race.mlir",
    title="An OpenACC array reduction races on slot 0",
    part="MLIR",
    cause="For an array, the pass `acc-cg-to-gpu` emits a loop with one `gpu.all_reduce` for each"
    " item, and no barrier. So one round's total is overwritten by the next round, although nobody"
    " wrote such a loop.",
    confidence="high",
    grounds="The PTX is unedited.",
    remark="PR 235099 uses that loop for more launches. No build that we have includes that PR.",
    compile=mlir_checks.compile_after(f"func.func(acc-cg-to-gpu),{OUTLINE}"),
    judge=mlir_checks.judge_loop,
    stored_as=".ptx",
    workaround=Workaround(
        advice="Reduce the items one at a time as scalars, with a `gpu.barrier` after each.",
        run=mlir_checks.run_loop,
    ),
)
NARROW_TYPE = Bug(
    file="narrow_all_reduce.mlir",
    title="An all-reduce of 8 or 16 bits does not compile",
    part="MLIR",
    cause="The lowering of `gpu.all_reduce` shuffles the value as it is. But `nvvm.shfl.sync` takes"
    " only 32 bits, so MLIR rejects its own output.",
    confidence="high",
    grounds="A pass turns valid input into an operation that MLIR's own verifier rejects.",
    compile=mlir_checks.compile_after(""),
    judge=partial(mlir_checks.judge_refusal, diagnostic=_INVALID_LOWERING, dtype="int16"),
    stored_as=".txt",
    workaround=Workaround(
        advice="Extend the value to 32 bits, reduce that, and truncate the result.",
        run=partial(mlir_checks.run_warp, dtype="int16"),
    ),
)
WIDE_TYPE = Bug(
    file="wide_subgroup_reduce.mlir",
    title="A subgroup reduction of 64 bits does not compile",
    part="MLIR",
    cause="The patterns that expand `gpu.subgroup_reduce` to shuffles, on which PR 209098 relies,"
    " skip a type that is wider than a shuffle. Nothing else lowers it, so the conversion fails.",
    confidence="medium",
    grounds="The refusal is certain, but upstream may call it a missing feature.",
    remark=_ONLY_A_TEST_PASS,
    compile=mlir_checks.compile_after(_PATTERNS),
    judge=partial(
        mlir_checks.judge_refusal, diagnostic=r"legalize.*gpu\.subgroup_reduce", dtype="int64"
    ),
    stored_as=".txt",
    workaround=Workaround(
        advice="Write the five steps out with `gpu.shuffle xor`, which does take 64 bits.",
        run=partial(mlir_checks.run_warp, dtype="int64"),
    ),
)
CLUSTER_STRIDE = Bug(
    file="cluster_stride.mlir",
    title="A cluster wider than the warp counts each lane twice",
    part="MLIR",
    cause="`gpu.subgroup_reduce` can sum a cluster of `size` lanes that lie `stride` apart, and"
    " nothing checks that size times stride fits in the warp. PTX keeps five bits of a shuffle's"
    " offset, so at an offset of 32 each lane adds itself.",
    confidence="medium",
    grounds="The wrong sum is certain, but upstream may call the input invalid. It is not diagnosed.",
    remark=_ONLY_A_TEST_PASS,
    compile=mlir_checks.compile_after(_PATTERNS),
    judge=mlir_checks.judge_cluster,
    stored_as=".ptx",
    workaround=Workaround(
        advice="Keep size times stride at 32 or less: here, `cluster(size = 4, stride = 8)`.",
        run=mlir_checks.run_cluster,
    ),
)
ROCDL = Bug(
    file="rocdl_partial_wave.mlir",
    title="An all-reduce for AMD is wrong at most block sizes",
    part="MLIR",
    cause="The lowering of `gpu.shuffle` to ROCDL, MLIR's dialect for AMD, takes"
    " `(lane + width) & -width` as the first lane that is out of range. That needs a power of two,"
    " but `gpu.all_reduce` passes the number of active lanes.",
    confidence="medium",
    grounds="The arithmetic is the compiler's, but it ran with NVIDIA's intrinsics in place of AMD's,"
    " for waves of 32 lanes, and never on AMD's own instructions.",
    rests_on="edit",
    compile=mlir_checks.through_rocdl,
    judge=mlir_checks.judge_rocdl,
    stored_as=".ptx",
    workaround=Workaround(
        advice="Round the block up to a power of two, and let the extra threads add zero.",
        run=mlir_checks.run_padded,
    ),
)
INITIAL_VALUE = Bug(
    file="initial_value.mlir",
    title="A parallel loop loses its initial value",
    part="MLIR",
    cause="`convert-parallel-loops-to-gpu` replaces `scf.reduce` by `gpu.all_reduce`, which combines"
    " only what the threads hold. The loop's `init` operand is never used.",
    confidence="high",
    grounds="The constant is missing from the pass's own output, so no schedule is involved.",
    compile=mlir_checks.convert_loops,
    judge=partial(mlir_checks.judge_parallel, initial=1000),
    stored_as=".ptx",
    workaround=Workaround(
        advice="Start the sum from zero, and add the initial value after the loop.",
        run=partial(mlir_checks.run_parallel, initial=1000),
    ),
)
ROWS_MIXED = Bug(
    file="rows_mixed.mlir",
    title="Rows that share a block are added together",
    part="MLIR",
    cause="`convert-parallel-loops-to-gpu` sums each row with a `gpu.all_reduce`, which spans the"
    " whole block. If the loop over rows is mapped to `thread_y`, a block holds several rows, and"
    " each gets the sum of them all.",
    confidence="high",
    grounds="The pass accepts the mapping and changes the result. Upstream may choose to refuse it.",
    compile=mlir_checks.convert_loops,
    judge=partial(mlir_checks.judge_parallel, rows=2),
    stored_as=".ptx",
    workaround=Workaround(
        advice="Map the loop over rows to `block_x`, so that each row has a block to itself.",
        run=partial(mlir_checks.run_parallel, rows=2),
    ),
)
BLOCKS_NOT_COMBINED = Bug(
    file="blocks_not_combined.mlir",
    title="A parallel loop over blocks is never summed",
    part="MLIR",
    cause="The `gpu.all_reduce` that `convert-parallel-loops-to-gpu` emits spans only one block. If"
    " the reducing loop is mapped to blocks, each block stores its own item as the total, and the"
    " last store wins.",
    confidence="high",
    grounds=ROWS_MIXED.grounds,
    compile=mlir_checks.convert_loops,
    judge=mlir_checks.judge_parallel,
    stored_as=".ptx",
    workaround=Workaround(
        advice="Map the reducing loop to `thread_x`, which suits a loop that fits in one block.",
        run=mlir_checks.run_parallel,
    ),
)
DROPPED_ACQUIRE = Bug(
    file="dropped_acquire.ll",
    title="An atomic update loses its acquire",
    part="llc",
    cause="The back end emits a relaxed `atom` for an `atomicrmw`, whatever ordering the IR asks"
    " for. A thread that waits for a flag in that way may then read stale data behind the flag.",
    confidence="high",
    grounds="The ordering is missing from the PTX, and LLVM 23 emits it. We have not seen a GPU"
    " return the stale value.",
    remark="OpenMP's runtime relies on that acquire once there are more than 1,024 teams.",
    fixed_by=179553,
    compile=mlir_checks.compile_acquire,
    judge=mlir_checks.judge_acquire,
    stored_as=".ptx",
    run_with_runtime=run_many_teams,
    runtime_input=MANY_TEAMS,
    workaround=Workaround(
        advice="Put a `fence acquire` between the atomic update and the read.",
        compile=mlir_checks.through_clang,
        run=mlir_checks.run_acquire,
    ),
)
