"""The screen misses no race, changes no report, and spares usual kernels the exact detector."""

import random
from typing import NamedTuple
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import redlab
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.races.screen import cells
from redlab.lockstep.execution import launch_run
from tests.benchmarks import costly, everyday
from tests.lockstep.test_shortcuts import both_ways, two_arrays
from tests.support import kernel_text, load, run

READ, WRITE, ATOMIC, BLOCK_ATOMIC, NONCOHERENT = range(5)
STATES = {
    READ: cells.REACH,
    NONCOHERENT: cells.REACH,
    WRITE: 0,
    ATOMIC: cells.ATOMIC | cells.REACH,
    BLOCK_ATOMIC: cells.ATOMIC | cells.BLOCK << cells.REACH_SHIFT,
}


class Touch(NamedTuple):
    thread: tuple  # block, warp and lane
    mode: int
    block_barriers: int  # that its block has passed
    warp_barriers: int


def is_race(old, new):
    """The rule itself, for two accesses to one word with nothing but barriers between them."""
    modes = {old.mode, new.mode}
    is_same_block = old.thread[0] == new.thread[0]
    if modes <= {READ, NONCOHERENT} or modes == {ATOMIC}:
        return False
    if new.mode == NONCOHERENT:
        return True
    if modes <= {ATOMIC, BLOCK_ATOMIC}:
        return not is_same_block
    after_warp_barrier = old.thread[:2] == new.thread[:2] and old.warp_barriers < new.warp_barriers
    after_block_barrier = is_same_block and old.block_barriers < new.block_barriers
    return not (old.thread == new.thread or after_warp_barrier or after_block_barrier)


def first_conflict(rng):
    """Play random accesses until the cell conflicts. Returns whether a race was the reason."""
    step = 1 << cells.MOMENT_SHIFT
    starts = [1 << 40, 2 << 40]
    latest = list(starts)
    block_epochs = list(starts)
    warp_epochs = {}
    touches = []
    cell = 0
    modes = rng.sample(list(STATES), rng.randint(1, 3))
    sizes = [rng.choice([1, 2]) for _ in range(3)]
    for _ in range(12):
        block, warp, lane = thread = tuple(rng.randrange(size) for size in sizes)
        if (chance := rng.random()) < 0.5:
            latest[block] += step
            if chance < 0.25:
                block_epochs[block] = latest[block]
            else:
                warp_epochs[block, warp] = latest[block]
        warp_epoch = warp_epochs.get((block, warp), 0)
        touch = Touch(thread, rng.choice(modes), block_epochs[block], warp_epoch)
        least_reach = cells.REACH if touch.mode == NONCOHERENT else 0
        end = starts[block] + (1 << 40)
        view = ctype(cells.Viewpoint)(1, starts[block], block_epochs[block], end, least_reach)
        own = max(block_epochs[block], warp_epoch) | STATES[touch.mode]
        own |= warp << cells.WARP_SHIFT | lane << cells.LANE_SHIFT
        has_race = any(is_race(old, touch) for old in touches)
        cell = cells.updated(view, cell, own)
        if cell == cells.CONFLICT:
            return has_race
        assert not has_race, [*touches, touch]
        touches.append(touch)
    return None


def test_a_cell_conflicts_at_the_first_race_and_seldom_sooner():
    rng = random.Random(0)
    outcomes = [first_conflict(rng) for _ in range(20_000)]
    assert outcomes.count(None) > 5000
    assert outcomes.count(True) > 20 * outcomes.count(False)


SWAP_LOOP = """{{ .reg .b32 %seen, %new; .reg .pred %again; @!%p1 bra DONE; {seed}.u32 %r3, [%rd1];
    AGAIN: add.u32 %new, %r3, 1; atom.{space}.cas.b32 %seen, [%rd1], %r3, %new;
    setp.ne.u32 %again, %seen, %r3; mov.u32 %r3, %seen; @%again bra AGAIN; DONE: }}"""
BETWEEN = ["bar.sync 0;"] * 6 + ["bar.warp.sync -1;"] * 2 + ["bar.sync 1, 64;", "membar.gl;"]
BETWEEN += ["setp.lt.u32 %p2, %t, 16; @%p2 bar.warp.sync 0xffff;", "", ""]


