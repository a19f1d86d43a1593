"""The campaigns of the further generators on a notebook's page."""

from pathlib import Path
from typing import Any

from redlab.campaign import run_campaign, shrink_all, triage
from redlab.campaign.generators import choose_compiler, is_path
from redlab.errors import CompileError
from redlab.views import charts, page

__all__ = ["show_campaign", "usable_for_mlir"]


def usable_for_mlir(compiler: Any) -> Any:
    """`compiler`, or "auto" with a note on the page if it is a build without mlir-opt.

    A report gives one path to every notebook, and it may be meant for flang.
    """
    try:
        if is_path(compiler):
            choose_compiler(compiler)
    except CompileError as error:
        page.note(f"The build given cannot be used here, so the default is: {error}")
        return "auto"
    return compiler


def show_campaign(
    generator: str,
    count: int,
    seed: int,
    *,
    compiler: Any,
    results: Path | None,
    shrinks: bool,
    reproducers: Path | None,
) -> None:
    """Run one generator's campaign, and chart it. A missing compiler gives a note, not a failure.

    `results` and `reproducers` are folders.
    """
    try:
        choose_compiler(compiler, generator)
    except CompileError as error:
        page.note(f"No {generator} kernels were run: {error}")
        return
    file = results / f"{generator}.jsonl" if results else None
    table = run_campaign(count, seed, compiler=compiler, results=file, generator=generator)
    subject = f"{count} {generator} kernels through {table.attrs['compiler'].description}"
    outcomes = charts.count_outcomes(table)
    figure, _ = charts.bars(outcomes, "outcome", ["kernels"], "kernels", subject)
    page.chart((figure, table), f"{generator}_kernels")
    page.claim(
        "failed" not in set(table.verdict), "Every kernel was run, or refused by the compiler."
    )
    if not shrinks:
        page.table(triage.symptoms(table), f"{generator}_symptoms")
        return
    found = shrink_all(table, reproducers / generator if reproducers else None)
    page.table(triage.summary(found), f"{generator}_causes")
    page.headline(f"{len(found)} causes in {subject}")
    for cause in found:
        page.fold(cause.name, cause.reproducer)
