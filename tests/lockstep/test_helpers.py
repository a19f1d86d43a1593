"""A launch on several cores gives what it gives on one, bit for bit."""

import _thread
import contextlib
import io
import os
import threading
import time
from unittest import mock

import loky.backend.context
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import redlab
from redlab._support import parallel, progress
from redlab.lockstep.execution import helpers, launch_run, supervisor
from redlab.lockstep.execution.probe_results import touched_runs
from tests.benchmarks import costly, everyday
from tests.lockstep.test_screen import nearly_clean_programs
from tests.lockstep.test_shortcuts import two_arrays
from tests.support import load


@contextlib.contextmanager
def on_cores(cores):
    """Share even the smallest launch out, block by block. Yields whether each team finished."""
    outcomes = []
    finish = helpers.Team.finish

    def noting(team, cores):
        outcomes.append(finish(team, cores))
        return outcomes[-1]

    with (
        mock.patch.multiple(helpers, STEPS_ALONE=0, STEPS_OF_BATCH=1),
        mock.patch.object(helpers.Team, "finish", noting),
        mock.patch.object(parallel, "core_share", lambda: cores),
    ):
        yield outcomes


def on_one_and_many(kernel, grid, block, arguments, **options):
    """Assert that the cores change nothing. Returns the report, and whether each team finished."""
    results = []
    for cores in (1, 2, 5):
        args = arguments()
        with on_cores(cores) as outcomes:
            report = redlab.check(kernel, grid, block, args, **options)
        results.append((report.to_json(), [np.asarray(each).tobytes() for each in args]))
    assert results[0] == results[1] == results[2]
    return report, outcomes


def check(body, grid=40, block=64, outside="", dtype=np.int32, **options):
    """`i` is the thread's place in the grid. `x` has random values, and `out` has zeros."""
    kind = {np.int32: "int", np.float32: "float"}[dtype]
    kernel = redlab.compile_cuda(f"""{outside}
        __global__ void k(const {kind} *x, {kind} *out) {{
          __shared__ int s[64];
          int t = threadIdx.x, b = blockIdx.x, i = b * blockDim.x + t;
          {body}
        }}""")
    x = (np.random.default_rng(0).lognormal(5, 3, grid * block) % 1e6).astype(dtype)
    return on_one_and_many(kernel, grid, block, lambda: (x, np.zeros_like(x)), **options)


@pytest.mark.parametrize("workload", everyday.WORKLOADS.values(), ids=everyday.WORKLOADS)
def test_everyday_kernels_use_all_cores(workload):
    x, expected = workload.arrays(everyday.LEAST_THREADS)
    shape = workload.shape(everyday.LEAST_THREADS)
    report, outcomes = on_one_and_many(
        workload.kernel(), *shape, lambda: (x, np.zeros_like(expected))
    )
    assert (report.verdict, outcomes) == ("clean", [True])


@pytest.mark.parametrize("entry", [*costly.SCREENED.values(), "hand_over"])
def test_costly_kernels_give_the_same(entry):
    kernel = redlab.compile_cuda(costly.SOURCE.read_text(), entry)
    on_one_and_many(kernel, 8, 256, lambda: tuple(np.ones((2, 16 * 2048), np.int32)))


@settings(max_examples=120)
@given(nearly_clean_programs(), st.sampled_from([None, 2]))
def test_random_programs_give_the_same(text, schedules):
    on_one_and_many(load(text), 12, 64, two_arrays, schedules=schedules)


@pytest.mark.parametrize("schedules", [1, 2])
def test_float_atomics_add_up_in_the_same_order(schedules):
    report, outcomes = check("atomicAdd(out + i % 3, x[i]);", dtype=np.float32, schedules=schedules)
    assert (report.verdict, outcomes) == ("clean", [True] * schedules)


@pytest.mark.parametrize(
    "body",
    [
        "out[i] = 1; if (b == 37 && t == 0) out[130] = 2;",
        "out[i] = b == 5 ? out[i + 64 * 30] : 1;",
        "if (b == 20) out[1] = x[0]; else atomicAdd(out + 1, 1);",
        "if (b > 9) atomicAdd_block(out, 1);",
    ],
)
def test_a_race_between_blocks_is_found(body):
    report, outcomes = check(body)
    assert report.kinds == ["race"] and outcomes == [False]


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("out[i] = x[i + (b > 16 ? 64 * 23 : 0)];", "out-of-bounds"),
        ("if (b % 7 != 6) s[t] = 1; out[i] = s[t] + s[t ^ (x[0] < 0)];", "uninitialized"),
        (
            "if (b > 3 && t > b) return; s[t] = t; __syncthreads(); out[i] = s[0];",
            "barrier-divergence",
        ),
        ("s[t] = t; out[i] = s[t ^ 33];", "race"),
        ("if (b % 9 == 8) __trap(); out[i] = 1;", "trap"),
    ],
)
def test_the_faults_of_blocks_are_merged_in_their_order(body, kind):
    report, outcomes = check(body)
    assert kind in [finding.kind for finding in report.findings] and outcomes[-1] is True


