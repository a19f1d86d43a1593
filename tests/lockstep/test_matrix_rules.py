"""What matrix instructions ask of a kernel: each fault, and a near miss that is none."""

import numpy as np
import pytest

from tests.support import found, run

DIVERGENT = [("barrier-divergence", "error")]
MISALIGNED = [("misaligned", "error")]
RACE = [("race", "error")]
OUTSIDE = [("out-of-bounds", "error")]
UNWRITTEN = [("uninitialized", "error")]
WARNED = [("race", "warning")]

EIGHT = "{%r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15}"
SYNC = "bar.warp.sync -1;"
SHOW = "st.global.u32 [%ct], %r8;"
# %r1 is the tile, %r2 a lane's own word of it, and %r3 its own row of 16 bytes.
PLACES = """mov.u32 %r1, tile; mad.lo.u32 %r2, %t, 4, %r1; mad.lo.u32 %r3, %t, 16, %r1;
    setp.lt.u32 %p1, %t, 16;"""
FILL = "".join(f"st.shared.v4.u32 [%r3+{512 * i}], {{0, 0, 0, 0}};" for i in range(8)) + SYNC
MMA = """mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32
    {%r8, %r9, %r10, %r11}, {%r5, %r6}, {%r7}, {%r4, %r4, %r4, %r4};"""
ZEROS = "mov.u32 %r4, 0; mov.u32 %r5, 0; mov.u32 %r6, 0; mov.u32 %r7, 0;"


def ldmatrix(address="%r3", form="x1.shared"):
    registers = "{%r8, %r9, %r10, %r11}" if "x4" in form else "{%r8}"
    return f"ldmatrix.sync.aligned.m8n8.{form}.b16 {registers}, [{address}];"


def stmatrix(address="%r3", form="x1.shared"):
    return f"stmatrix.sync.aligned.m8n8.{form}.b16 [{address}], {{%t}};"


def wmma_load(address="%r1", stride=16, form="a.row.shared.f16"):
    return f"wmma.load.{form}.sync.aligned.m16n16k16 {EIGHT}, [{address}], {stride};"


def wmma_store(address="%r1", layout="row"):
    return f"wmma.store.d.sync.aligned.{layout}.m16n16k16.shared.f32 [{address}], {EIGHT}, 16;"


def two_passes(condition):
    return f"""mov.u32 %r0, 0; again: {condition} @%p2 {MMA}
        add.u32 %r0, %r0, 1; setp.lt.u32 %p3, %r0, 2; @%p3 bra again;"""


def check(body, block=32, **options):
    return run(PLACES + body, block, **options)[0]


