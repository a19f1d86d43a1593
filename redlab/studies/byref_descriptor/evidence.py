"""What flang's own output shows of PR 178934."""

from collections.abc import Sequence

from redlab.compilers.openmp.device_runtime import has_runtime
from redlab.model.launch import Dim3
from redlab.studies.byref_descriptor import compiled
from redlab.studies.byref_descriptor.compiled import probe
from redlab.studies.byref_descriptor.picture import FLANG_LAYOUT, descriptor_panel
from redlab.studies.shared import flang_output
from redlab.studies.shared.case import Case
from redlab.studies.shared.flang_output import AFTER, BEFORE, DESCRIPTOR_BYTES
from redlab.studies.shared.lesson import CompilerRuns
from redlab.studies.shared.panels import draw_panels
from redlab.views import charts
from redlab.views.claims import Claim

__all__ = ["probe", "run_flang"]

_THREADS = 64  # of the runs at each rank


def run_flang(shapes: Sequence[Dim3], teams: int, seed: int) -> CompilerRuns:
    """Run flang's stored int32 sums before and after the fix, in teams of these shapes' sizes.

    Without LLVM's device runtime, their IR is only read.
    """
    copied = {c: compiled.copied_bytes(flang_output.ir("one_element", c)) for c in (BEFORE, AFTER)}
    claims = [
        Claim(
            list(copied[BEFORE].values()) == [0] * 3,
            "Before the fix, none of the three helpers copies the old descriptor.",
            "bug",
            "compiler",
            BEFORE,
        ),
        Claim(
            list(copied[AFTER].values()) == [DESCRIPTOR_BYTES] * 3,
            f"After it, all three copy the whole of it, {DESCRIPTOR_BYTES} bytes at rank 1.",
            "fix",
            "compiler",
            AFTER,
        ),
    ]
    listings = {
        "The Fortran that we compiled": flang_output.source("histograms"),
        "What the fix changes in one helper's IR, at -O0": compiled.helper_diff("list-to-global"),
    }
    if not has_runtime():
        return CompilerRuns(claims, listings, ran=flang_output.MISSING_RUNTIME)

    broken = _histograms(BEFORE, teams)
    fixed = _histograms(AFTER, teams)
    sizes = charts.as_sizes(shapes)
    before = broken[0].sweep(sizes)
    after = fixed[0].sweep(sizes)
    broken_runs = [case.run(_THREADS, schedule) for case in broken for schedule in (None, seed)]
    fixed_runs = [case.run(_THREADS, schedule) for case in fixed for schedule in (None, seed)]
    launch = f"with {flang_output.RUNTIME}, in a launch of {broken[0].grid} x {_THREADS} threads"
    claims += [
        Claim(
            all("uninitialized" in run.report.kinds and not run.is_right for run in broken_runs),
            f"Arrays of rank 1 to 3 use unset strides and give wrong int32 sums, {launch}.",
            "bug",
            "compiler",
            BEFORE,
        ),
        Claim(
            all("uninitialized" in kinds for kinds in before.kinds),
            "At rank 1, a team of every size uses an unset stride.",
            "bug",
            "compiler",
            BEFORE,
        ),
        Claim(
            all(run.holds for run in fixed_runs) and charts.all_hold(after),
            "After the fix, all those launches are clean, and match NumPy.",
            "fix",
            "compiler",
            AFTER,
        ),
    ]
    listings[f"What the checker says of {BEFORE}'s output"] = str(broken_runs[0])
    # At -O2 the descriptors live in registers, so the picture takes a kernel built at -O0.
    unoptimised = flang_output.one_element(flang_output.ir("one_element", BEFORE), teams=1)
    panel = descriptor_panel(unoptimised.traced(2, None), FLANG_LAYOUT)
    return CompilerRuns(
        claims,
        listings,
        draw_panels({f"{BEFORE}, -O0": panel}),
        before,
        after,
        "Before the fix, a team of any size reads unset fields",
        "flang 22's int32 sums with LLVM's device runtime, then MLIR 23's, which has the fix",
        (before, after),
    )


def _histograms(compiler: str, teams: int) -> list[Case]:
    """One compiler's kernels, by rank."""
    ir = flang_output.ir("histograms", compiler)
    return [flang_output.histogram(ir, rank, teams) for rank in flang_output.EXTENTS]