@st.composite
def nearly_clean_programs(draw):
    """Accesses that mostly keep to one layout, in which each thread has words of its own."""
    space, base = draw(st.sampled_from([("shared", "%rd9"), ("global", "%c")]))
    stride = draw(st.sampled_from([4, 4, 4, 16, 20, 1, 2, 0]))
    per_block = draw(st.sampled_from([2048, 2048, 0])) if space == "global" else 0
    usual = draw(st.sampled_from(["any", "any", "loop"]))
    lines = []
    for _ in range(draw(st.integers(2, 6))):
        partner = draw(st.sampled_from([0, 0, 0, 1, 8, 32]))
        size = draw(st.sampled_from([size for size in (1, 2, 4, 4, 16) if stride % size == 0]))
        chosen = draw(
            st.sampled_from(
                ["lt.u32 %p1, %t, 64"] * 3 + ["lt.u32 %p1, %t, 24", "eq.u32 %p1, %t, 9"]
            )
        )
        kind, value, result = f"u{8 * size}", "%r4", "%r3"
        if size == 16:
            kind, value, result = "v4.u32", "{%r4, %r4, %t, %b}", "{%r3, %r5, %r6, %r7}"
        read = f"{kind} {result}, [%rd1]; @%p1 add.u32 %r4, %r4, %r3;"
        choices = [f"@%p1 ld.{space}.{read}", f"@%p1 st.{space}.{kind} [%rd1], {value};"] * 3
        choices += [f"@%p1 ld.volatile.{space}.{read}", f"@%p1 ld.relaxed.gpu.{space}.{read}"]
        choices += [f"@%p1 ld.global.nc.{read}"] if space == "global" else []
        if stride % 4 == 0:
            seeds = (f"ld.{space}", f"ld.{space}", f"ld.volatile.{space}")
            loops = [SWAP_LOOP.format(seed=seed, space=space) for seed in seeds]
            choices += [f"@%p1 red.{scope}.{space}.add.u32 [%rd1], 1;" for scope in ("gpu", "cta")]
            choices += loops * (20 if usual == "loop" else 1)
        if space == "shared" and size >= 4:
            choices += [f"@%p1 cp.async.ca.shared.global [%rd1], [%a], {size}; cp.async.wait_all;"]
        lines += [
            f"xor.b32 %r1, %t, {partner}; mul.lo.u32 %r1, %r1, {stride}; setp.{chosen};",
            f"mad.lo.u32 %r1, %b, {per_block}, %r1; cvt.u64.u32 %rd1, %r1; add.u64 %rd1, %rd1, {base};",
            draw(st.sampled_from(choices)),
            draw(st.sampled_from(BETWEEN)),
        ]
    start = "mov.u64 %rd9, tile; mov.u32 %r4, %t; mad.wide.u32 %rd1, %t, 32, %rd9;"
    start += "".join(f"st.shared.v4.u32 [%rd1+{skip}], {{1, 2, 3, 4}};" for skip in (0, 16))
    end = "mad.lo.u32 %r1, %b, 64, %t; mad.wide.u32 %rd1, %r1, 4, %c; st.global.u32 [%rd1+65536], %r4;"
    return kernel_text("\n".join([start, "bar.sync 0;", *lines, end]))


@settings(max_examples=500)
@given(nearly_clean_programs(), st.sampled_from([1, 2, 3, 20]), st.sampled_from([None, None, 1]))
def test_a_report_is_that_of_the_exact_detector_alone(text, blocks, seed):
    both_ways(load(text), blocks, 64, two_arrays, seed=seed)


@pytest.fixture
def runs(monkeypatch):
    """The guesses that each run of the engine was made with."""
    attempt = mock.Mock(wraps=launch_run._attempt)
    monkeypatch.setattr(launch_run, "_attempt", attempt)
    return lambda: [call.args[1] for call in attempt.call_args_list]


@pytest.mark.parametrize("workload", everyday.WORKLOADS.values(), ids=everyday.WORKLOADS)
def test_an_everyday_kernel_runs_once(workload, runs):
    x, expected = workload.arrays(everyday.LEAST_THREADS)
    shape = workload.shape(everyday.LEAST_THREADS)
    redlab.check(workload.kernel(), *shape, (x, np.zeros_like(expected))).require_clean()
    assert len(runs()) == 1