LOAD_C = wmma_load(form="c.row.shared.f32")
GENERIC_ROW = "cvt.u64.u32 %rd1, %r3; cvta.shared.u64 %rd1, %rd1;"
ON_STACK = ".local .align 32 .b8 own[512]; cvta.local.u64 %rd1, own;"
# fmt: off
RULES = {
    "half of the lanes skip it": (f"{ZEROS} @%p1 {MMA}", DIVERGENT),
    "half have exited": (f"{ZEROS} @%p1 ret; {MMA}", DIVERGENT),
    "half wait at a barrier": (f"{ZEROS} @%p1 {MMA} bar.sync 0;", DIVERGENT),
    "half run a copy of it": (f"{ZEROS} @%p1 {MMA} @!%p1 {MMA}", DIVERGENT),
    "half skip a load": (f"{FILL} @%p1 {ldmatrix()} {SYNC}", DIVERGENT),
    "half come a pass later": (ZEROS + two_passes("shr.u32 %r1, %t, 4; setp.eq.u32 %p2, %r1, %r0;"), DIVERGENT),
    "all come a pass later": (ZEROS + two_passes("setp.eq.u32 %p2, 1, %r0;"), []),
    "half come late, after a branch": (f"{ZEROS} @%p1 bra join; st.global.u32 [%at], 1; join: {MMA}", []),

    "a row is 8 bytes off": (FILL + ldmatrix("%r3+8"), MISALIGNED),
    "a stored row is 4 bytes off": (stmatrix("%r3+4"), MISALIGNED),
    "a row lies past the end": (FILL + ldmatrix("%r3+3984"), OUTSIDE),
    "only unused lanes point past the end": (FILL + ldmatrix("%r3+3968"), []),
    "an unused lane's address is undefined": (f"{FILL} @%p1 mov.u32 %r4, %r3; {ldmatrix('%r4')}", []),
    "undefined used address": (f"{FILL} and.b32 %r4, %r5, 16; add.u32 %r4, %r4, %r3; {ldmatrix('%r4')}", UNWRITTEN),
    "a generic address of shared memory": (FILL + GENERIC_ROW + ldmatrix("%rd1", "x4"), []),
    "a generic address of global memory": (ldmatrix("%a", "x1"), OUTSIDE),
    "wmma on global memory": (wmma_load("%a", form="a.row.f16"), []),
    "wmma on local memory": (ON_STACK + wmma_load("%rd1", form="a.row.f16"), OUTSIDE),
    "wmma at 16 bytes": (FILL + wmma_load("%r1+16"), MISALIGNED),
    "rows padded by 4 halves": (FILL + wmma_load(stride=20), MISALIGNED),
    "rows padded by 8 halves": (FILL + wmma_load(stride=24), []),
    "rows that overlap": (FILL + wmma_load(stride=8), MISALIGNED),
    "a stride that leaves the tile": (FILL + wmma_load(stride=144), OUTSIDE),
    "an address for each lane": (FILL + "mad.lo.u32 %r4, %t, 32, %r1;" + wmma_load("%r4"), [("non-uniform", "error")]),

    "lanes load what others stored": ("st.shared.v4.u32 [%r3], {1, 2, 3, 4};" + ldmatrix() + SHOW, RACE),
    "a syncwarp lies between": ("st.shared.v4.u32 [%r3], {1, 2, 3, 4};" + SYNC + ldmatrix() + SHOW, []),
    "each loads its own word": ("st.shared.u32 [%r2], 1;" + ldmatrix() + SHOW, []),
    "the same words, transposed": ("st.shared.u32 [%r2], 1;" + ldmatrix(form="x1.trans.shared") + SHOW, RACE),
    "a stored matrix is read by rows": (stmatrix() + "ld.shared.u32 %r8, [%r1];" + SHOW, RACE),
    "an mma orders nothing": (f"st.shared.u32 [%r2], 1; {ZEROS} {MMA} ld.shared.u32 %r8, [%r1]; {SHOW}", RACE),
    "its warp overwrites a loaded tile": (FILL + ldmatrix() + "st.shared.u32 [%r3], 1;" + SHOW, WARNED),
    "two rows are stored to one place": ("and.b32 %r4, %r3, -32;" + stmatrix("%r4"), [("store-conflict", "error")]),
    "an accumulator is updated in place": (FILL + LOAD_C + wmma_store(), []),
    "stored, and loaded transposed": (FILL + LOAD_C + SYNC + wmma_store(layout="col") + LOAD_C + SHOW, RACE),

    "an unwritten tile is shown": (ldmatrix() + SHOW, UNWRITTEN),
    "an unwritten tile is dropped": (ldmatrix(), []),
}
# fmt: on


@pytest.mark.parametrize("name", RULES)
def test_a_kernel_gets_exactly_the_findings_of_its_rule(name):
    body, wanted = RULES[name]
    for seed in (None, 1):
        assert found(check(body, seed=seed)) == wanted


def test_a_short_warp_cannot_multiply():
    (finding,) = check(ZEROS + MMA, block=48).findings
    assert finding.message.endswith("the block's last warp has only 16")


def test_a_lane_that_waits_for_another_warp_still_joins():
    wait = """setp.eq.u32 %p2, %t, 32; @%p2 st.release.gpu.u32 [%a], 1; setp.ne.u32 %p2, %t, 0;
        @%p2 bra join; spin: ld.acquire.gpu.u32 %r0, [%a]; setp.eq.u32 %p3, %r0, 0; @%p3 bra spin;"""
    assert found(check(f"{ZEROS} {wait} join: {MMA}", block=64)) == []


def test_warps_may_multiply_unequally_often_between_barriers():
    body = f"""{ZEROS} shr.u32 %r1, %t, 5; mov.u32 %r0, 0; mov.u32 %r2, 0;
        again: {MMA} add.u32 %r0, %r0, 1; setp.le.u32 %p2, %r0, %r1; @%p2 bra again;
        bar.sync 0; mov.u32 %r0, 0; add.u32 %r2, %r2, 1; setp.lt.u32 %p2, %r2, 3; @%p2 bra again;"""
    assert found(check(body, block=64)) == []


