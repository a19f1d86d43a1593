"""What the tour says of a run, and of its sweeps."""

from collections.abc import Mapping

import pandas as pd

from redlab.findings import Report
from redlab.findings.render import plural
from redlab.studies.tour.access_picture import first_race, picture_of_accesses
from redlab.views import charts, page

_KINDS = {"race": "a race", "store-conflict": "a conflict between stores"}


def describe(report: Report, is_right: bool) -> None:
    """Say in a sentence what the checker found, and whether comparing outputs would have told."""
    found = f"The checker reports {_kinds_text(report)}"
    if report.verdict == "incomplete":
        page.say("The run was cut short, so it shows nothing either way.")
    elif report.kinds and is_right:
        page.say(f"{found}. Yet the answer is right, so a test that compares outputs would pass.")
    elif report.kinds:
        page.say(f"{found}, and the answer is wrong.")
    elif is_right:
        page.say("The run is clean, and the answer is right.")
    else:
        page.say("The run is clean, yet the answer is wrong: the kernel computes something else.")


def _kinds_text(report: Report) -> str:
    return " and ".join(_KINDS.get(kind, f"an error ({kind})") for kind in report.kinds)


def draw(report: Report, name: str, *, headline: bool = False) -> None:
    """Draw which threads write and read a few elements of an array, in a run with `trace=True`.

    The elements are those around the run's first race, or else the first ones in shared memory.

    Args:
        report: The recorded run.
        name: The name of the CSV file in which `redlab report` saves the accesses.
        headline: Whether to put the run's result above the picture, and in the report's index.
    """
    if headline:
        page.headline(_result_text(report))
    if drawn := picture_of_accesses(report):
        page.chart(drawn, name)


def _result_text(report: Report) -> str:
    launch = (
        f"in a block of {plural(report.block[0] * report.block[1] * report.block[2], 'thread')}"
    )
    if race := first_race(report):
        return f"The kernel has {_KINDS[race.kind]} on {race.variable}, {launch}"
    if report.kinds:
        return f"The kernel has no race {launch}, but {_kinds_text(report)}"
    if report.verdict == "incomplete":
        return f"The kernel could not be run to its end {launch}"
    return f"The race is gone: the kernel is clean {launch}"


def show_sweeps(sweeps: Mapping[str, pd.DataFrame]) -> None:
    """Chart what `redlab.sweep` gave for each of some named kernels, and say it in words."""
    counts = [
        f"{name} at {(sweep.verdict == 'clean').sum()} of {len(sweep)}"
        for name, sweep in sweeps.items()
    ]
    page.chart(charts.shape_map(dict(sweeps), f"Clean block sizes: {', '.join(counts)}"), "shapes")
    for name, sweep in sweeps.items():
        page.say(_sweep_text(name, sweep))


def _sweep_text(name: str, sweep: pd.DataFrame) -> str:
    failing = sweep[sweep.verdict != "clean"]
    wrong = (sweep.correct.eq(False) & sweep.verdict.isin(["clean", "error"])).sum()
    answers = f"gives a wrong answer at {plural(wrong, 'size')}"
    if failing.empty:
        ending = f"but {answers}" if wrong else "and gives the right answer"
        return f"The kernel “{name}” is clean at every size, {ending}."
    causes = {
        cause for row in failing.itertuples() for cause in row.kinds or [row.error or row.verdict]
    }
    return (
        f"The kernel “{name}” is not clean at {plural(len(failing), 'size')}"
        f" ({'; '.join(sorted(causes)[:3])}), and {answers}."
    )
