"""`make bench`: the checker beside Oclgrind, PoCL and Numba's simulator, and our sum beside CUB's.

A figure of memory comes from a process of its own, so that the peak is its own. CPU time is that of
the one thread that checks, since those of BLAS spin on after making an expected answer.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

import redlab
from redlab._support.bundle import DATA
from tests.benchmarks import (
    column_sums,
    cores,
    costly,
    everyday,
    native_calls,
    oclgrind,
    pocl,
    products,
    start_up,
    torch_operators,
)

_THREADS = 1 << 20
_OCLGRIND_THREADS = 1 << 15
_SIMULATOR_THREADS = 1 << 11
_CUB_BLOCKS = 1056
_REPEATS = 3  # the fastest counts, for the peers too: a busy machine only ever adds time
_TURNS = 7  # how often we and Oclgrind each run a kernel, of which the fastest run counts


def _check_everyday(workload: everyday.Workload, threads: int) -> dict[str, float]:
    """Measure one launch: its time, how much the process grows, and the size of its arrays."""
    kernel = workload.kernel()
    x, expected = workload.arrays(threads)
    out = np.full_like(expected, 0)
    redlab.check(kernel, *workload.shape(everyday.LEAST_THREADS), (x, np.zeros_like(out)))
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak that making the arrays left
    before = _peak_mib()
    started = time.thread_time()
    report = redlab.check(kernel, *workload.shape(threads), (x, out))
    seconds = time.thread_time() - started
    report.require_clean()
    peak = _peak_mib()
    if not np.array_equal(out, expected):
        raise AssertionError(f"{workload.entry} gave a wrong answer")
    return {
        "seconds": seconds,
        "instructions": report.counters["warp_instructions"],
        "touched": (x.nbytes + out.nbytes) / 2**20,
        "grown": peak - before,
    }


def _check_costly(entry: str, threads: int) -> dict[str, float]:
    """Measure one launch: its time, how much the process grows, and the bytes that it touches."""
    kernel = redlab.compile_cuda(costly.SOURCE.read_text(), entry)
    costly.launch(kernel, everyday.BLOCK)
    args = costly.arrays(threads)
    Path("/proc/self/clear_refs").write_text("5")
    before = _peak_mib()
    seconds = costly.launch(kernel, threads, args)[1]
    touched = 4 * costly.WORDS_TOUCHED[entry] * threads / 2**20
    return {"seconds": seconds, "touched": touched, "grown": _peak_mib() - before}


def _measure_here(workload: str, threads: int) -> dict[str, float]:
    if workload in everyday.WORKLOADS:
        return _check_everyday(everyday.WORKLOADS[workload], threads)
    if workload in costly.SCREENED:
        return _check_costly(costly.SCREENED[workload], threads)
    from tests.benchmarks.workloads import BLOCK, WORKLOADS, arguments

    def run(args: Any) -> None:
        if os.environ.get("NUMBA_ENABLE_CUDASIM"):
            WORKLOADS[workload][args[0].size // BLOCK, BLOCK](*args)
        else:
            redlab.check(WORKLOADS[workload], args[0].size // BLOCK, BLOCK, args).require_clean()

    run(arguments(workload, BLOCK))  # compiles
    before = _peak_mib()
    args = arguments(workload, threads)
    started = time.thread_time()
    run(args)
    seconds = time.thread_time() - started
    if args[1].sum(dtype=np.float64) != threads:
        raise AssertionError(f"the {workload} gave a wrong answer")
    return {
        "rate": threads / seconds,
        "seconds": seconds,
        "grown": _peak_mib() - before,
    }


def _peak_mib() -> float:
    """This process's peak memory. That of getrusage would start from the parent's peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def _measure(workload: str, threads: int, **environment: str) -> dict[str, float]:
    runs = [_measure_once(workload, threads, **environment) for _ in range(_REPEATS)]
    return min(runs, key=lambda run: run["seconds"])


def _measure_once(workload: str, threads: int, **environment: str) -> dict[str, float]:
    command = [sys.executable, "-m", __spec__.name, workload, str(threads)]
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


def _rates(workload: everyday.Workload) -> tuple[float, float, float | None]:
    """Our threads and warp instructions a second, and Oclgrind's threads.

    The two take turns, so that a busy spell of the machine does not fall on one alone.
    """
    threads = _THREADS // workload.weight
    fewer = _OCLGRIND_THREADS // workload.weight
    ours = []
    theirs = []
    for _ in range(_TURNS):
        ours.append(_check_everyday(workload, threads))
        if oclgrind.is_installed():
            theirs.append(oclgrind.seconds(workload, everyday.LEAST_THREADS + fewer))
    seconds = min(run["seconds"] for run in ours)
    peer = None
    if theirs:
        oclgrind.require_right_answer(workload)
        large, small = map(min, zip(*theirs, strict=True))
        peer = fewer / (large - small)
    return threads / seconds, ours[0]["instructions"] / seconds, peer


