"""How much faster one launch is on all cores than on one, and what a model gives for more.

The model splits a shared launch's CPU time into three parts. `alone` is spent before and after the
helpers. `in_order` applies their logs and runs Python, one thread at a time. `blocks` is the rest:

    time(cores) = alone + max((blocks + in_order) / cores, in_order)

It leaves out memory's bandwidth, locks and uneven blocks, so expect less.

A shared machine's speed drifts within seconds, so each figure is the median ratio of neighbouring
runs. A whole launch on each core shows the most that the machine gives at the time.
"""

import collections
import contextlib
import os
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np

import redlab
from redlab._support.parallel import CORES_VARIABLE, core_count
from redlab.lockstep.execution.helpers import Team
from redlab.lockstep.execution.machines import Machine
from tests.benchmarks import costly, everyday

MODELLED = (2, 16, 64)
_REPEATS = 7


def on_one_core() -> contextlib.AbstractContextManager[object]:
    """Keep this process's launches, and those of its children, to one core."""
    return mock.patch.dict(os.environ, {CORES_VARIABLE: "1"})


def _launches(threads: int) -> Iterator[tuple[str, Callable[[], Callable[[], redlab.Report]]]]:
    """Each name, with a function that makes fresh arrays and returns their launch."""

    def prepared(kernel, shape, x, out):
        def prepare():
            args = x, out.copy()
            return lambda: redlab.check(kernel, *shape, args)

        return prepare

    for name, workload in everyday.WORKLOADS.items():
        x, expected = workload.arrays(threads // workload.weight)
        shape = workload.shape(threads // workload.weight)
        yield name, prepared(workload.kernel(), shape, x, np.zeros_like(expected))
    for name, entry in costly.SCREENED.items():
        kernel = redlab.compile_cuda(costly.SOURCE.read_text(), entry)
        shape = threads // 8 // everyday.BLOCK, everyday.BLOCK
        yield name, prepared(kernel, shape, *np.ones((2, 2 * threads), np.int32))


def _wall_seconds(launch: Callable[[], redlab.Report]) -> float:
    started = time.perf_counter()
    launch().require_clean()
    return time.perf_counter() - started


def _seconds_of_each(launches: list[Callable[[], redlab.Report]]) -> float:
    """The wall time for each of several launches that run side by side, on one core each."""
    with on_one_core(), ThreadPoolExecutor(len(launches)) as pool:
        started = time.perf_counter()
        list(pool.map(_wall_seconds, launches))
        return (time.perf_counter() - started) / len(launches)


def _modelled_times(launch: Callable[[], redlab.Report]) -> list[float]:
    spent: dict[str, list[float]] = collections.defaultdict(list)

    def timed(owner, name, clock):
        original = getattr(owner, name)

        def call(self, *args):
            is_main = isinstance(self, Machine) and not self.launch.main
            started = clock()
            try:
                return original(self, *args)
            finally:
                spent["main" if is_main else name].append(clock() - started)

        return mock.patch.object(owner, name, call)

    with timed(Team, "finish", time.process_time), timed(Machine, "resume", time.thread_time):
        started = time.process_time()
        launch()
        total = time.process_time() - started
    shared = sum(spent["finish"])
    in_order = shared - sum(spent["resume"])
    return [total - shared + max(shared / cores, in_order) for cores in MODELLED]


def report(threads: int = 1 << 22) -> None:
    cores = core_count()
    print(f"\nSpeed over one core's, in wall time: of one launch on {cores} cores,")
    print(f"of a launch on each, and by the model for {MODELLED} cores")
    if cores == 1:
        return
    rows = []
    for name, prepare in _launches(threads):
        gains = []
        for _ in range(_REPEATS):
            together = _wall_seconds(prepare())
            with on_one_core():
                alone = _wall_seconds(prepare())
            apart = _seconds_of_each([prepare() for _ in range(cores)])
            gains.append(alone / np.array([together, apart, *_modelled_times(prepare())]))
        rows.append(np.median(gains, axis=0))
        print(f"  {name:<44}", *(f"{gain:5.2f} x" for gain in rows[-1]), flush=True)
    medians = map(statistics.median, zip(*rows, strict=True))
    print(f"  {'median':<44}", *(f"{gain:5.2f} x" for gain in medians))
