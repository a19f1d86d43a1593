"""Each rule of docs/reference/findings.md, on the smallest PTX that shows it."""

import importlib

import numpy as np
import pytest

from redlab.lockstep.explain.explainers import unexplained_causes
from tests.support import found, run

ERROR = "error"
WARNING = "warning"
FIRST = "setp.eq.u32 %p1, %t, 0;"
LOW_WARP = "setp.lt.u32 %p1, %t, 32;"
LOW_HALF = "setp.lt.u32 %p1, %t, 16;"
UNWRITTEN = "ld.shared.u32 %r1, [tile];"

# body, block, grid, findings
RULES = {
    "store conflict across warps is one cause": ("st.global.u32 [%a], %t;", 64, 1, [("store-conflict", ERROR)]),
    "neighbouring bytes": ("cvt.u64.u32 %rd1, %t; add.u64 %rd1, %rd1, %a; st.global.u8 [%rd1], %t;", 64, 1, []),
    "atomics of two sizes": (f"{FIRST} @%p1 red.global.add.u64 [%a], 1; @!%p1 red.global.add.u32 [%a], 1;", 2, 1, [("race", ERROR)]),
    "block scope in one block": ("red.cta.global.add.u32 [%a], 1;", 64, 1, []),
    "block scope across blocks": ("red.cta.global.add.u32 [%a], 1;", 1, 2, [("race", ERROR)]),
    "undefined and discarded": (f"{UNWRITTEN} add.u32 %r1, %r1, 1; setp.eq.u32 %p1, %t, 99; selp.b32 %r2, %r1, 3, %p1; st.global.u32 [%ct], %r2;", 32, 1, []),
    "undefined and masked off": (f"{UNWRITTEN} shl.b32 %r1, %r1, 8; and.b32 %r1, %r1, 255; st.global.u32 [%ct], %r1;", 32, 1, []),
    "undefined in a guard": (f"{UNWRITTEN} setp.eq.u32 %p1, %r1, 0; @%p1 mov.u32 %r2, 1;", 1, 1, [("uninitialized", ERROR)]),
    "undefined in an address": (f"{UNWRITTEN} mad.wide.u32 %rd1, %r1, 4, %a; ld.global.u32 %r2, [%rd1];", 1, 1, [("uninitialized", ERROR)]),
    "undefined under an atomic": ("red.shared.add.u32 [tile], 1;", 1, 1, [("uninitialized", ERROR)]),
    "undefined through memory": (f"{UNWRITTEN} st.shared.u32 [tile+4], %r1; ld.shared.u32 %r2, [tile+4]; st.global.u32 [%a], %r2;", 1, 1, [("uninitialized", ERROR)]),
    "undefined and widened": (f"{UNWRITTEN} cvt.u64.u32 %rd1, %r1; st.global.u64 [%a], %rd1;", 1, 1, [("uninitialized", ERROR)]),
    "a never-written register": ("st.global.u32 [%a], %r9;", 1, 1, [("uninitialized", ERROR)]),
    "a shuffle out of range": ("shfl.sync.down.b32 %r1, %t, 20, 31, -1; st.global.u32 [%ct], %r1;", 32, 1, []),
    "a shuffle from an exited lane": (f"{LOW_HALF} @!%p1 ret; shfl.sync.bfly.b32 %r1, %t, 16, 31, -1; st.global.u32 [%ct], %r1;", 32, 1, [("undefined-shuffle", ERROR)]),
    "two shuffles meet": (f"{LOW_HALF} @%p1 bra A; shfl.sync.bfly.b32 %r1, %t, 16, 31, -1; bra B; A: shfl.sync.bfly.b32 %r1, %t, 16, 31, -1; B: st.global.u32 [%ct], %r1;", 32, 1, []),
    "a shuffle 24 lanes wide": ("shfl.sync.down.b32 %r1, %t, 1, 0x081F, -1; st.global.u32 [%ct], %r1;", 32, 1, [("bad-mask", WARNING)]),
    "a shuffle 8 lanes wide": ("shfl.sync.down.b32 %r1, %t, 1, 0x181F, -1; st.global.u32 [%ct], %r1;", 32, 1, []),
    "a mask without its caller": ("bar.warp.sync 0xFFFF;", 32, 1, [("bad-mask", ERROR)]),
    "two masks": (f"{LOW_HALF} selp.b32 %r1, -1, 0xFFFF0000, %p1; bar.warp.sync %r1; bar.sync 0;", 32, 1, [("bad-mask", ERROR)]),
    "past a shared variable": ("st.shared.u32 [tile+4096], 1;", 1, 1, [("out-of-bounds", ERROR)]),
    "before an array": ("ld.global.u32 %r1, [%a+-4];", 1, 1, [("out-of-bounds", ERROR)]),
    "a null pointer": ("st.u32 [0], 1;", 1, 1, [("out-of-bounds", ERROR)]),
    "a misaligned vector": ("ld.global.v2.u32 {%r1, %r2}, [%a+4];", 1, 1, [("misaligned", ERROR)]),
    "warps at two aligned barriers": (f"{LOW_WARP} @%p1 bar.sync 0; @!%p1 bar.sync 0;", 64, 1, [("barrier-divergence", ERROR)]),
    "lanes at two unaligned barriers": (f"{LOW_HALF} @%p1 barrier.sync 0; @!%p1 barrier.sync 0;", 64, 1, []),
    "warps at two counted barriers": (f"{LOW_WARP} @%p1 bar.sync 1, 64; @!%p1 bar.sync 1, 64;", 64, 1, []),
    "a count that is never reached": ("bar.sync 1, 96;", 64, 1, [("barrier-divergence", ERROR)]),
    "arrive hands over": (f"{LOW_WARP} @%p1 st.shared.u32 [tile], 1; @%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64; @!%p1 ld.shared.u32 %r1, [tile];", 64, 1, []),
    "arrive does not wait": (f"{LOW_WARP} @!%p1 st.shared.u32 [tile], 1; @%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64; @%p1 ld.shared.u32 %r1, [tile]; @%p1 st.global.u32 [%ct], %r1;", 64, 1, [("race", ERROR)]),
    "a named barrier orders only its warps": ("setp.lt.u32 %p1, %t, 64; @%p1 st.shared.u32 [tile], 1; @%p1 bar.sync 1, 64; ld.shared.u32 %r1, [tile]; st.global.u32 [%ct], %r1;", 96, 1, [("race", ERROR)]),
    "trap": ("trap;", 32, 2, [("trap", ERROR)]),
    "a flag that nobody sets": ("L: ld.volatile.global.u32 %r1, [%a]; setp.eq.u32 %p1, %r1, 0; @%p1 bra L;", 64, 3, [("hang", ERROR)]),
    "an instruction that is not reached": ("setp.eq.u32 %p1, %t, 99; @%p1 tcgen05.fence::after_thread_sync;", 32, 1, []),
    "alloca": ("alloca.u64 %rd1, 64, 8; st.local.u32 [%rd1+60], 1;", 1, 1, [("stack-overflow", WARNING)]),
}  # fmt: skip


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("rule", RULES)
def test_a_kernel_gets_exactly_the_findings_of_its_rule(rule, seed):
    body, block, grid, findings = RULES[rule]
    assert found(run(body, block, grid, seed=seed)[0]) == findings


