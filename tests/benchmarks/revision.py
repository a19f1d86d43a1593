"""`python -m tests.benchmarks.revision REV`: this checkout's speed on one core, over a commit's.

Each tree runs this checkout's kernels in a process of its own. The two take turns launch by launch,
because a shared machine's speed drifts within seconds, and the median of the pairs' ratios counts.
"""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
_EVERYDAY_PAIRS = 21
_COSTLY_PAIRS = 5
_THREADS = 1 << 20


def _serve() -> None:
    """Answer each line of the input, which names a workload, with the cost of one launch."""
    import redlab

    sys.path.append(str(ROOT))
    from tests.benchmarks import costly, everyday

    @functools.cache
    def prepared(name):
        if name in costly.SCREENED:
            kernel = redlab.compile_cuda(costly.SOURCE.read_text(), costly.SCREENED[name])
            return lambda: costly.nanoseconds(kernel, _THREADS // 16)
        workload = everyday.WORKLOADS[name]
        kernel = workload.kernel()
        threads = _THREADS // workload.weight
        x, expected = workload.arrays(threads)

        def seconds():
            args = x, np.full_like(expected, 0)
            started = time.thread_time()
            redlab.check(kernel, *workload.shape(threads), args).require_clean()
            return time.thread_time() - started

        return seconds

    for line in sys.stdin:
        print(prepared(line.rstrip())(), flush=True)


def _start(package_parent: Path) -> subprocess.Popen:
    environment = os.environ | {"PYTHONPATH": str(package_parent), "REDLAB_CORES": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-P", __file__], env=environment, text=True, **pipes)


def _cost(server: subprocess.Popen, name: str) -> float:
    print(name, file=server.stdin, flush=True)
    return float(server.stdout.readline())


def report(revision: str) -> None:
    from tests.benchmarks import costly, everyday

    pairs = dict.fromkeys(everyday.WORKLOADS, _EVERYDAY_PAIRS)
    pairs |= dict.fromkeys(costly.SCREENED, _COSTLY_PAIRS)
    gains = {}
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", revision, "redlab"], cwd=ROOT)
        subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)
        with _start(Path(folder)) as then, _start(ROOT) as now:
            for name, count in pairs.items():
                ratios = [_cost(then, name) / _cost(now, name) for _ in range(count)]
                gains[name] = statistics.median(ratios)
                print(f"  {name:<44} {gains[name]:7.2f} x", flush=True)
    mean = statistics.geometric_mean(gains[name] for name in everyday.WORKLOADS)
    print(f"  {'geometric mean of the everyday kernels':<44} {mean:7.2f} x")


if __name__ == "__main__":
    if sys.argv[1:]:
        report(sys.argv[1])
    else:
        _serve()
