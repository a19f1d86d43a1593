"""Time the kinds of work that cost the checker most, beside the tree sum."""

import contextlib
import io
import statistics
import time
from pathlib import Path

import numpy as np

import redlab
from redlab.compilers.kernel import Kernel
from tests.benchmarks import everyday

SOURCE = Path(__file__).with_name("costly.cu")
# These need only the screen of the race detector.
SCREENED = {
    "a fence and an atomic in every thread": "release",
    "each thread updates its own row in place": "update_rows",
    "scattered reads of an array that is written": "scattered_reads",
    "compare-and-swap loops on eight words": "swap_loops",
    "byte counters in shared memory": "byte_counters",
    "a scan in shared memory": "scan",
    "a sorting network in shared memory": "sort",
    "scattered stores": "scattered_stores",
}
# Of global memory, for each thread. Random reads reach 63% of the eight words that they may.
WORDS_TOUCHED = {
    "release": 2,
    "update_rows": 16,
    "scattered_reads": 6,
    "swap_loops": 1,
    "byte_counters": 16.25,
    "scan": 4,
    "sort": 3,
    "scattered_stores": 2,
}
ENTRIES = {
    **SCREENED,
    "a local array of 1 KiB": "local_array",
    "printf in every thread": "print",
    "every thread hands its result to the last": "hand_over",
}
# The entry, its block, and the smaller of two grids
WAITING = {"a lock in every thread": ("lock", 128, 32), "a look-back scan": ("look_back", 64, 400)}
_THREADS = 1 << 16
_REPEATS = 5
_PAIRS = 11


def arrays(threads: int, dtype: str = "int32") -> tuple[np.ndarray, ...]:
    """No page repeats one word, so each that is written must be saved."""
    return tuple(np.arange(16 * threads).astype(dtype) % 3 + 1 for _ in range(2))


def launch(kernel: Kernel, threads: int, args=None, **options) -> tuple[redlab.Report, float]:
    """A clean report, and its CPU seconds."""
    args = args or arrays(threads)
    started = time.thread_time()
    with contextlib.redirect_stdout(io.StringIO()):
        checked = redlab.check(kernel, threads // everyday.BLOCK, everyday.BLOCK, args, **options)
    seconds = time.thread_time() - started
    checked.require_clean()
    return checked, seconds


def nanoseconds(kernel: Kernel, threads: int, dtype: str = "int32", **options) -> float:
    """CPU time for each warp instruction of one launch."""
    checked, seconds = launch(kernel, threads, arrays(threads, dtype), **options)
    return 1e9 * seconds / checked.counters["warp_instructions"]


def _over_tree_sum(kernel: Kernel, tree_sum: Kernel, threads: int, **options) -> float:
    """The median ratio. The two take turns, so that a busy spell of the machine falls on both."""
    return statistics.median(
        nanoseconds(kernel, threads, **options) / nanoseconds(tree_sum, 16 * threads, "float32")
        for _ in range(_PAIRS)
    )


def report(threads: int = _THREADS) -> None:
    print("\nCostlier kinds of work, for each warp instruction")
    tree_sum = redlab.compile_cuda(everyday.SOURCE.read_text(), "tree_sum")
    for name, entry in ENTRIES.items():
        kernel = redlab.compile_cuda(SOURCE.read_text(), entry)
        has_reverse = launch(kernel, everyday.BLOCK)[0].schedules > 1
        line = f"  {name:<44} {_over_tree_sum(kernel, tree_sum, threads):5.1f} x the tree sum"
        if has_reverse:
            once = _over_tree_sum(kernel, tree_sum, threads, schedules=1)
            line += f", or {once:.1f} x without the reverse schedule"
        print(line, flush=True)


def _seconds_from_zeros(kernel: Kernel, grid: int, block: int, schedules: int | None) -> float:
    x, out = np.zeros((2, 3 * grid), np.int32)
    started = time.thread_time()
    redlab.check(kernel, grid, block, (x, out), schedules=schedules).require_clean()
    return time.thread_time() - started


def report_waiting(growth: int = 10) -> None:
    print("\nKernels that wait, in the given order and then in reverse")
    for name, (entry, block, grid) in WAITING.items():
        kernel = redlab.compile_cuda(SOURCE.read_text(), entry)
        once, small, large = (
            min(_seconds_from_zeros(kernel, blocks, block, schedules) for _ in range(_REPEATS))
            for blocks, schedules in ((grid, 1), (grid, None), (growth * grid, None))
        )
        print(
            f"  {name:<24} {grid} blocks: {small:.2f} s, {small / once:.1f} x one schedule;"
            f" {growth} x the blocks take {large / small:.1f} x the time",
            flush=True,
        )