@pytest.mark.parametrize(
    ("body", "options", "kind"),
    [
        ("tcgen05.fence::after_thread_sync;", {}, "unsupported"),
        ("L: red.global.add.u32 [%a], 1; bra L;", {"max_steps": 5000}, "hang"),
        ("st.global.u32 [%at], 1;", {"max_memory": 1000}, "unsupported"),
    ],
)
def test_a_run_that_is_cut_short_is_never_clean(body, options, kind):
    report = run(body, **options)[0]
    assert (report.verdict, found(report)) == ("incomplete", [(kind, WARNING)])
    assert run(body, ignore=kind, **options)[0].verdict == "incomplete"


LOCKED = """L: atom.global.cas.b32 %r1, [%a], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra L; {acquire}
    ld.global.u32 %r2, [%c]; add.u32 %r2, %r2, 1; st.global.u32 [%c], %r2; {release}
    atom.global.exch.b32 %r1, [%a], 0;"""


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_a_spin_lock_among_lanes_warps_and_blocks(seed):
    report, _, total = run(
        LOCKED.format(acquire="membar.gl;", release="membar.gl;"), 70, 3, seed=seed
    )
    assert (found(report), total[0]) == ([], 210)


@pytest.mark.parametrize(
    ("acquire", "release", "advice"),
    [
        ("", "membar.gl;", "the acquiring side lacks a fence between seeing the signal and (2)"),
        ("membar.gl;", "membar.cta;", "the releasing side's fence has only block scope"),
        ("membar.gl;", "", "the releasing side lacks a fence between (1) and its signal"),
    ],
)
def test_a_race_says_which_side_lacks_its_fence(acquire, release, advice):
    (finding,) = run(LOCKED.format(acquire=acquire, release=release), 1, 2)[0].findings
    assert (finding.kind, finding.help) == ("race", advice)


