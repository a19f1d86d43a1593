"""The one table of block shapes, which `sweep`, `verify`, `compare` and the notebooks all make.

Every such table has `COLUMNS`, after a `name` if it covers several kernels, and then columns of
its own. Any two of them join on `block`, and the charts in `redlab.views` take any of them.
"""

import math
import numbers
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from redlab.findings import Report
from redlab.findings.render import shape_text, shapes_text
from redlab.model.launch import Dim3

COLUMNS = ("block", "threads", "verdict", "kinds", "correct", "error")

# The verdicts that a row can have besides a report's
FAILED = "failed"  # the launch could not be made, or the host function raised
UNCHECKED = "unchecked"  # the row holds only an estimate

# One table, or several by their names
Tables: TypeAlias = pd.DataFrame | Mapping[str, pd.DataFrame]


class _SortableShape(tuple[int, ...]):
    """A tuple that sorts among integers, as pandas needs for an outer join or for `groupby`."""

    __slots__ = ()

    def __lt__(self, other: object) -> bool:
        return _place(self) < _place(other)

    def __le__(self, other: object) -> bool:
        return _place(self) <= _place(other)

    def __gt__(self, other: object) -> bool:
        return _place(self) > _place(other)

    def __ge__(self, other: object) -> bool:
        return _place(self) >= _place(other)


@dataclass(frozen=True)
class ShapeRow:
    block: Any  # in any spelling
    verdict: str
    kinds: tuple[str, ...] = ()
    correct: bool | None = None  # None if the answer was not judged
    error: str = ""  # what kept the row from being run, judged or estimated
    name: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)  # the table's own columns


def row_of(
    block: Any,
    reports: Sequence[Report],
    *,
    has_failed: bool = False,
    correct: bool | None = None,
    error: str = "",
    name: str | None = None,
    details: Mapping[str, Any] | None = None,
) -> ShapeRow:
    """Sum up the launches that were made at one block. With no launch, the row is not clean."""
    kinds = tuple(sorted({kind for report in reports for kind in report.kinds}))
    if kinds:
        verdict = "error"
    elif has_failed:
        verdict = FAILED
    elif reports and all(report.is_complete for report in reports):
        verdict = "clean"
    else:
        verdict = "incomplete"
    return ShapeRow(block, verdict, kinds, correct, error, name, details or {})


def shape_table(rows: Iterable[ShapeRow], details: Sequence[str] | None = None) -> pd.DataFrame:
    """Put rows into a table. `details` lists its own columns, where some rows may lack them."""
    rows = list(rows)
    if details is None:
        details = list(dict.fromkeys(column for row in rows for column in row.details))
    columns: dict[str, Any] = {}
    if any(row.name is not None for row in rows):
        columns["name"] = [row.name for row in rows]
    # pandas refuses to join a column of integers with one of tuples, but joins any objects.
    columns["block"] = pd.Series([block_label(row.block) for row in rows], dtype=object)
    threads = [threads_of(row.block) for row in rows]
    columns["threads"] = pd.Series(threads, dtype="Int64" if None in threads else "int64")
    for column in ("verdict", "kinds", "correct", "error"):
        columns[column] = [getattr(row, column) for row in rows]
    for column in details:
        columns[column] = [row.details.get(column, math.nan) for row in rows]
    return pd.DataFrame(columns)


def shape_of(block: Any) -> Dim3 | None:
    """The three sizes of a block, or None if it is some other label, as `verify` allows."""
    if isinstance(block, np.ndarray):
        block = block.tolist()
    sizes = block if isinstance(block, tuple | list) else (block,)
    if not 1 <= len(sizes) <= 3 or not all(map(_is_integer, sizes)):
        return None
    x, y, z = (*map(int, sizes), 1, 1)[:3]
    return x, y, z


def _is_integer(size: object) -> bool:
    return isinstance(size, numbers.Integral) and not isinstance(size, bool)


def block_label(block: Any) -> Hashable:
    """A block in its shortest spelling, which is how tables hold it: 96, (32, 3) or (8, 1, 4)."""
    match shape_of(block):
        case (x, 1, 1):
            return x
        case (x, y, 1):
            return _SortableShape((x, y))
        case (x, y, z):
            return _SortableShape((x, y, z))
    try:
        hash(block)
    except TypeError:  # such as a dictionary of settings, on which nothing could join
        return repr(block)
    return block


def threads_of(block: Any) -> int | None:
    shape = shape_of(block)
    # `sweep` has a row for every block that it is given, however absurd.
    return math.prod(shape) if shape and abs(math.prod(shape)) < 2**63 else None


def block_text(block: Any) -> str:
    """A block as a sentence or an axis names it: "96" or "32x3"."""
    shape = shape_of(block)
    return shape_text(shape) if shape else str(block)


def blocks_text(blocks: Iterable[Any]) -> str:
    """Several blocks in brief, as in "33-63, 32x3"."""
    blocks = list(blocks)
    shapes = [shape for block in blocks if (shape := shape_of(block))]
    others = [str(block) for block in blocks if not shape_of(block)]
    return ", ".join(filter(None, [shapes_text(shapes), *others]))


def in_shape_order(blocks: Iterable[Any]) -> list[Hashable]:
    """The distinct blocks: those of fewer dimensions first, then by size, and other labels last."""
    return sorted(dict.fromkeys(map(block_label, blocks)), key=_place)


def _place(block: Any) -> tuple[Any, ...]:
    if (shape := shape_of(block)) is None:
        return (True,)
    return False, shape[2] > 1, shape[1] > 1, math.prod(shape), shape


def labelled(tables: Tables) -> Mapping[str, pd.DataFrame]:
    """The tables by their labels. A lone one has an empty label."""
    return {"": tables} if isinstance(tables, pd.DataFrame) else tables


def by_name(tables: Tables) -> dict[str, pd.DataFrame]:
    """One table for each kernel, splitting those that have several names, as `compare`'s may."""
    split = {}
    for label, table in labelled(tables).items():
        blocks = pd.Series([block_label(block) for block in table.block], table.index, object)
        table = table.assign(block=blocks)
        if "name" not in table or (label and table["name"].nunique() <= 1):
            split[str(label)] = table
            continue
        for name, rows in table.groupby("name", sort=False):
            split[f"{label}: {name}" if label else str(name)] = rows
    return split


def stacked(named: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The rows of the tables from `by_name` in one, whose `name` column tells them apart."""
    table = pd.concat([rows.assign(name=name) for name, rows in named.items()], ignore_index=True)
    return table[["name", *table.columns.drop("name")]]


def is_sound(table: pd.DataFrame) -> pd.Series:
    """Which rows are clean, and not known to give a wrong answer."""
    return (table.verdict == "clean") & ~table.correct.isin([False])
