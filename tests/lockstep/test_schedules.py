"""When a launch is run again in another order, and what those runs add to its report."""

import _thread
import signal
import threading

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.model.gpus import DEFAULT_GPU
from redlab.model.launch import Schedule, launch_shape
from redlab.model.options import Options
from redlab.runtime.launching import bind, prepare
from tests.support import found, run, run_cuda

# Whoever has the number FIRST takes the lock with no fence, which shows only if it comes second.
LOCK = """L: atom.global.cas.b32 %r1, [%a], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra L;
    setp.ne.u32 %p1, FIRST, 0; @%p1 membar.gl;
    ld.global.u32 %r2, [%c]; add.u32 %r2, %r2, 1; st.global.u32 [%c], %r2;
    membar.gl; atom.global.exch.b32 %r1, [%a], 0;"""


@pytest.mark.parametrize(
    ("number", "block", "grid"), [("%b", 1, 2), ("%b", 1, 5000), ("%t", 2, 1), ("%t", 33, 1)]
)
def test_the_second_schedule_is_the_reverse(number, block, grid):
    body = LOCK.replace("FIRST", number)
    once, *_ = run(body, block, grid, schedules=1)
    report, _, total = run(body, block, grid)
    assert (found(once), found(report)) == ([], [("race", "error")])
    assert total[0] == block * grid and report.counters == once.counters
    assert "reverse schedule" in str(report.findings[0]) and "and 1 other" in str(report)
    assert str(redlab.Report.from_json(report.to_json())) == str(report)


def test_a_finding_of_every_schedule_is_listed_once():
    report, a, _ = run("st.global.u32 [%a], %t;", schedules=5, trace=True)
    assert (report.schedules, a[0]) == (5, 0)
    assert [(f.count, f.schedule, f.event) for f in report.findings] == [(32, "", 0)]


def test_an_accepted_finding_is_accepted_under_every_schedule():
    report, *_ = run(LOCK.replace("FIRST", "%b"), 1, 2, schedules=3, ignore="race")
    assert (report.verdict, len(report.ignored)) == ("clean", 1)


def test_a_schedule_that_is_cut_short_leaves_the_report_incomplete():
    body = "atom.global.add.u32 %r1, [%a], 1; setp.ne.u32 %p1, %r1, %b; @%p1 tcgen05.fence::after_thread_sync;"
    assert [run(body, 1, 2, schedules=n)[0].verdict for n in (1, 2)] == ["clean", "incomplete"]


def test_blocks_may_wait_for_their_predecessors_in_a_grid_that_does_not_fit():
    body = """setp.ne.u32 %p1, %t, 0; @%p1 ret;
        L: ld.acquire.gpu.global.u32 %r1, [%a]; setp.ne.u32 %p1, %r1, %b; @%p1 bra L;
        add.u32 %r1, %b, 1; st.release.gpu.global.u32 [%a], %r1;"""
    assert found(run(body, 1024, 300, schedules=2)[0]) == []


@pytest.mark.filterwarnings("ignore:Grid size")
def test_other_schedules_leave_device_memory_and_output_alone(capsys):
    @cuda.jit
    def count(total, unwritten):
        print(cuda.atomic.add(total, 0, 1))
        unwritten[0] = unwritten[0] + 1

    with redlab.checking(schedules=3) as reports:
        total = cuda.to_device(np.zeros(1, "i4"))
        count[1, 1](total, cuda.device_array(1))
        assert total.copy_to_host()[0] == 1
    assert (reports[0].kinds, capsys.readouterr().out) == (["uninitialized"], "0\n")


def test_an_exception_under_another_schedule_is_a_finding():
    @cuda.jit(debug=True, opt=False)
    def in_order(tickets):
        if cuda.atomic.add(tickets, 0, 1) != cuda.blockIdx.x:
            raise ValueError("out of order")

    reports = (redlab.check(in_order, 2, 1, (np.zeros(1, "i4"),), schedules=n) for n in (1, 2))
    assert [report.kinds for report in reports] == [[], ["trap"]]


@pytest.mark.parametrize("option", [{"schedules": 0}, {"schedules": 1.5}, {"strict": "yes"}])
def test_a_bad_value_of_an_option_is_refused_by_name(option):
    with pytest.raises(redlab.RedlabError, match=next(iter(option))):
        run("", **option)