@pytest.mark.parametrize("counts_its_tries", [False, True])
def test_the_first_block_can_wait_for_the_last(counts_its_tries):
    body = f"""mov.u32 %r2, 0; setp.eq.u32 %p1, %b, 99; @%p1 st.global.u32 [%c], 5;
        @%p1 st.release.gpu.global.u32 [%a], 1;
        L: add.u32 %r2, %r2, {int(counts_its_tries)}; ld.acquire.gpu.global.u32 %r1, [%a];
        setp.eq.u32 %p2, %r1, 0; @%p2 bra L;
        ld.global.u32 %r1, [%c]; red.global.add.u32 [%c+4], %r1; red.global.max.u32 [%c+8], %r2;"""
    report, _, c = run(body, 1, 100)
    assert (found(report), c[1]) == ([], 500)


def test_order_survives_the_collection_of_clocks():
    body = """red.global.add.u32 [%c], 1; membar.gl; atom.global.add.u32 %r1, [%a], 1;
        setp.ne.u32 %p1, %r1, 51199; @%p1 ret; membar.gl; st.global.u32 [%c], 0;"""
    assert found(run(body, 256, 200)[0]) == []
    assert found(run(body.replace("membar.gl; st", "st"), 256, 200)[0]) == [("race", ERROR)]


FACTORIAL = """.func (.reg .u32 out) factorial(.reg .u32 n) {
    .local .align 4 .b8 kept[16]; .reg .pred done; .reg .u32 less;
    mov.u32 out, 1; setp.eq.u32 done, n, 0; @done ret;
    st.local.u32 [kept], n; sub.u32 less, n, 1; call (out), factorial, (less);
    ld.local.u32 less, [kept]; mul.lo.u32 out, out, less; ret; }"""


def test_each_recursive_call_costs_its_locals_and_16_bytes():
    body = "call (%r1), factorial, (%t); st.global.u32 [%ct], %r1;"
    report, _, c = run(body, 6, outside=FACTORIAL, stack_bytes=6 * 32)
    assert (found(report), c[:6].tolist()) == ([], [1, 1, 2, 6, 24, 120])
    assert found(run(body, 6, outside=FACTORIAL, stack_bytes=6 * 32 - 1)[0]) == [
        ("stack-overflow", ERROR)
    ]


LANES = np.arange(32)


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("shfl.sync.up.b32 %r1, %t, 3, 0x1800, -1;", np.where(LANES % 8 < 3, LANES, LANES - 3)),
        ("shfl.sync.down.b32 %r1, %t, 3, 0x181f, -1;", np.where(LANES % 8 > 4, LANES, LANES + 3)),
        ("shfl.sync.bfly.b32 %r1, %t, 5, 31, -1;", LANES ^ 5),
        ("shfl.sync.idx.b32 %r1, %t, 10, 0x181f, -1;", LANES // 8 * 8 + 2),
        (f"{LOW_HALF} vote.sync.ballot.b32 %r1, %p1, -1;", 0xFFFF),
        (
            "and.b32 %r2, %t, 1; match.any.sync.b32 %r1, %r2, -1;",
            np.where(LANES % 2, ~0x55555555, 0x55555555),
        ),
        ("sub.s32 %r2, 5, %t; redux.sync.min.s32 %r1, %r2, -1;", -26),
        (f"{LOW_HALF} bar.red.popc.u32 %r1, 0, !%p1;", 16),
        (f"{LOW_HALF} @%p1 bra X; B: activemask.b32 %r1; bra E; X: bra B; E:", -1),
    ],
)
def test_a_collective_gives_each_lane_its_result(code, wanted):
    report, _, c = run(f"{code} st.global.u32 [%ct], %r1;")
    assert found(report) == []
    np.testing.assert_array_equal(c[:32], wanted)


def test_a_seed_repeatably_picks_another_winning_store_and_other_garbage():
    body = f"st.global.u32 [%a], %t; {UNWRITTEN} st.global.u32 [%c], %r1;"
    _, a, c = run(body)
    assert (a[0], c[0]) == (0, 0)
    _, a, c = run(body, seed=4)
    _, again, _ = run(body, seed=4)
    assert a[0] == again[0] != 0 and c[0] != 0


def test_hostile_schedules_lose_updates():
    body = "ld.global.u32 %r1, [%a]; add.u32 %r1, %r1, 1; st.global.u32 [%a], %r1;"
    assert run(body, 1, 4)[1][0] == 4
    assert all(run(body, 1, 4, seed=seed)[1][0] < 4 for seed in range(10))


@pytest.mark.parametrize("stride", [4, 4000, 1 << 26])
def test_a_large_array_costs_only_the_pages_that_are_touched(stride):
    a = np.zeros(1 << 29, np.int32)
    body = f"mad.wide.u32 %rd1, %t, {stride}, %a; st.global.u32 [%rd1], 1;"
    assert run(body, a=a, max_memory=8 << 20)[0].verdict == "clean"
    assert a[31 * stride // 4] == 1


def test_every_cause_has_words():
    importlib.import_module("redlab.lockstep.engine.entry")  # which names every cause
    assert unexplained_causes() == []
