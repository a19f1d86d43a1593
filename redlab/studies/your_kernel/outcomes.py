"""One outcome for each version and block shape, from all of notebook 07's runs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from redlab.answers.operators.operator import Size
from redlab.model.launch import Dim3, parse_block
from redlab.runtime.shape_table import COLUMNS, FAILED, block_label, in_shape_order
from redlab.studies.your_kernel.versions import Version, default_size

__all__ = ["are_right", "closer_blocks", "combine", "timed_size"]

NamedTables = Mapping[str, pd.DataFrame]

PASSES = "passes"
ERROR = "error"
WRONG = "wrong"
INCOMPLETE = "incomplete"
SMALL_GRID = "grid too small"
NO_ANSWER = "no answer"
NOT_RUN = "did not run"

_TIMED_COLUMNS = 1024
_MOST_CLOSER_SHAPES = 8
_USUAL_SIZES = (32, 64, 96, 128, 256, 512, 1024)


def _outcome_of(row: Mapping[str, Any], *, has_wrong_answer: bool = False) -> str:
    if row["verdict"] in (ERROR, INCOMPLETE):
        return row["verdict"]
    # `verify` also calls a function incorrect that raises, or that returns no result.
    if has_wrong_answer or (row["correct"] is False and not row["error"]):
        return WRONG
    if row["verdict"] == FAILED:
        return NOT_RUN
    if row.get("shortfall"):
        return SMALL_GRID
    return NO_ANSWER if row["error"] else PASSES


def closer_blocks(sweeps: NamedTables, given: Sequence[Dim3] | None = None) -> list[Any]:
    """The few block shapes to verify and time, unless they are `given`.

    They are the usual sizes among those swept, and one for each further outcome of each version.
    """
    if given is not None:
        return list(map(block_label, given))
    table = combine(sweeps, {})
    table = table[table.outcome != NOT_RUN]
    shapes = in_shape_order(table.block)
    if len(shapes) > _MOST_CLOSER_SHAPES:
        usual = [shape for shape in shapes if shape in _USUAL_SIZES]
        spread = shapes[:: -math.ceil(len(shapes) / 5)] if len(usual) < 3 else []
        shapes = [*usual, *spread]
        for (_, outcome), alike in table.groupby(["name", "outcome"], sort=False):
            if not set(alike.block) & set(shapes):
                shapes.append(alike.block.iloc[-1 if outcome == PASSES else 0])
    return in_shape_order(shapes)


def combine(
    sweeps: NamedTables, answers: NamedTables, timings: NamedTables | None = None
) -> pd.DataFrame:
    """Join each version's tables from its sweep, from `verify` and from `compare`, by its name.

    Returns:
        A table of block shapes whose `outcome` is "passes" only if no run showed a fault. The
        others are "error", "wrong", "incomplete", "grid too small", "no answer" and "did not run".
        `found_by` names the run that decided it. Only a row that passes has `estimated_seconds`.
    """
    rows = []
    for name, sweep in sweeps.items():
        by_block = {row["block"]: _row(row, "sweep") for row in sweep.to_dict("records")}
        if name in answers:
            wrong = {example["row"] for example in answers[name].attrs.get("examples", ())}
            for index, row in answers[name].to_dict("index").items():
                _add(by_block, _row(row, "verify", has_wrong_answer=index in wrong))
        for row in timings[name].to_dict("records") if timings and name in timings else ():
            # That a long input cannot be run or estimated says nothing against the kernel.
            timed = _row(row | {"error": ""}, "compare")
            if timed["outcome"] in (ERROR, WRONG):
                _add(by_block, timed)
            elif by_block[row["block"]]["outcome"] == PASSES:
                kept = ("estimated_seconds", "limited_by", "error")
                by_block[row["block"]] |= {column: row[column] for column in kept}
        rows += [{"name": name} | by_block[block] for block in in_shape_order(by_block)]
    columns = ["name", *COLUMNS, "outcome", "found_by", "estimated_seconds", "limited_by"]
    table = pd.DataFrame(rows, columns=columns)
    table["block"] = pd.Series([row["block"] for row in rows], dtype=object)
    return table.astype({"estimated_seconds": float, "correct": object})


def _row(row: Mapping[Any, Any], run: str, *, has_wrong_answer: bool = False) -> dict[str, Any]:
    outcome = _outcome_of(row, has_wrong_answer=has_wrong_answer)
    made = {column: row[column] for column in COLUMNS}
    made |= {"block": block_label(row["block"]), "outcome": outcome, "found_by": run}
    if outcome == SMALL_GRID:
        made |= {"correct": None, "error": row["shortfall"]}
    return made


def _add(by_block: dict[Any, dict[str, Any]], row: dict[str, Any]) -> None:
    """Let a closer look overrule a milder outcome."""
    known = by_block.setdefault(row["block"], row)
    is_fault = row["outcome"] in (ERROR, WRONG)
    is_open = known["outcome"] == PASSES or (known["outcome"] == SMALL_GRID and is_fault)
    if is_open and row["outcome"] != PASSES:
        by_block[row["block"]] = row
    elif is_fault and row["correct"] is False and not row["error"]:
        known["correct"] = False


def timed_size(versions: Mapping[str, Version], blocks: Sequence[Any], size: Size | None) -> Size:
    """The length or the shape of the timed input. A description that fixes it overrules `size`."""
    fixed = [version.fixed_size(block) for version in versions.values() for block in blocks]
    smallest = min(math.prod(parse_block(block)) for block in blocks)
    first = next(iter(versions.values()))
    usual: Size = default_size(smallest)
    if first.axis is not None:
        usual = (usual // _TIMED_COLUMNS, _TIMED_COLUMNS)
    if given := first.given_sizes:  # the function may take no others
        usual = given[-1]
    return min(filter(None, fixed), default=size or usual)


def are_right(outcomes: pd.DataFrame, answers: NamedTables) -> bool:
    """Whether every version's answers were judged, on a grid that covers them, and all were right."""
    is_verified = all(
        name in answers and answers[name].correct.all() for name in set(outcomes.name)
    )
    is_doubtful = outcomes.correct.eq(False) | outcomes.outcome.isin([SMALL_GRID, NO_ANSWER])
    return is_verified and not is_doubtful.any()
