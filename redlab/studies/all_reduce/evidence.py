"""What LLVM's own output shows of PR 221532."""

from collections.abc import Sequence

import pandas as pd

from redlab.model.launch import Dim3
from redlab.studies.all_reduce import compiled
from redlab.studies.all_reduce.compiled import probe
from redlab.studies.all_reduce.model import is_affected
from redlab.studies.all_reduce.picture import draw_lanes
from redlab.studies.shared.lesson import CompilerRuns
from redlab.views import charts
from redlab.views.claims import Claim

__all__ = ["probe", "run_llvm"]

_THREE_WARPS = 96  # the fewest threads in whole warps that show the bug


def run_llvm(shapes: Sequence[Dim3], seed: int) -> CompilerRuns:
    """Run the stored float32 sums of LLVM 22 and 24, and our edit of the first, at these shapes."""
    unedited = compiled.unedited()
    version, edited = compiled.edited()
    sweeps = {name: case.sweep(shapes, seed) for name, case in unedited.items()}
    after = edited.sweep(shapes, seed)
    friendly = [case.run(_THREE_WARPS, trace=True) for case in unedited.values()]
    hostile = [case.run(_THREE_WARPS, seed) for case in unedited.values()]
    looped = compiled.in_a_loop(is_edited=True).run(compiled.LOOP_THREADS)
    both = " and ".join(unedited)
    claims = [
        Claim(
            all(map(_conflicts_as_predicted, sweeps.values())),
            "Lanes store different totals exactly when the number of warps is no power of two.",
            "bug",
            "compiler",
            both,
        ),
        Claim(
            all(run.report.kinds == ["store-conflict"] and run.is_right for run in friendly)
            and not any(run.is_right for run in hostile),
            "With three warps, the float32 sum is right if lane 0's store wins. If another wins,"
            f" it is a {hostile[0].comparison}.",
            "bug",
            "compiler",
            both,
        ),
        Claim(
            edited.run(_THREE_WARPS, seed).holds and charts.all_hold(after),
            "With the PR's guard around the store, the sum is clean and right at every shape.",
            "fix",
            "edit",
            version,
        ),
        Claim(
            looped.report.kinds == ["race"],
            "In a loop, the guarded all-reduce still has a race, which is another bug.",
            "",
            "edit",
            version,
        ),
    ]
    return CompilerRuns(
        claims,
        {
            "The MLIR that we compiled": compiled.source(),
            f"What the checker says of {version}'s output": str(friendly[0].report),
        },
        draw_lanes({f"{version}, three warps": friendly[0].report}),
        sweeps[version],
        after,
        "Before the fix, a block fails unless its number of warps is a power of two",
        f"{version}'s float32 sum, then our edit of it",
        (sweeps[version], after),
    )


def _conflicts_as_predicted(sweep: pd.DataFrame) -> bool:
    """Whether a sweep has a store conflict at just the shapes that the PR names."""
    rows = zip(sweep.block, sweep.kinds, strict=True)
    return all(("store-conflict" in kinds) == is_affected(block) for block, kinds in rows)
