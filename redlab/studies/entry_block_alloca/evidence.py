"""What flang's own output shows of PR 181359."""

from collections.abc import Sequence
from typing import Any

from redlab.compilers.openmp.device_runtime import has_runtime
from redlab.model.launch import Dim3
from redlab.studies.entry_block_alloca import compiled
from redlab.studies.entry_block_alloca.compiled import probe
from redlab.studies.entry_block_alloca.picture import frame_panel
from redlab.studies.shared import flang_output
from redlab.studies.shared.case import Case
from redlab.studies.shared.flang_output import AFTER, BEFORE, DESCRIPTOR_BYTES
from redlab.studies.shared.lesson import CompilerRuns
from redlab.studies.shared.panels import draw_panels
from redlab.studies.shared.powers_of_two import shuffles_by_powers_of_two
from redlab.views import charts
from redlab.views.claims import Claim

__all__ = ["probe", "run_flang"]

_THREADS = 64  # of the runs that are described
_IRREGULAR_THREADS = 96  # of the run that shows the second fault


def run_flang(shapes: Sequence[Dim3], teams: int, seed: int) -> CompilerRuns:
    """Run flang's stored int32 sum before and after the fix, in teams of these shapes' sizes.

    llc's own hoisting of allocas is turned off in the combiners, and the launch reserves only the
    static frames. Without LLVM's device runtime, the IR is only read.
    """
    old_ir = flang_output.ir("one_element", BEFORE)
    new_ir = flang_output.ir("one_element", AFTER)
    claims = _claims_about_ir(old_ir, new_ir)
    late = "\n".join(compiled.late_allocas(old_ir)[0])
    listings = {
        "The Fortran that we compiled": flang_output.source("one_element"),
        "The allocas outside the first combiner's entry block": late,
    }
    if not has_runtime():
        return CompilerRuns(claims, listings, ran=flang_output.MISSING_RUNTIME)

    unhoisted = compiled.without_hoisting(old_ir)
    broken = _without_stack(unhoisted, teams)
    fixed = _without_stack(compiled.without_hoisting(new_ir), teams)
    hoisted = _without_stack(old_ir, teams)
    sizes = charts.as_sizes(shapes)
    before = broken.sweep(sizes)
    after = fixed.sweep(sizes)
    unedited = hoisted.sweep(sizes)
    overflow = broken.run(_THREADS, seed)
    right = fixed.run(_THREADS, seed)
    dangling = fixed.run(_IRREGULAR_THREADS)
    is_right = (after.verdict == "clean") & after.correct
    claims += [
        Claim(
            overflow.report.kinds == ["stack-overflow"]
            and all("stack-overflow" in kinds for kinds in before.kinds)
            and not before.correct.any(),
            "With llc's hoisting turned off, the combiner overflows the stack at every team size,"
            " and the sum is lost.",
            "bug",
            "edit",
            BEFORE,
        ),
        Claim(
            right.holds and not after.stack_bytes.any(),
            f"The fixed kernel takes no dynamic stack at any size, and {_THREADS} threads give"
            f" {right.got[0]}. It needs no edit, having nothing to hoist.",
            "fix",
            "compiler",
            AFTER,
        ),
        Claim(
            hoisted.run(_THREADS, seed).holds and unedited.kinds.equals(after.kinds),
            "With llc's hoisting left on, the bug does not show: the fix changes no verdict.",
            "",
            "compiler",
            BEFORE,
        ),
        Claim(
            dangling.report.kinds == ["uninitialized"]
            and (is_right == after.threads.map(shuffles_by_powers_of_two)).all(),
            "The second fault spares a team exactly when its warps, and the lanes of its last"
            " warp, both number a power of two.",
            "",
            "compiler",
            AFTER,
        ),
    ]
    listings |= {
        "What the checker says with hoisting turned off": str(overflow),
        "The second fault: the helper's IR": compiled.taking_over(new_ir),
        "The second fault: what the checker says": str(dangling),
    }
    if (amd := compiled.gfx90a_table()) is not None:
        claims += _claims_about_gfx90a(*amd.itertuples())
        listings["What the back end says of the stack for gfx90a"] = amd.set_index(
            "compiler"
        ).T.to_string()
    # With stack to spare, the run goes on to use both temporaries.
    roomy = flang_output.one_element(unhoisted, teams=1).traced(2, None)
    remark = "" if is_right.all() else ". What fails after the fix is a second fault"
    return CompilerRuns(
        claims,
        listings,
        draw_panels({BEFORE: frame_panel(roomy, DESCRIPTOR_BYTES)}),
        before,
        after,
        f"Before the fix, a team of any size overflows{remark}",
        "flang 22's int32 sum with LLVM's device runtime, then MLIR 23's, which has the fix,"
        f" with llc's own hoisting turned off in the combiners{remark}",
        (unedited, after),
    )


def _without_stack(ir: str, teams: int) -> Case:
    return flang_output.one_element(ir, teams).with_options(stack_bytes=0)


def _claims_about_ir(old_ir: str, new_ir: str) -> list[Claim]:
    elsewhere = compiled.late_allocas_elsewhere(new_ir)
    return [
        Claim(
            list(map(len, compiled.late_allocas(old_ir))) == [2, 2],
            "Before the fix, each of the two combiners has two allocas outside its entry block.",
            "bug",
            "compiler",
            BEFORE,
        ),
        Claim(
            compiled.late_allocas(new_ir) == [[], []] and elsewhere,
            "After it, neither has any. Other functions, which the PR leaves alone, still have"
            f" {elsewhere}.",
            "fix",
            "compiler",
            AFTER,
        ),
    ]


def _claims_about_gfx90a(was: Any, now: Any) -> list[Claim]:
    """What follows from the two rows of `compiled.gfx90a_table`."""
    growth = now.kernel_fixed_bytes - was.kernel_fixed_bytes
    return [
        Claim(
            was.combiner_has_dynamic_stack,
            "For AMD's gfx90a, where nothing hoists, the combiner has a dynamic stack.",
            "bug",
            "compiler",
            BEFORE,
        ),
        Claim(
            not now.combiner_has_dynamic_stack and growth > 0 and now.kernel_uses_dynamic_stack,
            f"After the fix it has none, and the kernel's fixed size grows by {growth} bytes. The"
            " kernel's own flag uses_dynamic_stack stays set, for its other functions.",
            "fix",
            "compiler",
            AFTER,
        ),
    ]
