"""The fast paths change nothing: findings, counters and answers are those of the plain ones."""

import functools
import importlib
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import redlab
from redlab import ptx
from redlab.lockstep import checker
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT
from redlab.lockstep.engine.races.detector import Detector
from redlab.lockstep.engine.races.search import RACE
from redlab.lockstep.execution.launch_run import execute
from redlab.lockstep.lower import decode
from redlab.model.launch import Schedule, launch_shape
from redlab.model.options import Options
from tests.benchmarks.everyday import LEAST_THREADS, WORKLOADS
from tests.lockstep.program_text import program_text
from tests.lockstep.random_programs import anything, hand_overs
from tests.support import found, kernel_text, load, run

CASES = sorted((Path(__file__).parents[1] / "cases" / "kernels").glob("*.py"))


def both_ways(kernel, grid, block, arguments, **options):
    """Assert that a launch has the same outcome with the fast paths and without."""

    def outcome():
        args = arguments()
        report = redlab.check(kernel, grid, block, args, **{"max_steps": 100_000} | options)
        arrays = [a.tobytes() for a in args if isinstance(a, np.ndarray)]
        return str(report), report.excused, dict(report.counters), arrays

    fast = outcome()
    with mock.patch.object(
        checker, "execute", functools.partial(checker.execute, avoids_shortcuts=True)
    ):
        assert outcome() == fast


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_fast_paths_change_nothing_in_the_cases(path):
    case = importlib.import_module(f"tests.cases.kernels.{path.stem}")
    for kernel in (case.fixed, getattr(case, "broken", case.fixed)):
        for seed in (None, 1):
            options = {"shared_bytes": case.SHARED_BYTES, "seed": seed}
            both_ways(kernel, case.GRID, case.BLOCK, case.arguments, **options)


@pytest.mark.parametrize("workload", WORKLOADS.values(), ids=WORKLOADS)
def test_fast_paths_change_nothing_in_the_benchmarks(workload):
    x, expected = workload.arrays(LEAST_THREADS)
    kernel = workload.kernel()
    shape = workload.shape(LEAST_THREADS)
    out = np.zeros_like(expected)
    redlab.check(kernel, *shape, (x, out)).require_clean()
    assert np.array_equal(out, expected)
    both_ways(kernel, *shape, lambda: (x, np.zeros_like(expected)))


def two_arrays():
    return np.arange(1024, dtype=np.int32), np.zeros(1 << 15, np.int32)


seeds = st.sampled_from([None, None, 1, 2])


@settings(max_examples=100)
@given(st.one_of(st.lists(anything, min_size=2, max_size=9), hand_overs()), seeds)
def test_fast_paths_change_nothing_in_the_oracles_programs(program, seed):
    kernel = load(program_text(program, 2, is_clustered=False))
    both_ways(kernel, 2, 64, two_arrays, seed=seed, schedules=2)


@st.composite
def patterned_accesses(draw):
    """One access as PTX. Thread t goes to ((t / run) * pitch + (t % run) * stride + start) % wrap."""
    run, pitch = draw(
        st.sampled_from([(32, 32), (16, 16), (16, 17), (8, 40), (8, 16), (16, 0), (1, 7)])
    )
    stride = draw(st.sampled_from([1, 1, 1, 0, 2, 17]))
    start = draw(st.sampled_from([0, 1, 64, 200]))
    size = draw(st.sampled_from([4, 4, 4, 1, 2, 8]))
    wrap = draw(st.sampled_from([512, 512, 9]))
    space, base = draw(st.sampled_from([("shared", "%rd9"), ("shared", "%rd9"), ("global", "%a")]))
    below = draw(st.sampled_from([64, 64, 32, 21, 1]))
    place = f"""div.u32 %r1, %t, {run}; rem.u32 %r2, %t, {run}; mad.lo.u32 %r1, %r1, {pitch}, {start};
        mad.lo.u32 %r1, %r2, {stride}, %r1; rem.u32 %r1, %r1, {wrap}; mad.wide.u32 %rd1, %r1, {size}, {base};
        setp.lt.u32 %p1, %t, {below};""".replace("\n", "")
    load = f"@%p1 ld.{space}.s{8 * size} %rd2, [%rd1]; @%p1 add.u64 %rd3, %rd3, %rd2;"
    store = f"@%p1 st.{space}.u{8 * size} [%rd1], %rd3;"
    if draw(st.booleans()):  # values that memory may hold already
        store = f"@%p1 st.{space}.u{8 * size} [%rd1], {draw(st.sampled_from([0, 1]))};"
    update = f"@%p1 red.{space}.add.u{8 * max(size, 4)} [%rd1], 1;"
    return place + draw(st.sampled_from([load, load, load, store, update]))


