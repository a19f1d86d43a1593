"""What the campaign's notebook puts on its page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.patches import Patch

from redlab.campaign import triage
from redlab.campaign.generators import OTHER_GENERATORS, CampaignCompiler, choose_compiler, is_path
from redlab.campaign.mutants import run_mutants, shares_caught
from redlab.campaign.subjects import SUBJECTS
from redlab.campaign.triage import Cause, symptoms
from redlab.errors import CompileError
from redlab.model.typed_input import parse_names
from redlab.views import charts, page, style

__all__ = [
    "all_ran",
    "outcome_bars",
    "parse_generators",
    "parse_subjects",
    "run_mutants",
    "shares_caught",
    "show_causes",
    "symptoms",
    "usable_for_mlir",
    "why_unusable",
]

_NARROWEST_LABELLED = 0.06  # of a bar's length
_DARK = ("clean", "error, wrong answer", "clean, wrong answer")


def parse_subjects(value: Any) -> list[str]:
    """Read which of the bundled correct kernels to mutate, as in "histogram, tree sum" or "all"."""
    return parse_names(value, "kernel to mutate", SUBJECTS)


def parse_generators(value: Any) -> list[str]:
    """Read some of the generators rocdl, scf, c and fortran, or "all", or None for none."""
    return parse_names(value, "generator", OTHER_GENERATORS) if value else []


def usable_for_mlir(compiler: Any) -> Any:
    """Return `compiler`, or "auto" with a note on the page if it is a build without mlir-opt.

    A report gives one path to every notebook, and it may be meant for flang.
    """
    if is_path(compiler) and (reason := why_unusable(compiler, "gpu")):
        page.note(f"The default compiler is used, since the build given cannot be: {reason}")
        return "auto"
    return compiler


def why_unusable(compiler: Any, generator: str) -> str:
    """Why `run_campaign` cannot use this compiler for this generator, or "" if it can."""
    try:
        choose_compiler(compiler, generator)
    except CompileError as error:
        return str(error)
    return ""


def count_outcomes(table: pd.DataFrame) -> pd.Series:
    """How many of a campaign's kernels have each outcome, in the order of a chart's legend."""
    counts = pd.Series(map(charts.outcome_of, table.verdict, table.correct)).value_counts()
    return counts.reindex([outcome for outcome in charts.OUTCOMES if outcome in counts])


def outcome_bars(campaigns: Mapping[str, pd.DataFrame], title: str) -> charts.Drawn:
    """Draw a bar for each named table from `run_campaign`, divided by its kernels' outcomes.

    Returns the figure and the rows of all the tables, which `page.chart` takes.
    """
    figure, axes = style.new_figure(title, 0.95 + 0.4 * len(campaigns))
    longest = max(map(len, campaigns.values()))
    for row, table in enumerate(campaigns.values()):
        start = 0
        for outcome, count in count_outcomes(table).items():
            axes.barh(row, count, left=start, color=charts.OUTCOMES[outcome], ec="white")
            if count >= _NARROWEST_LABELLED * longest:
                colour = "white" if outcome in _DARK else "black"
                middle = start + count / 2
                axes.text(middle, row, f"{count:,}", ha="center", va="center", color=colour)
            start += count
    axes.set_yticks(range(len(campaigns)), [style.plain(name) for name in campaigns])
    axes.set(xlim=(0, longest), ylim=(len(campaigns) - 0.5, -0.5), xlabel="kernels")
    axes.locator_params(axis="x", integer=True)
    # The generators' tables differ in their columns, and in the compiler that they carry.
    records = [
        {"generator": name, **record}
        for name, table in campaigns.items()
        for record in table.to_dict("records")
    ]
    rows = pd.DataFrame(records)
    key = [
        Patch(color=charts.OUTCOMES[outcome], label=f"{outcome} ({count:,})")
        for outcome, count in count_outcomes(rows).items()
    ]
    style.legend_below(figure, key, columns=5)
    return figure, rows


def show_causes(causes: Sequence[Cause], name: str) -> None:
    """Show the result of `shrink_all` as a table of this name, with each reproducer folded below."""
    page.table(triage.summary(list(causes)), name)
    for cause in causes:
        label = "/".join(cause.path.parts[-2:]) if cause.path else cause.name
        page.fold(label, cause.reproducer)


def all_ran(campaigns: Iterable[pd.DataFrame]) -> list[page.Claim]:
    """Claim that no kernel of these campaigns was left untried, once for each kind of evidence."""
    groups: dict[str, list[pd.DataFrame]] = {}
    for table in campaigns:
        groups.setdefault(_evidence_from(table.attrs["compiler"]), []).append(table)
    claims = []
    for kind, tables in groups.items():
        compilers = [table.attrs["compiler"] for table in tables]
        generators = ", ".join(compiler.generator for compiler in compilers)
        holds = not any(table.verdict.eq("failed").any() for table in tables)
        statement = f"Every generated kernel ({generators}) was run, or refused by its compiler."
        via = ", ".join(dict.fromkeys(compiler.description for compiler in compilers))
        claims.append(page.Claim(holds, statement, rests_on=kind, via=via))
    return claims


def _evidence_from(compiler: CampaignCompiler) -> str:
    if compiler.tool is None:
        return "model"
    # To run AMD's lowering, we swap its intrinsics for NVIDIA's.
    return "edit" if compiler.generator == "rocdl" else "compiler"
