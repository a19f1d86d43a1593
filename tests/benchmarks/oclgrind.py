"""Time Oclgrind on an everyday kernel, with the checks that match ours."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.everyday import LEAST_THREADS, SOURCE, Workload

COMMAND = ("oclgrind-kernel", "--num-threads", "1", "--data-races", "--uninitialized")

_TYPES = {"float32": "float", "int32": "int", "uint32": "uint", "float16": "ushort"}


def is_installed() -> bool:
    return shutil.which(COMMAND[0]) is not None


def _run(workload: Workload, threads: int, launched: int, is_checked: bool = False) -> float:
    """CPU seconds for `launched` threads, on the arrays of a launch of `threads`."""
    x, expected = workload.arrays(threads)
    grid, block = workload.shape(launched)
    values = x.view(np.uint16) if x.dtype == np.float16 else x
    dump = " dump" if is_checked else ""
    output = f"<size={expected.nbytes} {_TYPES[expected.dtype.name]} fill=0{dump}>"
    lines = [
        SOURCE.name,
        workload.entry,
        f"{grid[0] * block[0]} {grid[1] * block[1]} 1\n{block[0]} {block[1]} 1",
        f"<size={x.nbytes} {_TYPES[x.dtype.name]}> {' '.join(map(str, values.tolist()))}",
        output,
    ]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(SOURCE, folder)
        Path(folder, "run.sim").write_text("\n".join([*lines, ""]))
        before = _children_seconds()
        done = subprocess.run([*COMMAND, "run.sim"], cwd=folder, text=True, capture_output=True)
        seconds = _children_seconds() - before
    if done.returncode or "rror" in done.stderr or "race" in done.stderr:
        raise AssertionError(f"Oclgrind fails on {workload.entry}: {done.stderr[:500]}")
    if is_checked:  # it prints six digits
        given = [float(line.split("=")[1]) for line in done.stdout.splitlines() if "] =" in line]
        np.testing.assert_allclose(given, expected, rtol=1e-5)
    return seconds


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def require_right_answer(workload: Workload) -> None:
    _run(workload, LEAST_THREADS, LEAST_THREADS, is_checked=True)


def seconds(workload: Workload, threads: int) -> tuple[float, float]:
    """Oclgrind's CPU seconds for this many threads, and for LEAST_THREADS on the same arrays.

    The difference leaves out starting, compiling and reading the input.
    """
    return _run(workload, threads, threads), _run(workload, threads, LEAST_THREADS)
