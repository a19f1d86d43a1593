"""Each exemption: its idiom is excused and counted, and its near misses are errors."""

import numpy as np
import pytest

import redlab
from redlab.lockstep.engine.checks.exemptions import EXEMPTIONS
from tests.lockstep import test_tensor_maps as tensor_maps
from tests.lockstep import test_wgmma as wgmma
from tests.support import found, run
from tests.support import run_cuda as check

PAIR = np.dtype([("tag", "i1"), ("value", "f4")], align=True)


def in_ptx(body, block=64, grid=1, x=None, **options):
    return run(body, block, grid, a=x, **options)[0]


def in_cluster(body, **options):
    return run(body, 1, 2, cluster=2, **options)[0]


def swap_loop(place, seed="*x", before=""):
    return f"""int seen = {seed}, guess; {before}
        do {{ guess = seen; seen = atomicCAS({place}, guess, guess + 3); }} while (seen != guess);"""


COPY_PAIR = """__shared__ long long raw[1]; volatile char *bytes = (char *)raw;
    bytes[0] = 1; for (int i = 4; i < LAST; i++) bytes[i] = 2;
    *(long long *)x = *(volatile long long *)raw;"""
COPY_VECTOR = """__shared__ __align__(16) float part[32];
    if (t < 29) part[t] = 1;
    __syncthreads();
    if (t < 8) ((float4 *)x)[t] = ((float4 *)part)[t];"""
WIDE_LOAD = "ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%a]; st.global.u32 [%ct], %r"
FIRST = "setp.eq.u32 %p1, %t, 0;"
LEAVES = "setp.eq.u32 %p1, %t, 5; @%p1 st.global.u32 [%a], 1; @%p1 exit;"
THEN_READS = "setp.eq.u32 %p1, %t, 40; @%p1 ld.global.u32 %r1, [%a]; @%p1 st.global.u32 [%c], %r1;"
ALL_LOAD = "ld.global.u32 %r1, [%a]; add.u32 %r1, %r1, 1;"
RESERVED = "mov.u32 %r1, %reserved_smem_offset_1;"

GATE = "setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [tile+64], 1; bar.sync 0;"
TEST = "mbarrier.test_wait.parity.shared.b64 %p2, [tile+64], 1;"
INVAL = "@%p1 mbarrier.inval.shared.b64 [tile+64];"
BULK_LOAD = """@%p1 mbarrier.arrive.expect_tx.shared.b64 _, [tile+64], 16;
    @%p1 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%a], 16, [tile+64];
    WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [tile+64], 0; @!%p2 bra WAIT;"""
COPY_PART = "st.shared.u8 [tile], 1; ld.shared.u32 %r1, [tile]; st.global.u32 [%a], %r1;"
FREES_A_STAGE = """mbarrier.init.shared.b64 [tile+64], 1; st.shared.u32 [tile], 1; barrier.cluster.arrive; barrier.cluster.wait;
    xor.b32 %r2, %b, 1; mapa.shared::cluster.u32 %r3, tile, %r2; ld.shared::cluster.u32 %r1, [%r3];
    mbarrier.arrive.shared::cluster.b64 _, [%r3+64];
    WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [tile+64], 0; @!%p2 bra WAIT; st.shared.u32 [tile], %r1;"""
BUTTERFLY = """float mine = __int_as_float(x[t]);
    mine = fmaf(mine, mine, __shfl_xor_sync(-1, __fmul_rn(mine, mine), 1));
    y[t / 2] = __float_as_int(mine);"""
TO_OWN_BLOCK = BULK_LOAD.replace("global", "shared::cta").replace("[%a]", "[tile+16]")
COPIED = wgmma.PLACES + "cp.async.cg.shared.global [%r2], [%a], 16; cp.async.wait_all; bar.sync 0;"
MAPPED = redlab.tensor_map(np.ones((2, 16), "f4"), (2, 16))


def through_pointer(body, **options):
    return tensor_maps.launch(body, MAPPED, tensor_maps.BY_POINTER, **options)[0]


