"""Notebook 00: the sentences under the tour's cells.

The reader edits the tour's kernels, so a sentence says what the run gave, and never fails the page.
"""

from collections.abc import Mapping

import pandas as pd

from redlab.findings import Report
from redlab.views import charts, page


def expect(holds: bool, statement: str, otherwise: str) -> None:
    """Show `statement` with a tick if it holds, and else the note `otherwise`."""
    if holds:
        page.claim(holds, statement)
    else:
        page.note(otherwise)


def show_outcome(report: Report, is_right: bool) -> None:
    """Say whether a run has a race, and whether comparing its outputs would have shown that."""
    others = ", ".join(kind for kind in report.kinds if kind != "race")
    instead = f"it reports {others}" if others else f"its verdict is {report.verdict}"
    expect(
        "race" in report.kinds,
        f"The checker reports a race{f', and also {others}' if others else ''}.",
        f"The checker finds no race that is an error: {instead}.",
    )
    if report.kinds:
        expect(
            is_right,
            "Yet the answer is right, so comparing outputs would pass.",
            "The answer is wrong as well, so comparing outputs would fail too.",
        )
    else:
        page.note(f"The answer is {'right' if is_right else 'wrong'}.")


def show_sweeps(sweeps: Mapping[str, pd.DataFrame], subject: str) -> None:
    """Chart and describe two named sweeps: of the kernel as written, and of the fixed one."""
    before, after = sweeps.values()
    racy, still_racy = (sum("race" in kinds for kinds in s.kinds) for s in (before, after))
    title = (
        f"{subject}: {racy} of {len(before)} sizes race before the fix,"
        f" and {still_racy} after (hostile schedule)"
    )
    page.chart(charts.shape_map(dict(sweeps), title), "shapes")
    failing = after[after.verdict != "clean"]
    causes = {
        cause for row in failing.itertuples() for cause in row.kinds or [row.error or row.verdict]
    }
    expect(
        failing.empty,
        "The fixed kernel is clean at every size.",
        f"The fixed kernel is not clean at {len(failing)} sizes: {'; '.join(sorted(causes)[:3])}.",
    )
    if wrong := after.correct.eq(False).sum():
        page.note(f"The fixed kernel gives a wrong answer at {wrong} sizes.")
    is_cured = racy and failing.empty
    page.headline(
        f"The fix cures a race at {racy} of {len(before)} block sizes" if is_cured else title
    )
