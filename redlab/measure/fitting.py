"""Fit the constants of `redlab.estimate` to published timings, and report its error.

Half of the points of occupancy.csv and sizes.csv are held out: every second block size of the
first, and every second size of the second. The tables in --test folders are never fitted to.
"""

import argparse
import itertools
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from redlab.errors import RedlabError
from redlab.measure.published import Point, read_points
from redlab.timing.speeds import FITTED, SPEEDS, Speeds, all_speeds

OWN = (
    "memory_gb_per_s",
    "mixed_efficiency",
    "queueing_ns",
    "turnaround_ns",
    "turnover_cycles",
    "warp_cycles",
)
COMMON = ("l2_cycle_bytes", "launch_ns", "start_ns")  # the GH200's, unless a GPU has its own
# Three GPUs have points that show more, and no published latency of memory.
MORE = {
    "gh200": ("memory_cycles", *COMMON),
    "a40": ("memory_cycles", *COMMON),
    "l40": ("memory_cycles", *COMMON),
}

_ROUNDS = 15
_STEP = 1e-3
_DAMPING = 1e-3
_CLOSE = 0.25


def split(points: Iterable[Point]) -> tuple[list[Point], list[Point]]:
    """The points to fit to, and the points to hold out."""
    fitted: list[Point] = []
    held_out: list[Point] = []
    settings: dict[str, list[int]] = {"occupancy": [], "sizes": []}
    for point in points:
        seen = settings.get(point.table)
        if seen is not None and point.setting not in seen:
            seen.append(point.setting)
        is_fitted = seen is not None and seen.index(point.setting) % 2 == 1
        (fitted if is_fitted else held_out).append(point)
    return fitted, held_out


def fit(start: Speeds, names: Sequence[str], points: Sequence[Point]) -> Speeds:
    """Least squares of the logarithms of the times, by Gauss and Newton's method with damping."""

    def speeds_at(logarithms: NDArray[np.float64]) -> Speeds:
        return replace(start, **dict(zip(names, np.exp(logarithms).tolist(), strict=True)))

    def residuals(logarithms: NDArray[np.float64]) -> NDArray[np.float64]:
        speeds = speeds_at(logarithms)
        return np.log1p([point.error(speeds) for point in points])

    position = np.log([getattr(start, name) for name in names])
    axes = np.eye(len(names))
    for _ in range(_ROUNDS):
        errors = residuals(position)
        slopes = np.array([residuals(position + _STEP * axis) - errors for axis in axes]) / _STEP
        step = np.linalg.solve(slopes @ slopes.T + _DAMPING * axes, -slopes @ errors)
        tries = (position + share * step for share in (0, 0.1, 0.5, 1))
        position = min(tries, key=lambda candidate: np.square(residuals(candidate)).sum())
    return replace(start, **{n: float(f"{getattr(speeds_at(position), n):.3g}") for n in names})


def fit_all(points: Sequence[Point]) -> dict[str, Speeds]:
    """The fitted constants of each GPU. One that has no points keeps its own."""
    speeds = dict(FITTED)
    for gpu in sorted(FITTED, key=lambda gpu: gpu != "gh200"):
        shared = {name: getattr(speeds["gh200"], name) for name in COMMON}
        start = replace(
            speeds[gpu], **{n: v for n, v in shared.items() if n not in MORE.get(gpu, ())}
        )
        own = [point for point in points if point.work.gpu.name == gpu]
        speeds[gpu] = fit(start, (*OWN, *MORE.get(gpu, ())), own) if own else start
    return all_speeds(speeds)


def error_rows(label: str, points: Iterable[Point], speeds: Mapping[str, Speeds]) -> list[str]:
    rows = []
    for table, group in itertools.groupby(points, lambda point: point.table):
        errors = np.abs([point.error(speeds[point.work.gpu.name]) for point in group])
        figures = np.median(errors), np.mean(errors <= _CLOSE), errors.max()
        cells = (table, label, errors.size, *(f"{figure:.1%}" for figure in figures))
        rows.append(f"| {' | '.join(map(str, cells))} |")
    return rows


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m redlab.measure.fitting", description=__doc__)
    parser.add_argument("folder", type=Path, help="the tables to fit to")
    parser.add_argument("--test", type=Path, action="append", default=[], metavar="FOLDER")
    parser.add_argument("--keep", action="store_true", help="test the present constants; fit none")
    given = parser.parse_args(argv)
    try:
        points = read_points(given.folder)
        others = [point for folder in given.test for point in read_points(folder)]
    except RedlabError as error:
        parser.error(str(error))
    fitted, held_out = split(points)
    speeds = SPEEDS if given.keep else fit_all(fitted)
    for gpu, constants in speeds.items():
        print(
            f"{gpu}: {', '.join(f'{name}={value:g}' for name, value in asdict(constants).items())}"
        )
    print(f"\n| Table | Points | Count | Median error | Within {_CLOSE:.0%} | Worst |")
    print("|---" * 6 + "|")
    for label, part in ("all", points), ("held out", held_out), ("other", others):
        print(*error_rows(label, part, speeds), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