BARRIERS = ["bar.sync 0;", "bar.sync 0;", "bar.warp.sync -1;", "bar.sync 1, 64;"]
between = st.sampled_from([*BARRIERS, "membar.cta;", "vote.sync.all.pred %p3, %p1, -1;"])


def racing_words(text, blocks, seed, avoids_shortcuts):
    """The words that have a race that nothing excuses."""
    launch = (
        launch_shape(blocks, 64, 0, None),
        list(zip("ac", two_arrays(), strict=True)),
        Options(),
    )
    faults = execute(
        decode(ptx.parse(text), "k"),
        *launch,
        Schedule(seed),
        settings={Detector: {"reports_each_word": 1}},
        avoids_shortcuts=avoids_shortcuts,
    ).faults
    return {f.address // 4 for f in faults if f.cause == RACE and f.exemption == NOT_EXEMPT}


@settings(max_examples=200)
@given(
    st.lists(st.one_of(patterned_accesses(), patterned_accesses(), between), max_size=8),
    seeds,
    st.sampled_from([1, 1, 2, 4]),
)
def test_fast_paths_change_nothing_in_patterned_accesses(lines, seed, blocks):
    fill = "".join(f"st.shared.v4.u32 [%rd1+{1024 * i}], {{%t, %t, 1, 2}};" for i in range(4))
    start = f"mov.u64 %rd9, tile; mad.wide.u32 %rd1, %t, 16, %rd9; {fill} cvt.u64.u32 %rd3, %t;"
    end = "mad.lo.u32 %r1, %b, 64, %t; mad.wide.u32 %rd1, %r1, 8, %c; st.global.u64 [%rd1], %rd3;"
    text = kernel_text("\n".join([start, "setp.eq.u32 %p1, %t, 0; bar.sync 0;", *lines, end]))
    both_ways(load(text), blocks, 64, two_arrays, seed=seed)
    assert racing_words(text, blocks, seed, False) == racing_words(text, blocks, seed, True)


SCATTER = "mad.wide.u32 %rd1, %t, 12, %a; setp.lt.u32 %p1, %t, 32; @%p1 st.global.u32 [%rd1], 77;"
SMALL = "mad.wide.u32 %rd1, %t, 1, %a; setp.lt.u32 %p1, %t, 32; @%p1 st.global.u8 [%rd1], 77;"


@pytest.mark.parametrize(
    ("stores", "lane"), [(SCATTER, 1), (SMALL, 12)], ids=["scattered", "bytes"]
)
def test_a_race_with_a_briefly_recorded_store_names_its_thread(stores, lane):
    read = "@!%p1 ld.global.u8 %r1, [%a+12]; @!%p1 st.global.u32 [%ct], %r1;"
    report = run(stores + read, block=33)[0]
    assert report.kinds == ["race"]
    assert f"thread {lane} writes" in str(report)


def test_a_plain_read_races_with_atomics_that_were_only_counted():
    body = """red.global.add.u32 [%a], 1; bar.sync 0; setp.eq.u32 %p1, %b, 7;
        @%p1 ld.global.u32 %r1, [%a]; @%p1 st.global.u32 [%ct], %r1;"""
    report = run(body, 64, 8)[0]
    assert (report.kinds, report.counters["hottest_atomic"]) == (["race"], 512)


@pytest.mark.parametrize("max_steps", range(5, 16))
def test_the_budget_of_steps_ends_within_a_run_of_arithmetic(max_steps):
    body = "mov.u32 %r1, %t;" + "add.u32 %r1, %r1, 3;" * 6 + "st.global.u32 [%ct], %r1;"
    both_ways(load(kernel_text(body)), 1, 32, two_arrays, max_steps=max_steps)


@pytest.mark.parametrize(("second", "kinds"), [(0, ["race"]), (77, [])])
@pytest.mark.parametrize("reads", [0, 1, 2, 3])
def test_a_store_in_rows_keeps_its_values_however_full_its_lines_are(reads, second, kinds):
    """Warp 0 stores 77 in four rows of eight, and thread 32 stores to the first word too."""
    crowd = "".join(
        f"@%p3 ld.global.u32 %r5, [%a+{32 + 4 * i}]; @%p3 st.global.u32 [%c+{4 * i}], %r5;"
        for i in range(reads)
    )
    body = f"""setp.lt.u32 %p1, %t, 32; setp.eq.u32 %p2, %t, 32; setp.eq.u32 %p3, %t, 0; {crowd}
        and.b32 %r1, %t, 24; add.u32 %r1, %r1, %t; mad.wide.u32 %rd1, %r1, 4, %a;
        @%p1 st.global.u32 [%rd1], 77;
        @%p2 st.global.u32 [%a], {second};"""
    assert run(body, block=64)[0].kinds == kinds


# All threads read a[0], and then thread 0 writes it through %rd1, which seems to point elsewhere.
READ_THEN_WRITE = """ld.global.u32 %r1, [%a]; st.global.u32 [%ct], %r1; setp.eq.u32 %p1, %t, 0;
    {} @%p1 st.global.u32 [%rd1], 5;"""
DISGUISES = {
    "a difference": "sub.s64 %rd2, %a, %c; shr.s64 %rd2, %rd2, 2; mad.lo.s64 %rd1, %rd2, 4, %c;",
    "through memory": "@%p1 st.shared.u64 [tile], %a; @%p1 ld.shared.u64 %rd1, [tile];",
    "shuffled halves": "mov.b64 {%r2, %r3}, %a; shfl.sync.idx.b32 %r2, %r2, 0, 31, -1; mov.b64 %rd1, {%r2, %r3};",
    "selected": "selp.b64 %rd1, %a, %c, %p1;",
}  # fmt: skip


@pytest.mark.parametrize("disguise", DISGUISES.values(), ids=DISGUISES)
def test_a_late_write_to_an_input_is_caught(disguise):
    assert ("race", "error") in found(run(READ_THEN_WRITE.format(disguise), block=64)[0])


def test_a_late_write_through_an_overlapping_argument_is_caught():
    kernel = load(kernel_text(READ_THEN_WRITE.format("mov.u64 %rd1, %c;")))
    x = np.zeros(99, np.int32)
    assert redlab.check(kernel, 1, 64, (x[:2], x)).kinds == ["race"]


UNFORESEEN = """sub.s64 %rd2, %a, %c; shr.s64 %rd2, %rd2, 32; st.shared.u32 [tile], %rd2; bar.sync 0;
    ld.shared.s32 %r2, [tile]; mul.wide.s32 %rd3, %r2, 65536; mad.lo.s64 %rd1, %rd3, 65536, %c;"""


def test_a_write_that_could_not_be_foreseen_is_caught_by_a_second_run():
    body = f"{UNFORESEEN} {READ_THEN_WRITE.format('')}"
    assert found(run(body, block=32)[0]) == [("race", "error")]


def test_the_second_run_starts_from_the_same_memory_and_prints_once(capsys):
    kernel = redlab.compile_cuda("""__device__ int calls;
        __global__ void k(int *x, int *y) {
          __shared__ volatile int distance;
          distance = (x - y) >> 20;
          y[1] += *x + ++calls;
          printf("once");
          y[(long long)distance << 20] += 10;
        }""")
    x = np.array([5], np.int32)
    y = np.array([1, 2], np.int32)
    report = redlab.check(kernel, 1, 1, (x, y))
    assert (report.verdict, report.findings) == ("clean", [])
    assert (list(x), list(y), capsys.readouterr().out) == ([15], [1, 8], "once")


RETRIES = "mov.u32 %r2, 0; L: add.u32 %r2, %r2, 1; {} @%p1 bra L; st.global.u32 [%ct], %r2;"
TAKE = "atom.global.cas.b32 %r1, [%a], 0, 1; setp.ne.u32 %p1, %r1, 0;"


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("counting", ["", "red.global.add.u32 [%a+4], 1;"])
def test_a_lock_that_is_never_released_spends_few_budgets(counting, seed):
    report = run(RETRIES.format(counting + TAKE), 64, 200, max_steps=50_000, seed=seed)[0]
    assert ("hang", "warning") in found(report)
    assert report.counters["warp_instructions"] < 4 * 50_000


def test_loops_that_poll_and_give_up_all_finish():
    poll = (
        "ld.relaxed.gpu.u32 %r1, [%a]; setp.eq.u32 %p1, %r1, 0; setp.lt.and.u32 %p1, %r2, 300, %p1;"
    )
    report, _, c = run(RETRIES.format(poll), 64, 100, max_steps=2000)
    assert (report.verdict, c[0]) == ("clean", 300)