def test_an_offset_taken_for_a_generic_address_is_explained():
    (finding,) = check("cvt.u64.u32 %rd1, %r3;" + ldmatrix("%rd1", "x1")).findings
    assert finding.help.endswith("add .shared")


def undefined_lanes(body, register):
    """The lanes in which a register is undefined after `body`, as the trace of a store shows."""
    report = check(f"{body} st.shared.u32 [%r2+2048], {register};", trace=True)
    return [lane for lane, value in enumerate(report.trace.events[-1].values) if value is None]


def spoil(register, lane):
    return f"setp.eq.u32 %p2, %t, {lane}; @%p2 ld.shared.u32 {register}, [%r1];"


@pytest.mark.parametrize(
    ("spoilt", "result", "lanes"),
    [
        ("%r5", "%r8", [4, 5, 6, 7]),  # row 1 of A
        ("%r5", "%r10", []),
        ("%r6", "%r10", [4, 5, 6, 7]),  # row 9
        ("%r7", "%r8", []),  # column 1 of B
        ("%r7", "%r9", list(range(0, 32, 4))),
        ("%r4", "%r8", [5]),  # an element of C
    ],
)
def test_an_undefined_element_spoils_only_its_row_or_column(spoilt, result, lanes):
    assert undefined_lanes(ZEROS + spoil(spoilt, 5) + MMA, result) == lanes


@pytest.mark.parametrize(("factor", "lanes"), [(0, []), (1, [4, 5, 6, 7])])
def test_an_integer_zero_discards_an_undefined_factor(factor, lanes):
    product = "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r8, %r9}, {%r5}, {%r7}, {%r4, %r4};"
    body = f"{ZEROS} mov.u32 %r7, {factor}; {spoil('%r5', 5)} {product}"
    assert undefined_lanes(body, "%r8") == lanes


def test_undefined_halves_move_with_a_transpose():
    body = ZEROS + spoil("%r5", 5) + "movmatrix.sync.aligned.m8n8.trans.b16 %r8, %r5;"
    assert undefined_lanes(body, "%r8") == [8, 12]  # row 1, columns 2 and 3


@pytest.mark.parametrize("form", ["x4.shared", "x4.trans.shared"])
@pytest.mark.parametrize(("pitch", "conflicts"), [(16, 0), (32, 1), (64, 3), (128, 7), (112, 0)])
def test_each_matrix_of_a_load_has_its_own_bank_conflicts(form, pitch, conflicts):
    counters = check(f"mad.lo.u32 %r4, %t, {pitch}, %r1;" + ldmatrix("%r4", form)).counters
    assert counters["bank_conflicts"] == 4 * conflicts


def test_an_instruction_counts_once():
    before = check(ZEROS).counters
    after = check(ZEROS + wmma_load("%a", form="a.col.f16") + MMA + stmatrix()).counters
    names = ("warp_instructions", "matrix_products", "global_sectors", "shuffles", "warp_barriers")
    assert [after[name] - before[name] for name in names] == [3, 1, 32, 0, 0]


def test_the_trace_has_the_meetings_and_the_accesses():
    events = check(stmatrix(), trace=True).trace.events
    assert [(event.kind, event.values[1]) for event in events] == [("stmatrix", None), ("write", 1)]
    np.testing.assert_array_equal(events[1].lanes, range(32))


def test_everything_that_is_lacking_is_listed():
    body = """setp.eq.u32 %p2, %t, 99; @%p2 tcgen05.fence::before_thread_sync;
        tcgen05.fence::after_thread_sync; tcgen05.wait::ld.sync.aligned;
        tcgen05.fence::after_thread_sync;"""
    (finding,) = check(body).findings
    assert finding.message == (
        "the checker cannot run the instruction tcgen05.fence::after_thread_sync, nor these elsewhere in"
        " the kernel: tcgen05.fence::before_thread_sync, tcgen05.wait::ld.sync.aligned"
    )
    assert len(finding.sites) == 2 and "a100" not in finding.help


def test_a_race_on_packed_halves_shows_the_element_that_it_names():
    body = "st.global.b32 [%at], 0x3e003e00; ld.global.b32 %r1, [%a]; st.global.b32 [%ct], %r1;"
    report = run(body, block=2, a=np.zeros(8, np.float16))[0]
    assert "thread 1 reads 1.5 " in str(report)