LAST = "x[blockIdx.x % 256] = 0; __threadfence(); atomicAdd(y, 1); __threadfence();"
MUTEX = "while (atomicCAS(x, 0, 1)) {} __threadfence(); *y += 1; __threadfence(); atomicExch(x, 0);"
COUNTS_ON_ORDER = {
    "the last block is last": ("race", f"{LAST} if (blockIdx.x == gridDim.x - 1) y[1] = x[0] + x[gridDim.x - 2 & 255];", 1, 4),
    "the last warp is last": ("race", "if (t % 32 == 0) { s[t] = 1; __threadfence_block(); atomicAdd(s + 1, 1); __threadfence_block(); if (t) *y = s[0]; }", 64, 1),
    "another thread reads behind a barrier": ("race", f"if (!t) {{ {LAST} }} __syncthreads(); if (t == 40 && blockIdx.x == 1) y[1] = x[0];", 64, 2),
    "block 0 is first": ("race", f"if (!blockIdx.x) *y = 0; {MUTEX}", 1, 4),
    "block 0 is first of two waves": ("race", f"if (!blockIdx.x) *y = 0; {MUTEX}", 1, 1025),
    "the last block is last of two waves": ("race", f"{MUTEX} if (blockIdx.x == gridDim.x - 1) y[1] = *y;", 1, 1025),
    "tickets come in order": ("out-of-bounds", "y[blockIdx.x - atomicAdd(x, 1)] = 1;", 1, 4),
    "an exchange comes first": ("uninitialized", "__shared__ int n; if (!t) atomicExch(&n, 0); atomicAdd(&n, 1); __syncthreads(); y[t] = n;", 64, 1),
    "the last block frees": ("out-of-bounds", "__shared__ int *m; if (!t) m = (int *)malloc(8); __syncthreads(); if (!t) *m = 1; if (t == 32) free(m);", 64, 1),
    "each block has a multiprocessor": ("race", 'int sm; asm("mov.u32 %0, %smid;" : "=r"(sm)); y[sm] = blockIdx.x;', 1, 4),
}  # fmt: skip


@pytest.mark.parametrize("name", COUNTS_ON_ORDER)
def test_a_kernel_that_counts_on_the_order_is_an_error_by_default(name):
    kind, *launch = COUNTS_ON_ORDER[name]
    assert run_cuda(*launch, schedules=1).verdict == "clean"
    assert kind in run_cuda(*launch).kinds


EVERYDAY = {
    "barriers": "s[t] = x[t]; __syncthreads(); y[64 * blockIdx.x + t] = s[63 - t];",
    "a plain race": "y[0] += t;",
    "a histogram": "atomicAdd(s + x[t], 1); __syncthreads(); atomicAdd(y + t, s[t]);",
    "a fence before a last atomic": "y[1 + 64 * blockIdx.x + t] = 1; __threadfence(); atomicAdd(y, 1);",
    "a volatile tail, then an atomic": "if (t < 16) v[t] += v[t + 16]; if (t < 8) v[t] += v[t + 8]; if (!t) atomicAdd(y, v[0]);",
    "a volatile read of an input": "y[64 * blockIdx.x + t] = ((volatile int *)x)[t];",
    "a ticket that is never drawn": "if (x[0]) y[atomicAdd(y, 1)] = 1;",
    "a counted barrier of the whole block": 'asm volatile("bar.sync 1, 64;");',
}  # fmt: skip


@pytest.mark.parametrize("body", EVERYDAY.values(), ids=EVERYDAY)
def test_everyday_kernels_run_once(body):
    assert run_cuda(body, 64, 3).schedules == 1


def test_the_reverse_follows_a_hostile_schedule_too_but_not_a_run_that_was_cut_short():
    assert run_cuda(MUTEX, 1, 3, seed=1).schedules == 2
    assert run_cuda(f"{MUTEX} __trap();", 1, 3).schedules == 1