@pytest.mark.parametrize(
    "body",
    [
        'if (t == 0 && b > 4) printf("%d\\n", b);',
        "if (b > 4) out[1 + atomicAdd(out, 1)] = i;",
        "if (b > 4) atomicExch(out, i);",
        "if (b > 4 && t == 0) out[b] = (size_t)malloc(16) != 0;",
        "if (b == 5 && t == 0) while (!*(volatile int *)out) {} if (i == 2000) atomicAdd(out, 1);",
        "if (b == 9) for (;;) s[t]++;",
        "if (t == 0) out[b] = 0; __syncthreads(); atomicAdd(out + b, 1); __syncthreads();"
        " if (t == 0) out[64 + b] = out[b];",
    ],
    ids=["printf", "ticket", "exchange", "malloc", "wait", "hang", "own sum"],
)
def test_a_launch_that_turns_out_to_need_one_core_starts_again(body):
    assert check(body, max_steps=100_000)[1] == [False]


def test_a_fence_before_an_unused_atomic_orders_no_blocks():
    assert check("if (i) out[i] = x[i]; __threadfence(); atomicAdd(out, 1);")[1] == [True]


@pytest.mark.parametrize("place", ["i", "i * 17 % 4096", "i * 40503u % 262144"])
def test_helpers_at_work_on_the_same_pages_miss_no_race(place):
    """Only the last two blocks race, and on one word."""
    body = f"""int n = gridDim.x * 64; if (b >= 4094 && t == 0) out[77] = b;
        if (i < {4096 if "4096" in place else "n"} && {place} != 77) out[{place}] = 1;"""
    report, outcomes = check(body, grid=4096)
    assert report.kinds == ["race"] and outcomes == [False]


def test_the_limit_on_memory_is_that_of_one_core():
    body = "out[i % 2 * 65536 + i / 2] = 1;"
    verdicts = [check(body, 2048, max_memory=limit)[0].verdict for limit in (500_000, 1_600_000)]
    assert verdicts == ["incomplete", "clean"]


def test_a_launch_whose_first_block_needs_one_core_never_leaves_it():
    assert check("out[1 + atomicAdd(out, 1) % 2000] = 1;")[1] == []


def test_an_atomic_on_unwritten_memory_is_reported():
    kernel = redlab.compile_cuda(
        "__global__ void k(int *out) { if (blockIdx.x > 4) atomicAdd(out, 1); }"
    )
    report, outcomes = on_one_and_many(kernel, 20, 32, lambda: (redlab.empty(1, np.int32),))
    assert report.kinds == ["uninitialized"] and outcomes == [False]


def test_clusters_stay_whole():
    source = """#include <cooperative_groups.h>
        __global__ void __cluster_dims__(2) k(int *out) {
          __shared__ int mine;
          auto cluster = cooperative_groups::this_cluster();
          if (threadIdx.x == 0) mine = blockIdx.x;
          cluster.sync();
          int theirs = *cluster.map_shared_rank(&mine, cluster.block_rank() ^ 1);
          cluster.sync();
          if (threadIdx.x == 0) out[blockIdx.x] = theirs;
        }"""
    report, outcomes = on_one_and_many(
        redlab.compile_cuda(source, gpu="h100"),
        24,
        32,
        lambda: (np.zeros(24, np.int32),),
        gpu="h100",
    )
    assert (report.verdict, outcomes) == ("clean", [True])


def test_a_block_whose_logs_fill_up_reports_early():
    body = "for (int n = 0; n < 15000; ++n) atomicAdd(out + n % 5, x[i]);"
    with mock.patch.object(
        helpers.Team, "_report_now", autospec=True, side_effect=helpers.Team._report_now
    ) as early:
        report, outcomes = check(body, grid=4, dtype=np.float32)
    assert (report.verdict, outcomes, early.called) == ("clean", [True], True)