def between(after_fence="", in_flight=""):
    """A product with other instructions after its fence, and before its wait."""
    issue = wgmma.FENCE + after_fence + wgmma.product() + wgmma.COMMIT
    return wgmma.PLACES + wgmma.READY + issue + in_flight + wgmma.wait()


# The exemption, the kind that it excuses, and a launch
IDIOMS = [
    ("mbarrier-reuse", "barrier-divergence", in_ptx, (f"{GATE} st.shared.u32 [tile+68], 7;", 1)),
    (
        "copy-to-own-block",
        "out-of-bounds",
        in_ptx,
        (f"st.shared.v4.u32 [tile+16], {{1, 2, 3, 4}}; fence.proxy.async; {GATE} {TO_OWN_BLOCK}", 1),
    ),
    ("copy-before-product", "race", in_ptx, (COPIED + wgmma.WHOLE, 128)),
    ("virtual-registers", "race", in_ptx, (between(after_fence="mul.f32 %r8, %r8, 2.0;"), 128)),
    ("virtual-registers", "race", in_ptx, (between(in_flight="mov.b32 %r5, %r8;"), 128)),
    ("host-tensor-map", "race", through_pointer, (tensor_maps.LOAD + tensor_maps.WAIT,)),
    ("same-bits", "race", check, ("x[0] = 7;", 64, 3)),
    ("same-bits", "race", check, ("if (t % 32 == 0) v[0] = 7;",)),
    ("cas-seed", "race", check, (swap_loop("x"), 64, 2)),
    ("cas-seed", "race", check, (swap_loop("s + x[t]", "s[y[t]]"),)),
    (
        "cas-seed",
        "race",
        check,
        (
            swap_loop("x").replace("atomicCAS", "swap"),
            *(64, 1, None),
            "__device__ __noinline__ int swap(int *p, int a, int b) { return atomicCAS(p, a, b); }",
        ),
    ),
    ("widened-load", "out-of-bounds", in_ptx, (WIDE_LOAD + "3;", 1, 1, np.ones(3, "i4"))),
    ("widened-load", "race", in_ptx, (f"{FIRST} @%p1 st.global.u32 [%a+12], 1; {WIDE_LOAD}1;",)),
    ("padding", "uninitialized", check, (COPY_PAIR.replace("LAST", "8"), 1, 1, np.zeros(4, PAIR))),
    ("driver-scratch", "race", in_ptx, (f"{RESERVED} st.shared.u32 [%r1], %b; ld.shared.u32 %r2, [%r1];",)),
    (
        "tested-seed",
        "race",
        check,
        ("""int seen = *x, mine = t % 32 + 1;
            while (mine > seen) {
              int guess = seen;
              if ((seen = atomicCAS(x, guess, mine)) == guess) break;
            }""",),
    ),
    ("unused-load", "race", in_ptx, (f"{FIRST} ld.global.u32 %r1, [%a]; add.u32 %r1, %r1, 1; @%p1 st.global.u32 [%a], 1;",)),
    ("unused-load", "race", in_ptx, (f"{FIRST} {ALL_LOAD} @%p1 st.global.u32 [%a], %r1;",)),
    ("volatile-in-warp", "race", check, ("if (t < 16) v[t] += v[t + 1];",)),
    ("polled-flag", "race", check, ("if (t == 32) v[0] = 1; if (t == 0) while (!v[0]) {}",)),
    ("polled-flag", "race", check, ("if (t == 0) v[0] = 1; if (t == 32) while (v[0] <= x[0]) __nanosleep(9);",)),
    ("polled-flag", "race", check, ("if (t == 0) v[0] = 1; if (t == 32) for (int i = 0; i < 999 && !v[0]; i++) y[1] = i;",)),
    ("volatile-after-signal", "race", check, ("v = x; v[blockIdx.x] = 1; __threadfence(); if (atomicAdd(y, 1) == 1) y[1] = v[0] + v[1];", 1, 2)),
    ("remote-arrival", "race", in_cluster, (FREES_A_STAGE,)),
    ("finished-butterfly", "store-conflict", check, (BUTTERFLY, 32, 1, np.arange(1 << 30, 1 << 30 | 1 << 23, 99_991, "i4"))),
    ("shuffle-between", "race", check, ("int seen = __shfl_sync(-1, x[0] + t, 3); if (t == 0) x[0] = seen;", 32)),
    ("early-exit", "barrier-divergence", in_ptx, (f"{LEAVES} bar.sync 0; {THEN_READS}",)),
    ("early-exit", "barrier-divergence", in_ptx, (f"{LEAVES} bar.sync 1, 64; {THEN_READS}",)),
    ("early-exit", "barrier-divergence", in_ptx, (f"{LEAVES} setp.lt.u32 %p2, %t, 32; @%p2 bar.arrive 1, 64; @!%p2 bar.sync 1, 64; {THEN_READS}",)),
    ("read-before-copy", "race", in_ptx, (f"{GATE} ld.shared.u32 %r1, [tile]; bar.sync 0; {BULK_LOAD}",)),
    ("mbarrier-teardown", "race", in_ptx, (f"{GATE} {TEST} vote.sync.all.pred %p3, %p1, -1; {INVAL}", 32)),
    ("untyped-bytes", "uninitialized", in_ptx, (COPY_PART, 1, 1, np.zeros(8, "u1"))),
]  # fmt: skip


