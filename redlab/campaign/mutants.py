"""Measure the checker: how many broken versions of correct kernels does it catch?"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from redlab._support.source_text import SourceText
from redlab.campaign.mutations import mutants_of
from redlab.campaign.subjects import BLOCK, SUBJECTS
from redlab.compilers.kernel import Kernel, make_kernel
from redlab.model.launch import launch_shape
from redlab.model.options import Options
from redlab.ptx.syntax import PtxInstruction
from redlab.runtime.launching import bind, launch
from redlab.studies.shared.case import Case

HOSTILE_SEEDS = (1, 2, 3)
METHODS = ("the checker", "outputs, friendly schedule", "outputs, hostile schedules too")

_MAX_STEPS = 1_000_000


def run_mutants(subjects: Iterable[str] = SUBJECTS) -> pd.DataFrame:
    """Break the PTX of correct kernels one line at a time, and return a row for each mutant.

    A row says whether the checker finds an error in one launch with default options, and whether
    the outputs are wrong under the friendly schedule, or under that or any of three hostile ones.
    """
    return pd.DataFrame(row for name in subjects for row in _rows(name, SUBJECTS[name]))


def shares_caught(table: pd.DataFrame) -> pd.DataFrame:
    """The percentage of `run_mutants`'s rows that each method catches, by mutation and in all."""
    groups = [*table.groupby("mutation", sort=False), ("all", table)]
    return pd.DataFrame(
        {"mutation": f"{kind} ({len(rows)})"} | {m: round(100 * rows[m].mean()) for m in METHODS}
        for kind, rows in groups
    )


def _rows(name: str, case: Case) -> Iterator[dict[str, Any]]:
    case.run(BLOCK).report.require_clean()
    shape = launch_shape(case.grid, BLOCK, 0)
    original, _ = bind(case.kernel, case.arguments(shape.grid, shape.block), shape=shape)
    places = {
        statement.position.line: statement.location
        for statement in original.module.functions[original.entry].body
        if isinstance(statement, PtxInstruction)
    }
    for mutant in mutants_of(original.ptx):
        if mutant.line not in places:  # it is in another kernel of the file
            continue
        kernel = make_kernel([SourceText("mutant.ptx", mutant.text)], original.entry)
        runs = [_run(kernel, case, seed) for seed in (None, *HOSTILE_SEEDS)]
        place = places[mutant.line]
        text = original.context.text_of(place.file, place.line) if place else ""
        source, *comments = re.split(" # | // ", text)
        reason = comments[0] if comments else ""
        kinds, _ = runs[0]  # under the friendly schedule
        is_wrong = [not is_right for _, is_right in runs]
        caught = dict(zip(METHODS, (bool(kinds), is_wrong[0], any(is_wrong)), strict=True))
        row = {"kernel": name, "mutation": mutant.kind, "source": source, "kinds": kinds}
        # A comment's explanation stands only while every schedule bears it out.
        outputs_agree = all(is_wrong) if reason.startswith("only wrong:") else not any(is_wrong)
        is_borne_out = outputs_agree and not any(found for found, _ in runs)
        yield row | caught | {"explanation": reason if is_borne_out else ""}


def _run(kernel: Kernel, case: Case, seed: int | None) -> tuple[tuple[str, ...], bool]:
    """Launch a mutant. Returns the kinds of its errors, and whether its results are right."""
    shape = launch_shape(case.grid, BLOCK, 0)
    args = case.arguments(shape.grid, shape.block)
    report, _ = launch(
        kernel, shape, bind(case.kernel, args, shape=shape)[1], Options(seed, max_steps=_MAX_STEPS)
    )
    return tuple(report.kinds), case.is_right(*args)