def test_the_footprint_names_the_same_instructions():
    from numba import cuda

    @cuda.jit
    def smooth(x, out):
        i = cuda.grid(1)
        left = x[i + 64]
        out[i] = left + x[i]

    def footprint(cores):
        collect = mock.Mock(side_effect=launch_run._collect)
        runs = []
        with (
            on_cores(cores) as outcomes,
            mock.patch.object(
                launch_run, "_collect", lambda *a: runs.append(collect(*a)) or runs[-1]
            ),
            redlab.checking(),
        ):
            x = cuda.to_device(np.ones(2048 + 64, np.float32))
            smooth[32, 64, cuda.stream()](x, cuda.device_array(2048, np.float32))
        touched = runs[0].result_of(touched_runs)
        return sorted((t.way, t.pc, list(t.starts), list(t.ends)) for t in touched), outcomes

    alone = footprint(1)[0]
    assert len(alone) == 3 and footprint(3) == (alone, [True])


def test_a_sweep_gives_each_launch_one_core():
    kernel = redlab.compile_cuda(
        "__global__ void k(int *x) { x[blockIdx.x * 64 + threadIdx.x] = 1; }"
    )
    with on_cores(4) as outcomes:
        table = redlab.sweep(
            kernel, [32, 64], lambda grid, block: (np.zeros(6400, np.int32),), grid=100
        )
    assert list(table.verdict) == ["clean"] * 2 and outcomes == []


def test_threads_of_one_process_share_the_cores(monkeypatch):
    monkeypatch.setattr(parallel, "core_share", lambda: 4)
    with parallel.borrowed_cores() as first, parallel.borrowed_cores() as second:
        assert (first, second) == (4, 1)
    with parallel.borrowed_cores() as again:
        assert again == 4


@pytest.fixture
def large_host(monkeypatch):
    """A host of 64 cores, in a container whose quota is two and a half."""
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == "/sys/fs/cgroup/cpu.max")
    quota = mock.mock_open(read_data="250000 100000\n")
    monkeypatch.setattr(loky.backend.context, "open", quota, raising=False)


@pytest.mark.parametrize(("value", "cores"), [("", 3), ("1", 1), (" 2 ", 2), ("9999", 64)])
def test_the_cores_are_those_of_the_quota_or_of_the_user(value, cores, large_host, monkeypatch):
    monkeypatch.setenv("REDLAB_CORES", value)
    assert parallel.core_count() == cores


@pytest.mark.parametrize("value", ["", "8"])
def test_a_pinned_process_keeps_to_its_cores(value, large_host, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {5, 6})
    monkeypatch.setenv("REDLAB_CORES", value)
    assert parallel.core_count() == 2


@pytest.mark.parametrize("value", ["0", "-1", "two", "1.5"])
def test_a_limit_that_is_no_count_is_refused(value, monkeypatch):
    monkeypatch.setenv("REDLAB_CORES", value)
    with pytest.raises(redlab.RedlabError, match="REDLAB_CORES must be a whole number"):
        parallel.core_count()


def test_a_launch_does_without_threads_that_cannot_start(monkeypatch):
    refusal = mock.Mock(side_effect=RuntimeError("can't start new thread"))
    monkeypatch.setattr(helpers, "threading", mock.Mock(wraps=threading))
    helpers.threading.Thread = lambda **_: mock.Mock(start=refusal)
    assert check("out[i] = x[i];")[1] == [True] and refusal.called


LONG = """__global__ void long_one(unsigned *out) {
  unsigned h = threadIdx.x;
  for (int n = 0; n < 20000; ++n) h = h * h + n;
  if (h == 1) *out = 1;
}"""


@pytest.mark.parametrize("cores", [1, 3])
def test_a_launch_of_hours_shows_its_progress_and_ends_at_ctrl_c(cores, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    terminal = Terminal()
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr(supervisor, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "DELAY", 0)

    def interrupt_once_shown():
        deadline = time.monotonic() + 60
        while terminal.getvalue().count("/100000000") < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        _thread.interrupt_main()

    kernel = redlab.compile_cuda(LONG)
    threading.Thread(target=interrupt_once_shown).start()
    with on_cores(cores), pytest.raises(KeyboardInterrupt):
        redlab.check(kernel, 100_000_000, 1, (np.zeros(1, np.uint32),))
    assert "redlab: checking long_one" in terminal.getvalue()
    assert not [each for each in threading.enumerate() if each.name.startswith("redlab-helper")]