def test_every_exemption_has_an_idiom():
    assert {name for name, *_ in IDIOMS} == {e.name for e in EXEMPTIONS.values()}


@pytest.mark.parametrize(("name", "kind", "launch", "args"), IDIOMS, ids=[row[0] for row in IDIOMS])
def test_an_idiom_is_excused_unless_strict(name, kind, launch, args):
    warns = any(e.name == name and e.warning for e in EXEMPTIONS.values())
    for seed in (None, 1):
        report = launch(*args, seed=seed)
        assert report.verdict == "clean", report
        assert set(found(report)) <= ({(kind, "warning")} if warns else set())
    report = launch(*args)
    assert report.excused[name] > 0 and bool(report.findings) == warns
    assert redlab.Report.from_json(report.to_json()).excused == report.excused
    strict = launch(*args, strict=True)
    assert (set(found(strict)), strict.excused) == ({(kind, "error")}, {})


UNWRITTEN = "__shared__ volatile int part[64]; if (t == 0) part[0] = 0; __syncthreads();"
NEAR_MISSES = {
    "other bits": ("race", check, ("if (t % 32 == 0) x[0] = t;",)),
    "the same bits after others": ("race", in_ptx, (f"{FIRST} @%p1 st.global.u32 [%a], 0; st.global.u32 [%a], 7;", 32)),
    "a read against the same bits": ("race", in_ptx, ("ld.global.u32 %r1, [%a]; st.global.u32 [%a], %r1;", 2)),
    "lanes store undefined values": ("store-conflict", check, (f"{UNWRITTEN} s[0] = part[t]; __syncthreads(); y[t] = s[0];", 32)),
    "lanes store one undefined value": ("store-conflict", in_ptx, ("ld.shared.u32 %r1, [tile]; st.shared.u32 [tile+4], %r1;", 2)),
    "warps store undefined values": ("race", check, (f"{UNWRITTEN} if (t % 32 == 0) s[0] = part[32 - t]; __syncthreads(); y[t] = s[0];",)),
    "a seed from elsewhere": ("race", check, (swap_loop("y + y[1]", before="if (t == 0) atomicAdd(x, 1);"),)),
    "a seed and no retry": ("race", check, ("if (t % 32 == 0) { int seen = *x; atomicCAS(x, seen, seen + 1); }",)),
    "a seed and no retry, in a loop": ("race", check, ("for (int i = 0; i <= y[0]; i++) if (t % 32 == 0) { int seen = *x; atomicCAS(x, seen, seen + 1); }",)),
    "a seed that only others swap": ("race", check, (swap_loop("x", before="y[t] = seen; if (t >= 32) return;"),)),
    "a seed against a plain store": ("race", check, (f"if (t == 0) *x = 1; if (t == 32) {{ {swap_loop('x')} }}",)),
    "a seed against another block's scope": ("race", check, (swap_loop("x").replace("CAS", "CAS_block"), 1, 2)),
    "a used element past the end": ("out-of-bounds", in_ptx, (WIDE_LOAD + "4;", 1, 1, np.ones(3, "i4"))),
    "a used element that races": ("race", in_ptx, (f"{FIRST} @%p1 st.global.u32 [%a+12], 1; {WIDE_LOAD}4;",)),
    "a field that is not padding": ("uninitialized", check, (COPY_PAIR.replace("LAST", "7"), 1, 1, np.zeros(4, PAIR))),
    "a type with no padding": ("uninitialized", check, (COPY_PAIR.replace("LAST", "8"), 1)),
    "the tail of a vector": ("uninitialized", check, (COPY_VECTOR, 32, 1, np.zeros(32, "f4"))),
    "padding that is then used": ("uninitialized", check, (COPY_PAIR.replace("LAST", "8") + " y[0] = *(volatile int *)x;", 1, 1, np.zeros(4, PAIR))),
    "the tail of a vector of bytes": ("uninitialized", check, (COPY_VECTOR, 32, 1, np.zeros(128, "u1"))),
    "a whole word of unknown type": ("uninitialized", in_ptx, (COPY_PART.replace("[tile], 1", "[tile+4], 1"), 1, 1, np.zeros(8, "u1"))),
    "a stage that is not waited for": ("race", in_cluster, (FREES_A_STAGE.replace("@!%p2 bra WAIT;", ""),)),
    "computed bytes": ("uninitialized", check, (f"{UNWRITTEN} x[0] = part[1] * 3 + 1;", 1, 1, np.zeros(4, "u1"))),
    "beside the driver's scratch": ("race", in_ptx, (f"{RESERVED} st.shared.u32 [tile], %b; ld.shared.u32 %r2, [tile]; st.global.u32 [%ct], %r2;",)),
    "a load that only decides a branch": ("race", in_ptx, (f"{FIRST} ld.global.u32 %r1, [%a]; setp.eq.u32 %p2, %r1, 5; @%p2 ret; @%p1 st.global.u32 [%a], 1; st.global.u32 [%ct], 1;",)),
    "a load that another warp uses": ("race", in_ptx, (f"{FIRST} {ALL_LOAD} setp.eq.u32 %p2, %t, 40; @%p2 st.global.u32 [%c], %r1; @%p1 st.global.u32 [%a], 1;",)),
    "volatile between warps": ("race", check, ("y[t] = v[0]; if (t == 32) v[0] = 20;",)),
    "volatile stores of two warps": ("race", check, ("if (t % 32 == 0) v[0] = t;",)),
    "a volatile bound is no poll": ("race", check, ("if (t == 0) v[0] = 3; if (t == 32) for (int i = 0; i < v[0]; i++) y[i] = 1;",)),
    "a volatile search is no poll": ("race", check, ("if (t == 0) v[3] = 1; if (t == 32) { int i = 0; while (i < 60 && !v[i]) i++; *y = i; }",)),
    "a flag between barriers is no poll": ("race", check, ("int n = 0; do { if (t == 0) v[0] = 0; __syncthreads(); if (t == 9 && n++ < y[0]) v[0] = 1; __syncthreads(); } while (v[0]); if (t == 0) v[0] = 5;",)),
    "the data behind a polled flag": ("race", check, ("if (t == 0) { v[1] = 5; v[0] = 1; } if (t == 32) { while (!v[0]) {} *y = v[1]; }",)),
    "a write, a shuffle and a read": ("race", check, ("if (t == 0) x[0] = 1; y[t] = __shfl_sync(-1, t, 3); y[32 + t] = x[0];", 32)),
    "an mbarrier that is used after a store": ("uninitialized", in_ptx, (f"{GATE} st.shared.u32 [tile+68], 7; {TEST}", 1)),
    "a copy before a product, with no barrier": ("race", in_ptx, (COPIED.replace("bar.sync 0;", "") + wgmma.WHOLE, 128)),
    "arithmetic on what is loaded after the fence": ("race", in_ptx, (between(after_fence=wgmma.LATE + "add.f32 %r8, %r8, %r4;"), 128)),
    "a write before a bulk copy": ("race", in_ptx, (f"{GATE} st.shared.u32 [tile], 1; bar.sync 0; {BULK_LOAD}",)),
    "a read with no barrier before a bulk copy": ("race", in_ptx, (f"{GATE} ld.shared.u32 %r1, [tile]; st.global.u32 [%ct], %r1; {BULK_LOAD}",)),
    "an inval with no vote": ("race", in_ptx, (f"{GATE} {TEST} {INVAL}", 32)),
    "an inval before another warp's use": ("race", in_ptx, (f"{GATE} {TEST} vote.sync.all.pred %p3, %p1, -1; setp.eq.u32 %p1, %t, 32; {INVAL}",)),
    "a shuffle in another warp": ("race", check, ("int seen = __shfl_sync(-1, x[0] + t, 3); y[t] = seen; if (t == 0) x[0] = seen;",)),
}  # fmt: skip


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_an_error(name):
    kind, launch, args = NEAR_MISSES[name]
    assert kind in launch(*args).kinds