def test_the_reverse_starts_from_the_given_arrays_and_leaves_the_first_results():
    kernel = redlab.compile_cuda("""__device__ int drawn;
        __global__ void k(int *ticket, int *x, int *alias, int *fresh) {
          int mine = atomicAdd(ticket, 1), i = 2 * 1500 * blockIdx.x;
          assert(mine < 3 && atomicAdd(&drawn, 1) < 3 && x[i] == i);
          x[i] = -1 - mine;
          alias[i + 1] += 10000;
          fresh[blockIdx.x + 3 * (mine == blockIdx.x || mine == 1 ? 0 : 1)] = 1;
        }""")
    whole = np.arange(9000, dtype="i4")
    fresh = redlab.empty(6, "i4")
    ticket = np.zeros(1, "i4")
    drawn = np.zeros(1, "i4")
    report = redlab.check(
        kernel, 3, 1, (ticket, whole[::2], whole, fresh), symbols={"drawn": drawn}
    )
    expected = np.arange(9000)
    expected[::3000] = -1, -2, -3
    expected[1::3000] += 10000
    assert (report.verdict, report.schedules, ticket[0], drawn[0]) == ("clean", 2, 3, 3)
    assert (whole == expected).all()
    read = redlab.compile_cuda("__global__ void read(int *x, int i) { x[0] = x[i]; }")
    assert [redlab.check(read, 1, 1, (fresh, i)).verdict for i in (2, 3)] == ["clean", "error"]


LOOK_BACK = """__global__ void scan(int *flag, int *own, int *upto) {
  int b = blockIdx.x, before = 0;
  own[b] = 1;
  FENCE;
  atomicExch(flag + b, 1);
  for (int j = b - 1, state; j >= 0; j--) {
    while (!(state = atomicAdd(flag + j, 0))) {}
    __threadfence();
    if (state == 2) { before += upto[j]; break; }
    before += own[j];
  }
  upto[b] = before + 1;
  __threadfence();
  atomicExch(flag + b, 2);
}"""


def look_back(blocks, fence="__threadfence()"):
    kernel = redlab.compile_cuda(LOOK_BACK.replace("FENCE", fence))
    return kernel, blocks, 1, tuple(np.zeros(blocks, "i4") for _ in range(3))


def test_in_reverse_a_block_finds_its_predecessors_half_done():
    assert redlab.check(*look_back(50)).verdict == "clean"
    assert redlab.check(*look_back(50, fence=""), schedules=1).verdict == "clean"
    assert redlab.check(*look_back(50, fence="")).kinds == ["race"]


def test_a_reversed_chain_takes_steps_in_proportion_to_its_length():
    def steps(blocks):
        kernel, grid, block, args = look_back(blocks)
        shape = launch_shape(grid, block, 0)
        needs, checker = prepare(kernel, DEFAULT_GPU)
        arguments = bind(kernel, args, shape=shape)[1]
        reverse = Schedule(is_reversed=True)
        report = checker.launch(needs.fit(shape), arguments, Options(), reverse).report
        assert (report.verdict, args[2][-1]) == ("clean", blocks)
        return report.counters["warp_instructions"]

    assert steps(1000) < 11 * steps(100)


@pytest.mark.parametrize(
    "body", ["while (true) atomicAdd(x, clock());", "for (;;) y[t] += clock();"]
)
def test_ctrl_c_stops_a_launch(body, request):
    # A shell starts a background job with SIGINT ignored, and this launch would never end.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    run_cuda("")
    kernel = redlab.compile_cuda(
        f"__global__ void k(int *x, volatile int *y) {{ int t = threadIdx.x; {body} }}"
    )
    x = np.zeros(1, "i4")
    y = np.zeros(32, "i4")

    def interrupt_once_running():
        while not (x.any() or y.any()):
            pass
        _thread.interrupt_main()

    threading.Thread(target=interrupt_once_running, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        redlab.check(kernel, 1, 32, (x, y), max_steps=2**60)


@pytest.mark.parametrize(("gpu", "count"), [("h100", 132), ("a100", 108)])
def test_blocks_are_spread_over_the_multiprocessors(gpu, count):
    kernel = redlab.compile_cuda("""__global__ void k(int *x) {
        asm("mov.u32 %0, %smid;" : "=r"(x[2 * blockIdx.x]));
        asm("mov.u32 %0, %nsmid;" : "=r"(x[2 * blockIdx.x + 1])); }""")
    x = np.zeros((300, 2), "i4")
    redlab.check(kernel, 300, 1, (x,), gpu=gpu).require_clean()
    assert x.tolist() == [[block % count, count] for block in range(300)]


def test_blocks_that_fill_a_multiprocessor_never_share_one():
    body = "mov.u32 %r1, %smid; mad.wide.u32 %rd1, %r1, 4, %a; st.global.u32 [%rd1], %b;"
    assert run(body, 1, 132, shared_bytes=200 << 10)[0].verdict == "clean"
    assert run(body, 1, 132, shared_bytes=100 << 10)[0].kinds == ["race"]
