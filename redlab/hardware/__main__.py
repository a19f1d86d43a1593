"""`make gpu`: compare a GPU with the checker, time the reductions, and write one table.

It needs neither Jupyter nor a network. `--rehearse` runs the same code, small, on the checker.
"""

import argparse
import concurrent.futures
import contextlib
import datetime
import json
import platform
import re
import subprocess
import sys
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from numba import cuda
from numba.cuda.core.errors import NumbaPerformanceWarning
from numba.cuda.cudadrv.driver import driver

import redlab
from redlab._support.files import require_replaceable, write_whole
from redlab.errors import RedlabError
from redlab.hardware import gpu_checks, gpu_estimates, gpu_table, gpu_timing
from redlab.model.gpus import DEFAULT_GPU
from redlab.runtime.detection import has_gpu

_BUG_SECONDS = 30
_PACKAGES = re.compile(r"numpy|numba|numba.cuda|cupy.*|torch")


def main() -> int:
    parser = argparse.ArgumentParser(prog="make gpu", description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="use the checker; nothing is timed")
    parser.add_argument(
        "--out", type=Path, help="default: data/gpu/NAME.json, and none for a rehearsal"
    )
    parser.add_argument("--buggy", choices=gpu_checks.BUGS, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if not (given.rehearse or has_gpu()):
        print("No GPU was found, so nothing will be measured. Rehearsing on the checker instead.")
        given.rehearse = True
    warnings.simplefilter("ignore", NumbaPerformanceWarning)
    with redlab.checking() if given.rehearse else contextlib.nullcontext():
        if given.buggy:
            print(gpu_checks.buggy_result(given.buggy))
            return 0
        name = re.sub(r"\W+", "-", str(cuda.get_current_device().name).lower())
        path = given.out or (None if given.rehearse else gpu_table.FOLDER / f"{name}.json")
        if path:
            try:
                require_replaceable(path, gpu_table.FORMAT)
            except RedlabError as error:
                parser.error(str(error))
        table = _measure(is_hardware=not given.rehearse)
    if path:
        write_whole(path, json.dumps(table, indent=1) + "\n")
        print(f"wrote {path}")
    return _summarise(table)


def _measure(is_hardware: bool) -> dict[str, Any]:
    installed = {package.name: package.version for package in metadata.distributions()}
    if is_hardware:
        timings = gpu_timing.timings(largest_power=28, repeats=21, is_hardware=True)
    else:
        timings = gpu_timing.timings(largest_power=12, repeats=1, is_hardware=False)
    table: dict[str, Any] = {
        "format": gpu_table.FORMAT,
        "version": gpu_table.VERSION,
        "is_hardware": is_hardware,
        "gpu": str(cuda.get_current_device().name),
        "driver": _output_of("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"),
        "driver_cuda": ".".join(map(str, driver.get_version())),
        "versions": {"redlab": redlab.__version__, "Python": platform.python_version()}
        | {
            name: version
            for name, version in installed.items()
            if name and _PACKAGES.fullmatch(name)
        },
        "commit": _output_of(
            "git", "-C", str(Path(__file__).parent), "describe", "--always", "--dirty"
        ),
        "date": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        # Timing goes first, while no buggy kernel can be left running on the device.
        "timings": list(timings),
        "comparisons": list(gpu_checks.comparisons(scale=1 if is_hardware else 20)),
    }
    gpu = gpu_estimates.gpu_named(table["gpu"]) if is_hardware else DEFAULT_GPU
    table["estimated_for"] = gpu and gpu.name
    table["timings"] = [gpu_estimates.estimated(row, gpu) for row in table["timings"]]
    return table | {"buggy": _buggy_records(is_hardware)}


def _buggy_records(is_hardware: bool) -> list[dict[str, Any]]:
    """Run each buggy kernel in a process of its own, since it may wreck its CUDA context."""
    flags = [] if is_hardware else ["--rehearse"]
    seconds = _BUG_SECONDS if is_hardware else 4 * _BUG_SECONDS

    def apart(name: str) -> dict[str, Any]:
        command = [sys.executable, "-m", "redlab.hardware", *flags, "--buggy", name]
        return gpu_checks.buggy_record(name, command, seconds, is_hardware)

    if not is_hardware:  # nothing wrecks the checker, so one process is enough to rehearse that
        first, *others = gpu_checks.BUGS
        return [apart(first), *(gpu_checks.buggy_record(name, (), 0, False) for name in others)]
    with concurrent.futures.ThreadPoolExecutor(len(gpu_checks.BUGS)) as pool:
        return list(pool.map(apart, gpu_checks.BUGS))


def _output_of(*command: str) -> str:
    """The first line that a command prints, or "unknown" if it fails."""
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).split("\n")[0]
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def _summarise(table: dict[str, Any]) -> int:
    """Print the table's main results. Returns the exit status: 1 if a comparison failed."""
    checks = ("checker_is_clean", "device_is_right", "agree")
    failed = [row for row in table["comparisons"] if not all(row[check] for check in checks)]
    print(
        f"{len(table['comparisons']) - len(failed)} of {len(table['comparisons'])} comparisons hold on: {table['gpu']}"
    )
    for row in (*failed, *table["buggy"]):
        print(f"  {row}")
    sizes = [row for row in table["timings"] if row["study"] == "size" and row["microseconds"]]
    times = {(row["implementation"], row["elements"]): row["microseconds"] for row in sizes}
    for (name, elements), time in times.items():
        if name == "redlab":
            cub = times.get(("CuPy (CUB)", elements))
            print(
                f"  {elements:>11,} elements: {time:8.1f} us"
                + (f", {cub / time:.2f} x CUB's speed" if cub else "")
            )
    if errors := gpu_table.estimate_errors(table):
        print(f"  {gpu_table.errors_text(errors)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