def test_nothing_is_excused_where_nothing_is_wrong():
    assert check("x[t] = 7; __syncthreads(); x[63 - t] = 7; y[t] = v[t];").excused == {}


def test_accepting_a_store_conflict_leaves_the_race_on_its_line():
    assert check("x[0] += t;", 64, 4).kinds == ["store-conflict"]
    assert check("x[0] += t;", 64, 4, ignore="store-conflict").kinds == ["race"]
    assert check("x[0] = t;", 32, ignore="store-conflict").verdict == "clean"


def test_a_store_conflict_hides_no_other_stores_race_on_its_line():
    report = in_ptx(f"{FIRST} st.global.u32 [%a], %t; {ALL_LOAD.replace('[%a]', '[%a+4]')} st.global.u32 [%ct], %r1; @%p1 st.global.u32 [%a+4], 1;")  # fmt: skip
    assert report.kinds == ["race", "store-conflict"]


def test_accepting_an_undefined_address_leaves_the_stray_access():
    body = "ld.shared.u32 %r1, [tile]; mad.wide.u32 %rd1, %r1, 4, %a; st.global.u32 [%rd1], 1;"
    assert in_ptx(body, 1, seed=1).kinds == ["uninitialized"]
    assert in_ptx(body, 1, seed=1, ignore="uninitialized").kinds == ["out-of-bounds"]


