"""Bugs in clang's and flang's OpenMP code, and in the optimiser for it."""

from functools import partial

from redlab.studies.new_bugs import openmp_checks
from redlab.studies.new_bugs.bug import FOLDER, Bug, Workaround

_INPUTS = FOLDER / "inputs"


def _linked_workaround(file: str, advice: str, teams: int, threads: int, total: int) -> Workaround:
    """A workaround that only the linker with the bug can confirm. Its region counts to `total`."""
    return Workaround(
        advice=advice,
        compile=openmp_checks.linked(FOLDER / "workarounds" / file),
        run=partial(openmp_checks.count, teams=teams, threads=threads, total=total),
        stored_as=None,
    )


HALF_SUM = Bug(
    file="half_sum.c",
    title="A half-precision sum comes out as NaN",
    part="clang",
    cause="After each shuffle of a `_Float16`, the runtime's 4-byte result is stored whole into a"
    " 2-byte variable. That is undefined, and the optimiser discards the value.",
    confidence="high",
    grounds="The store is in the front end's own IR, and upstream has since fixed it.",
    remark="The checker finds no error, because the optimiser has removed the store that overflows."
    " Only the wrong sum shows the bug. Arrays and structs that end in one or two odd bytes are hit"
    " too.",
    fixed_by=215294,
    compile=partial(openmp_checks.front_end_ir, file="half_sum.c"),
    judge=openmp_checks.judge_half,
    stored_as=".ll",
    run_with_runtime=openmp_checks.run_half,
    workaround=Workaround(
        advice="Keep the sum in a `float`.",
        run=openmp_checks.run_float_sum,
        stored_as=".ll.gz",
    ),
)
MISALIGNED_RECORD = Bug(
    file="misaligned_record.c",
    title="A struct of 7 bytes is copied misaligned",
    part="clang",
    cause="Each team's record is copied to and from the teams' buffer as if it were aligned to 8"
    " bytes, whatever the struct's own alignment. The records lie 7 bytes apart, so the second"
    " team's is not.",
    confidence="high",
    grounds="The alignment is in the front end's own IR, and a GPU faults on a misaligned access.",
    remark="Any struct whose size is not a multiple of 8 is at risk, such as one of three `int`s."
    " The write outside the frame is the bug of the half-precision sum, in the struct's odd bytes.",
    compile=partial(openmp_checks.front_end_ir, file="misaligned_record.c"),
    judge=openmp_checks.judge_record,
    stored_as=".ll",
    run_with_runtime=openmp_checks.run_record,
    workaround=Workaround(
        advice="Give the struct's first member `_Alignas(8)`, which also pads it to 8 bytes.",
        run=openmp_checks.run_aligned_record,
        stored_as=".ll.gz",
    ),
)
MISALIGNED_SHUFFLE = Bug(
    file="misaligned_shuffle.c",
    title="A complex number is shuffled with a misaligned load",
    part="clang",
    cause="A value is shuffled in pieces of 8 bytes, each loaded as if it were aligned to 8. A"
    " `float _Complex`, or an array of small items, is aligned to 4 or less.",
    confidence="high",
    grounds="The alignment is in the front end's own IR. It faults only where the variable happens"
    " to lie at such an address, as at -O0.",
    compile=partial(openmp_checks.front_end_ir, file="misaligned_shuffle.c", level=0),
    judge=openmp_checks.judge_shuffle,
    stored_as=".ll",
    run_with_runtime=openmp_checks.run_shuffle,
    workaround=Workaround(
        advice="Declare the variable with `_Alignas(8)`, which its private copies inherit.",
        run=openmp_checks.run_aligned_complex,
        stored_as=".ll.gz",
    ),
)
BOOL_ARRAY = Bug(
    file="bool_array.c",
    title="A reduction of a boolean array does not compile",
    part="clang",
    cause="For an array of `_Bool`, the host's code compares an `i1` with an `i8` in one `cmpxchg`,"
    " which is invalid IR. With offloading, clang then cannot read its own output, and stops with"
    " 'Invalid record'.",
    confidence="high",
    grounds="LLVM's own parser rejects the front end's output.",
    remark="The workaround's input also has a `target` directive, since the checker runs only code"
    " for a GPU. With that directive alone, clang still stops. An array of two `char`s compiles,"
    " but gives a wrong answer, like a half-precision sum of the same two bytes.",
    compile=openmp_checks.host_ir,
    judge=openmp_checks.judge_exchange,
    stored_as=".ll",
    workaround=Workaround(
        advice="Reduce an array of `int`.",
        compile=partial(openmp_checks.front_end_ir, file="bool_array.c"),
        run=openmp_checks.run_int_array,
        stored_as=".ll.gz",
    ),
)
SMALL_BUFFER = Bug(
    file="small_buffer.f90",
    title="The buffer for an array reduction is too small",
    part="flang",
    cause="For an array, each of the buffer's 1,024 records is given the size of a pointer. The code"
    " that fills the buffer steps by the size of the array, and with enough teams runs off its end.",
    confidence="high",
    grounds="Both sizes are in the front end's own IR, and upstream has since fixed it.",
    remark="flang 22 also has the bug of PR 178934, which causes the run's other findings and its"
    " wrong answer. So fewer teams alone do not mend the sum.",
    fixed_by=185460,
    compile=openmp_checks.fortran_ir,
    judge=openmp_checks.judge_buffer,
    stored_as=".ll",
    run_with_runtime=openmp_checks.run_small_buffer,
    workaround=Workaround(
        advice="Reduce a scalar for each item of the array.",
        compile=partial(openmp_checks.front_end_ir, file="small_buffer.f90"),
        run=openmp_checks.run_scalar_bins,
        stored_as=".ll.gz",
    ),
)
NESTED_PARALLEL = Bug(
    file="nested_parallel.c",
    title="A nested parallel loop in C loses its sum",
    part="OpenMPOpt",
    cause="OpenMPOpt replaces the outer reduction's private variable by its initial zero, although"
    " the inner loop adds to it through a pointer. The first shuffle then sends a constant.",
    confidence="high",
    grounds="The constant is in the optimised IR, and `-openmp-opt-disable` removes it. LLVM's own"
    " `clang-nvlink-wrapper` gives the same wrong sum.",
    remark="The races are in the runtime's records of nested regions. They are not what loses the"
    " sum: without OpenMPOpt they remain, and the sum is right.",
    compile=openmp_checks.linked(_INPUTS / "nested_parallel.c"),
    judge=openmp_checks.judge_nested,
    stored_as=None,
    workaround=_linked_workaround(
        "nested_parallel.c",
        "Drop the inner directive, and give the outer one `collapse(2)`.",
        teams=1,
        threads=32,
        total=10,
    ),
)
NESTED_DO = Bug(
    file="nested_do.f90",
    title="A nested parallel loop in Fortran gives a wrong sum",
    part="OpenMPOpt",
    cause="flang passes a loop's body to the runtime as a callback, so OpenMPOpt misses the parallel"
    " loop in it and marks the kernel as having no nesting. The inner loop then waits for the whole"
    " team, although only some threads reach it.",
    confidence="high",
    grounds="The flag for nesting is 1 in flang's IR and 0 in the PTX, also with LLVM's own"
    " `clang-nvlink-wrapper`. A GPU may hang where the checker goes on to a wrong sum.",
    compile=openmp_checks.linked(_INPUTS / "nested_do.f90"),
    judge=openmp_checks.judge_nested,
    stored_as=None,
    workaround=_linked_workaround(
        "nested_do.f90",
        "Drop the inner directive, and give the outer one `collapse(2)`.",
        teams=1,
        threads=32,
        total=10,
    ),
)
FEWER_THREADS = Bug(
    file="fewer_threads.c",
    title="Idle threads meet a reduction at the wrong barriers",
    part="OpenMPOpt",
    cause="OpenMPOpt turns the kernel into one that all of a team's threads run. The reduction's"
    " barriers count the whole team, so the threads that `num_threads` leaves idle meet them at"
    " other barriers.",
    confidence="medium",
    grounds="PTX leaves that undefined, and those threads go on to read a value that nobody has"
    " written yet. The sum was right in our runs.",
    compile=openmp_checks.linked(_INPUTS / "fewer_threads.c"),
    judge=partial(openmp_checks.judge_barriers, teams=1, total=200),
    stored_as=None,
    workaround=_linked_workaround(
        "fewer_threads.c",
        "Use one combined directive, and size the team with `thread_limit`, not `num_threads`.",
        teams=1,
        threads=64,
        total=200,
    ),
)
LAST_TEAM = Bug(
    file="last_team.f90",
    title="Threads of the last team wait at different barriers",
    part="flang",
    cause="The last team gathers the records with one thread for each, and flang has it do so inside"
    " the parallel region. With 64 teams or more, but fewer than a team has threads, the gathering"
    " warps wait at barriers that the idle warps meet at the region's end.",
    confidence="medium",
    grounds="PTX leaves that undefined. The sum was right in our runs.",
    compile=openmp_checks.linked(_INPUTS / "last_team.f90"),
    judge=partial(openmp_checks.judge_barriers, teams=64, total=10000),
    stored_as=None,
    workaround=_linked_workaround(
        "last_team.f90",
        "Give a team no more threads than there are teams: here, `thread_limit(64)`.",
        teams=64,
        threads=64,
        total=10000,
    ),
)
