"""The table that `make gpu` writes. Every released version of this format must keep loading."""

import json
import statistics
from pathlib import Path
from typing import Any

from redlab._support.bundle import DATA
from redlab._support.source_text import read_text
from redlab.errors import RedlabError
from redlab.findings.storage import require_format

FORMAT = "redlab-gpu-measurements"
VERSION = 1
FOLDER = DATA / "gpu"
FLOAT32_BYTES = 4  # every timed sum is of float32


def read_table(path: Path) -> dict[str, Any]:
    try:
        table = json.loads(read_text(path))
        require_format(table, FORMAT, VERSION)
    except (ValueError, RedlabError) as error:
        raise RedlabError(f"{path}: {error}") from None
    return table


def newest_table(path: Path = FOLDER) -> dict[str, Any] | None:
    """The latest table from a real GPU in a file or a folder, or None.

    Rehearsals on the checker hold no times, and do not count.
    """
    is_folder = path.is_dir() or path == FOLDER  # which does not exist until a GPU is measured
    tables = map(read_table, sorted(path.glob("*.json")) if is_folder else [path])
    return max((t for t in tables if t["is_hardware"]), key=lambda t: t["date"], default=None)


def estimate_errors(table: dict[str, Any]) -> list[float]:
    """Each estimate's error, as a share of the measured time. A table may have no estimates."""
    return [
        abs(row["estimated_microseconds"] / row["microseconds"] - 1)
        for row in table["timings"]
        if row["microseconds"] and row.get("estimated_microseconds")
    ]


def errors_text(errors: list[float]) -> str:
    close = sum(error <= 0.25 for error in errors)
    return (
        f"The estimate's median error is {statistics.median(errors):.0%};"
        f" {close} of {len(errors)} times are within 25%"
    )