@pytest.mark.parametrize("entry", costly.SCREENED.values())
def test_costly_work_runs_once_and_within_three_times_its_arrays(entry, runs):
    x, out = np.ones((2, 16 << 14), np.int32)
    kernel = redlab.compile_cuda(costly.SOURCE.read_text(), entry)
    report = redlab.check(kernel, 64, 256, (x, out), schedules=1, max_memory=3 * out.nbytes)
    report.require_clean()
    assert len(runs()) == 1


def test_a_fence_for_each_work_item_takes_no_memory():
    kernel = redlab.compile_cuda("""__global__ void drain(int *head, int *out, int items) {
          __shared__ int item;
          for (;; __syncthreads()) {
            if (threadIdx.x == 0) item = atomicAdd(head, 1);
            __syncthreads();
            if (item >= items) break;
            out[item * 64 + threadIdx.x] = item;
            __threadfence();
          }
        }""")
    out = np.zeros(8000 * 64, np.int32)
    args = np.zeros(1, np.int32), out, 8000
    redlab.check(kernel, 132, 64, args, max_memory=out.nbytes).require_clean()


def test_a_race_in_the_first_block_stops_the_first_run_there(runs, monkeypatch):
    admitted = []
    corrected = launch_run._corrected
    monkeypatch.setattr(
        launch_run,
        "_corrected",
        lambda *args: admitted.append(args[2].admitted) or corrected(*args),
    )
    body = "st.shared.u32 [tile], %t;"
    assert run(body, 64, 100)[0].kinds
    assert len(runs()) == 2 and admitted == [2, 100]


def test_only_the_lines_of_a_race_become_exact(runs):
    body = """mad.lo.u32 %r1, %b, 32, %t; mad.wide.u32 %rd1, %r1, 4, %c; st.global.u32 [%rd1], %r1;
        setp.eq.u32 %p1, %r1, 1023; @%p1 st.global.u32 [%c+260], 0;"""
    assert run(body, 32, 32)[0].kinds == ["race"]
    assert [[list(lines) for lines in run.exact.lines.values()] for run in runs()] == [[], [[2]]]


def test_lanes_that_store_one_result_need_no_second_run(runs):
    report = run("mad.wide.u32 %rd1, %b, 4, %c; st.global.u32 [%rd1], %b;", 32, 500)[0]
    assert (report.verdict, list(report.excused), len(runs())) == ("clean", ["same-bits"], 1)


def test_the_reverse_schedule_starts_from_what_the_first_has_learnt(runs):
    kernel = redlab.compile_cuda(costly.SOURCE.read_text(), "hand_over")
    report = redlab.check(kernel, 4, 256, tuple(np.ones((2, 4096), np.int32)))
    assert (report.verdict, report.schedules, len(runs())) == ("clean", 2, 3)


def test_the_signals_of_a_look_back_are_learnt_from_its_first_blocks(runs):
    kernel = redlab.compile_cuda("""__global__ void k(int *states) {
          int *mine = states + blockIdx.x, before = 0;
          if (blockIdx.x) while (!(before = atomicAdd(mine - 1, 0))) {}
          atomicExch(mine, before + 1);
          __threadfence();
          if (blockIdx.x == 1) states[0] = 0;
        }""")
    redlab.check(kernel, 4000, 1, (np.zeros(4000, np.int32),), schedules=1).require_clean()
    assert len(runs()) == 2


def test_all_becomes_exact_if_suspects_keep_turning_up(runs, monkeypatch):
    monkeypatch.setattr(launch_run, "lines_needed", lambda *_: launch_run.ExactLines())
    assert run("st.global.u32 [%ct], %b;", 32, 2)[0].kinds == ["race"]
    assert [run.exact.is_everything for run in runs()] == [False, False, False, True]


def test_memory_that_was_freed_is_no_longer_reached_by_habit():
    kernel = redlab.compile_cuda("""__global__ void k(int *out, int passes) {
          __shared__ int *items;
          if (threadIdx.x == 0) items = (int *)malloc(128);
          #pragma unroll 1
          for (int pass = 0; pass < passes; ++pass) {
            __syncthreads();
            ((volatile int *)items)[threadIdx.x] = pass;
            __syncthreads();
            if (pass + threadIdx.x == 0) free(items);
          }
        }""")
    assert redlab.check(kernel, 1, 32, (np.zeros(1, np.int32), 2)).kinds == ["out-of-bounds"]
