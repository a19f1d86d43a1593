"""The steps that the five bugs' notebooks share: the opening, and the two kernels."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from redlab.findings import Report
from redlab.views import charts, page
from redlab.views.charts import Drawn
from redlab.views.claims import Claim

__all__ = ["CompilerRuns", "show_broken", "show_fixed", "show_opening"]


@dataclass(frozen=True)
class CompilerRuns:
    """What a real compiler's output did in the checker, before and after a fix.

    Attributes:
        claims: What the runs bear out, for `page.evidence`.
        listings: The compiler's input and output, by their titles, for `page.fold`.
        picture: A picture of the fault and the table behind it, or None if nothing could be run.
        before: The table of block shapes before the fix, or None likewise.
        after: The table of block shapes after the fix.
        finding: What the two tables show, as the title of their chart.
        ran: Whose code the two tables ran, or why there are none.
        costs: Two tables of block shapes whose counts differ by the fix alone, for `charts.cost_change`.
    """

    claims: list[Claim]
    listings: dict[str, str] = field(default_factory=dict)
    picture: Drawn | None = None
    before: pd.DataFrame | None = None
    after: pd.DataFrame | None = None
    finding: str = ""
    ran: str = ""
    costs: tuple[pd.DataFrame, ...] = ()


def show_opening(runs: CompilerRuns) -> None:
    """Show the picture of the fault, and the strip of block shapes before and after the fix."""
    if runs.picture is None or runs.before is None:
        page.headline(runs.ran)
        return
    page.chart(runs.picture, "fault")
    page.chart(
        charts.shape_map({"before": runs.before, "after": runs.after}, runs.finding), "shapes"
    )
    page.affected(runs.before, runs.after, ran=runs.ran)
    page.note(f"For these pictures, the checker ran {runs.ran}.")


def show_broken(report: Report, sweep: pd.DataFrame, kind: str, subject: str) -> Claim:
    """Say whether the notebook's broken kernel has its bug, which an edit may have mended.

    Args:
        report: One launch at which the kernel as first written has the bug.
        sweep: The kernel's table of block shapes.
        kind: The kind of finding that is the bug.
        subject: What the kernel computes, as in "float32 sum".

    Returns:
        The same, as a row of the evidence.
    """
    if _has_bug(report, sweep, kind):
        text = f"The broken {subject} has the bug {_extent(sweep, kind)}."
    elif faults := faults_of(report, sweep):
        text = f"The broken {subject} no longer shows this bug, but it is not right yet: {faults}."
    else:
        text = f"The bug is gone: the edited {subject} is clean and right at {_all(sweep)}."
    return said(_has_bug(report, sweep, kind), text, "bug")


def show_fixed(report: Report, sweep: pd.DataFrame, kind: str, subject: str) -> Claim:
    """Say whether the notebook's fixed kernel is clean and right, which an edit may have undone.

    It takes and returns what `show_broken` does.
    """
    faults = faults_of(report, sweep)
    if _has_bug(report, sweep, kind):
        text = f"The bug is back: the edited {subject} has it {_extent(sweep, kind)}."
    elif faults:
        text = f"The fixed {subject} does not show this bug, but it is not right: {faults}."
    else:
        text = f"The fixed {subject} is clean and right at {_all(sweep)}."
    if report.findings:
        page.listing(str(report))  # no other cell shows it
    return said(not faults, text, "fix")


def said(holds: bool, text: str, shows: str) -> Claim:
    """Show a sentence about one of the reader's kernels, and return it as a claim that cannot fail."""
    page.say(text)
    return Claim(holds, text, shows, "model", "Numba", otherwise=text)


def _has_bug(report: Report, sweep: pd.DataFrame, kind: str) -> bool:
    return any(kind in kinds for kinds in (report.kinds, *sweep.kinds))


def _shapes(count: int, sweep: pd.DataFrame) -> str:
    return _all(sweep) if count == len(sweep) else f"{count:,} of {len(sweep):,} block shapes"


def _all(sweep: pd.DataFrame) -> str:
    few = {1: "the one block shape tried", 2: "both block shapes"}
    return few.get(len(sweep), f"all {len(sweep):,} block shapes")


def _extent(sweep: pd.DataFrame, kind: str) -> str:
    """Where a sweep has findings of a kind, and how often the answer shows them."""
    affected = sweep[[kind in kinds for kinds in sweep.kinds]]
    if affected.empty:
        return "in the single launch, though at none of the shapes that were swept"
    wrong = affected.correct.eq(False).sum()
    how_many = {0: "none", len(affected): "each"}.get(wrong, f"{wrong:,}")
    return (
        f"at {_shapes(len(affected), sweep)}, and this schedule gives a wrong answer at {how_many}"
    )


def faults_of(report: Report, sweep: pd.DataFrame) -> str:
    """All that keeps the launches from being clean and right, or else an empty string."""
    counts: Counter[str] = Counter()
    for row in sweep.itertuples():
        if row.verdict != "clean":
            counts.update(row.kinds or [row.error or row.verdict])
        elif not row.correct:
            counts["a wrong answer"] += 1
    faults = [f"{fault} at {_shapes(count, sweep)}" for fault, count in counts.most_common(3)]
    if not faults and report.verdict != "clean":
        return f"{', '.join(report.kinds) or report.verdict} in the single launch"
    return "; ".join(faults)
