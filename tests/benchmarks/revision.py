"""`python -m tests.benchmarks.revision REV`: this checkout's speed on one core, over a commit's.

Each tree runs this checkout's kernels in a process of its own, and the two take turns.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
_TURNS = 3
_REPEATS = 4
_THREADS = 1 << 20


def _measure_here() -> dict[str, list[float]]:
    """The CPU seconds of each everyday kernel, and the nanoseconds of each costly one."""
    import redlab

    sys.path.append(str(ROOT))
    from tests.benchmarks import costly, everyday

    def seconds(workload, kernel):
        x, expected = workload.arrays(_THREADS // workload.weight)
        args = x, np.full_like(expected, 0)
        started = time.thread_time()
        redlab.check(kernel, *workload.shape(_THREADS // workload.weight), args).require_clean()
        return time.thread_time() - started

    times = {}
    for name, workload in everyday.WORKLOADS.items():
        kernel = workload.kernel()
        times[name] = [seconds(workload, kernel) for _ in range(_REPEATS)]
    for name, entry in costly.SCREENED.items():
        kernel = redlab.compile_cuda(costly.SOURCE.read_text(), entry)
        times[name] = [costly.nanoseconds(kernel, _THREADS // 16) for _ in range(_REPEATS)]
    return times


def _measure(package_parent: Path) -> dict[str, list[float]]:
    environment = os.environ | {"PYTHONPATH": str(package_parent), "REDLAB_CORES": "1"}
    return json.loads(subprocess.check_output([sys.executable, "-P", __file__], env=environment))


def report(revision: str) -> None:
    from tests.benchmarks import everyday

    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", revision, "redlab"], cwd=ROOT)
        subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)
        turns = [(_measure(Path(folder)), _measure(ROOT)) for _ in range(_TURNS)]
    gains = {}
    for name in turns[0][0]:
        then, now = (min(min(turn[which][name]) for turn in turns) for which in range(2))
        gains[name] = then / now
        print(f"  {name:<44} {gains[name]:7.2f} x")
    mean = statistics.geometric_mean(gains[name] for name in everyday.WORKLOADS)
    print(f"  {'geometric mean of the everyday kernels':<44} {mean:7.2f} x")


if __name__ == "__main__":
    if sys.argv[1:]:
        report(sys.argv[1])
    else:
        print(json.dumps(_measure_here()))