def test_accepting_a_bad_mask_leaves_the_undefined_shuffle():
    body = "shfl.sync.bfly.b32 %r1, %t, 16, 31, 0xFFFF; st.global.u32 [%ct], %r1;"
    assert "undefined-shuffle" in in_ptx(body, 32, ignore="bad-mask").kinds


@pytest.mark.parametrize("place", ["%a", "%at"])
def test_an_accepted_line_does_not_stand_in_for_an_earlier_access(place):
    body = f"""setp.eq.u32 %p1, %b, 1; @%p1 bra W; ld.global.u32 %r1, [{place}];
        bar.sync 0; ld.global.u32 %r2, [{place}];
        add.u32 %r1, %r1, %r2; st.global.u32 [%ct], %r1; ret; W: st.global.u32 [{place}], 1;"""
    later_read = in_ptx(body, 32, 2).findings[0].sites[0]
    assert "bar.sync" in later_read.source
    report = in_ptx(body, 32, 2, ignore=later_read.line)
    assert (report.kinds, len(report.ignored)) == (["race"], 1)


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        ("", "", []),
        ("st.shared.u32 [tile], 1;", "", ["race"]),
        ("", "st.shared.u32 [tile], 1;", ["race"]),
    ],
)
def test_a_copy_may_overwrite_an_init_without_a_fence_but_no_store(before, after, kinds):
    body = f"{before} mbarrier.init.shared.b64 [tile], 1; {after} {GATE} {BULK_LOAD}"
    assert in_ptx(body, 1).kinds == kinds
    assert "race" in in_ptx(body, 1, strict=True).kinds