def _speed() -> None:
    print("Everyday kernels with every check on, in threads per CPU second")
    if not oclgrind.is_installed():
        print("  Oclgrind is not installed (Debian: oclgrind)")
    if not pocl.is_installed():
        print(f"  {pocl.ADVICE}")
    ratios = []
    slowdowns = []
    for name, workload in everyday.WORKLOADS.items():
        rate, instructions, peer = _rates(workload)
        line = f"  {name:<36} {rate:12,.0f} {1e9 / instructions:5.0f} ns a warp instruction"
        if peer:
            ratios.append(rate / peer)
            line += f" {ratios[-1]:7,.0f} x Oclgrind"
        if pocl.is_installed():
            threads = _THREADS // workload.weight
            limit = threads / min(pocl.seconds(workload, threads) for _ in range(_TURNS))
            slowdowns.append(limit / rate)
            line += f" {slowdowns[-1]:5.1f} x PoCL's time"
        print(line, flush=True)
    if slowdowns:
        print(f"  geometric mean {statistics.geometric_mean(slowdowns):.1f} x PoCL's time")
    if ratios:
        print(f"  geometric mean {statistics.geometric_mean(ratios):,.0f} x Oclgrind")
    simulator = _measure("tree sum", _SIMULATOR_THREADS, NUMBA_ENABLE_CUDASIM="1")["rate"]
    ours = _measure("tree sum", _THREADS)["rate"]
    print(
        f"  A tree sum in Numba: {ours:,.0f}, which is {ours / simulator:,.0f} x Numba's simulator"
    )


def _scaling() -> None:
    from tests.benchmarks.workloads import WORKLOADS

    print("\nAt ten times the threads: CPU time, and memory added to the process")
    for name in (*everyday.WORKLOADS, *costly.SCREENED, *WORKLOADS):
        threads = _THREADS // (everyday.WORKLOADS[name].weight if name in everyday.WORKLOADS else 1)
        threads //= 8 if name in costly.SCREENED else 1
        small, large = (_measure(name, size) for size in (threads, 10 * threads))
        line = f"  {name:<44} {large['seconds'] / small['seconds']:4.1f} x the time"
        line += f"   {small['grown']:4.0f} -> {large['grown']:4.0f} MiB"
        if "touched" in large:
            line += f", {large['grown'] / large['touched']:.1f} x the bytes touched"
        print(line, flush=True)


def _fixed_costs() -> None:
    from redlab.studies.all_reduce import model as all_reduce

    case = all_reduce.model("fixed")
    args = case.arguments((1, 1, 1), (32, 1, 1))
    redlab.check(case.kernel, 1, 32, args)
    marks = [time.perf_counter()]
    for _ in range(500):
        redlab.check(case.kernel, 1, 32, args)
    marks.append(time.perf_counter())
    case.sweep(range(1, 1025))
    marks.append(time.perf_counter())
    _measure_once("tree sum", 256)
    launch, sweep, start = np.diff([*marks, time.perf_counter()])
    print(
        f"\nWall time: {2 * launch:.2f} ms a one-warp launch, {sweep:.1f} s for all 1,024 block sizes,"
    )
    print(f"  {start:.1f} s from a new process to a verdict on a Numba kernel")


def counts_beside_cub(size: int = 1 << 24) -> dict[str, dict[str, float]]:
    """Counters of a float32 sum. CUB's shape leaves a partial sum for each block; ours finishes."""
    x = np.ones(size, np.float32)
    partials = np.zeros(_CUB_BLOCKS, np.float32)
    x[0] = -1  # float32 rounds 2^24 + 1 down, so a sum of ones alone would hide a doubled one
    peer = redlab.check(
        redlab.compile_cuda(DATA / "timing" / "cub_sum.cu"),
        _CUB_BLOCKS,
        256,
        (x, size, partials),
    )
    with redlab.checking() as reports:
        total = redlab.reduce(x)
    for report in (peer, *reports):
        report.require_clean()
    if not total == partials.sum() == size - 2:
        raise AssertionError("a sum is wrong")
    names = ("warp_instructions", "global_sectors", "bank_conflicts")
    ours = {name: sum(report.counters[name] for report in reports) for name in names}
    return {"redlab.reduce": ours, "CUB's shape": {name: peer.counters[name] for name in names}}


def _counts() -> None:
    counts = counts_beside_cub()
    least = (1 << 24) * 4 // 32
    print("\nfloat32 sum of 2^24 values, counted by the checker (counts, not times)")
    for name, row in counts.items():
        ratio = row["warp_instructions"] / counts["CUB's shape"]["warp_instructions"]
        print(
            f"  {name:<14} {row['warp_instructions']:10,} warp instructions ({ratio:.2f} x CUB's),"
            f" {row['global_sectors'] / least:.4f} x the least sectors, {row['bank_conflicts']} bank conflicts"
        )


def _host_time() -> None:
    from tests.benchmarks.host_time import PLAIN, microseconds

    times = microseconds()
    print("\nHost CPU time of one call, with the driver stubbed")
    for name, spent in times.items():
        print(f"  {name:<38} {spent:5.1f} us ({spent / times[PLAIN]:.1f} x)")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(json.dumps(_measure_here(sys.argv[1], int(sys.argv[2]))))
    else:
        with cores.on_one_core():
            for part in (_speed, costly.report, costly.report_waiting, products.report, _scaling):
                part()
        for part in (
            cores.report,
            start_up.report,
            _fixed_costs,
            native_calls.report,
            torch_operators.report,
            column_sums.report,
            _counts,
            _host_time,
        ):
            part()
