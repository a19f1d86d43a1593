"""What `wgmma` and `setmaxnreg` ask of a kernel, and the forms that Triton never emits.

tests/hosts/test_triton_hopper.py tests the layouts, through Triton's code.
"""

import ml_dtypes
import numpy as np
import pytest

import redlab
from tests.support import found, kernel_text, load, run

DIVERGENT = [("barrier-divergence", "error")]
RACE = [("race", "error")]

D = "{%r8, %r9, %r10, %r11}"
FENCE = "wgmma.fence.sync.aligned;"
COMMIT = "wgmma.commit_group.sync.aligned;"
PROXY = "fence.proxy.async;"
SYNC = "bar.sync 0;"
SHOW = "st.global.u32 [%ct], %r8;"
ONES = 0x3C003C00  # two of float16
# %rd1 describes the start of the tile, %r2 is a thread's own 16 bytes of it, and %p1 the first warp.
PLACES = f"""mov.u64 %rd1, tile; bfe.u64 %rd1, %rd1, 4, 14; or.b64 %rd1, %rd1, {(16 << 32) | (8 << 16)};
    mov.u32 %r1, tile; mad.lo.u32 %r2, %t, 16, %r1; setp.lt.u32 %p1, %t, 32;
    ld.global.v4.u32 {D}, [%a];"""
LATE = "ld.global.u32 %r4, [%a];"


def fill(value=ONES):
    return f"st.shared.v4.u32 [%r2], {{{value}, {value}, {value}, {value}}};"


def wait(pending=0):
    return f"wgmma.wait_group.sync.aligned {pending};"


def product(a="%rd1", b="%rd1", adds=1, d=D, columns=8):
    flags = "1, 1, 0" if a.startswith("{") else "1, 1, 0, 0"
    return (
        f"wgmma.mma_async.sync.aligned.m64n{columns}k16.f32.f16.f16 {d}, {a}, {b}, {adds}, {flags};"
    )


READY = fill() + PROXY + SYNC
WHOLE = FENCE + product() + COMMIT + wait()
FROM_REGISTERS = product("{%r4, %r4, %r4, %r4}")
WIDER = "{%r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15}"
OTHER = "{%r12, %r13, %r14, %r15}"
TWO_GROUPS = FENCE + product() + COMMIT + product(d=OTHER, adds=0) + COMMIT
# fmt: off
RULES = {
    "a whole product": (READY + WHOLE + SHOW, []),
    "a chain of products": (READY + FENCE + product() * 3 + COMMIT + wait() + SHOW, []),
    "no proxy fence": (fill() + SYNC + WHOLE, RACE),
    "a proxy fence after the barrier": (fill() + SYNC + PROXY + WHOLE, []),
    "no barrier": (fill() + PROXY + WHOLE, RACE),
    "no fence": (READY + product() + COMMIT + wait(), RACE),
    "no commit": (READY + FENCE + product() + wait() + SHOW, RACE),
    "a wait for the older group": (READY + TWO_GROUPS + wait(1) + SHOW + wait(), []),
    "a read of the newer group": (READY + TWO_GROUPS + wait(1) + "st.global.u32 [%ct], %r12;" + wait(), RACE),
    "a write to the accumulator in flight": (READY + FENCE + product() + COMMIT + "mov.u32 %r9, 0;" + wait(), RACE),
    "a copy of it that is used too soon": (READY + FENCE + product() + COMMIT + "mov.u32 %r5, %r8; st.global.u32 [%ct], %r5;" + wait(), RACE),
    "a half of it that is used too soon": (READY + FENCE + product() + COMMIT + "mov.b32 {%h0, %h1}, %r8; st.global.u16 [%ct], %h1;" + wait(), RACE),
    "a rescaling with no new fence": (READY + WHOLE + "mul.f32 %r8, %r8, 2.0;" + product() + COMMIT + wait(), RACE),
    "a rescaling with a new fence": (READY + WHOLE + "mul.f32 %r8, %r8, 2.0;" + WHOLE, []),
    "another shape with no new fence": (READY + FENCE + product() + product(d=WIDER, columns=16, adds=0) + COMMIT + wait(), RACE),
    "A is loaded before the fence": (READY + LATE + FENCE + FROM_REGISTERS + COMMIT + wait(), []),
    "A is loaded after the fence": (READY + FENCE + LATE + FROM_REGISTERS + COMMIT + wait(), RACE),
    "A is loaded again in flight": (READY + LATE + FENCE + FROM_REGISTERS + COMMIT + LATE + wait(), RACE),
    "A is given its constant again": (READY + ("mov.u32 %r4, 0;" + FENCE + FROM_REGISTERS + COMMIT) * 2 + wait(), []),
    "a refill in flight": (READY + FENCE + product() + COMMIT + SYNC + fill(0) + wait(), RACE),
    "a refill after the wait": (READY + WHOLE + fill(0), []),
    "a tile that was never written": (WHOLE + SHOW, [("uninitialized", "error")]),
    "an accumulator that was never written": (READY + FENCE + product(d=OTHER) + COMMIT + wait() + "st.global.u32 [%ct], %r12;", [("uninitialized", "error")]),
    "one that is not added": (READY + FENCE + product(d=OTHER, adds=0) + COMMIT + wait() + "st.global.u32 [%ct], %r12;", []),
    "a tile past the end": (READY + "add.u64 %rd2, %rd1, 250;" + FENCE + product(b="%rd2"), [("out-of-bounds", "error")]),
    "descriptors that differ": (READY + "selp.u64 %rd2, 0, 8, %p1; add.u64 %rd2, %rd2, %rd1;" + FENCE + product(b="%rd2") + COMMIT + wait(), [("non-uniform", "error")]),
    "a warp exits": (READY + "@%p1 ret;" + WHOLE, DIVERGENT),
    "a warp skips the fence": (READY + f"@%p1 {FENCE}" + product() + COMMIT + wait(), DIVERGENT),
    "a warp waits at a barrier": (READY + f"@!%p1 {FENCE}" + SYNC, DIVERGENT),
    "a lane skips it": (READY + f"setp.ne.u32 %p2, %t, 5; @%p2 {FENCE}" + SYNC, DIVERGENT),
}
# fmt: on


def check(body, block=128, **options):
    return run(PLACES + body, block, **options)


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize(("body", "wanted"), RULES.values(), ids=RULES)
def test_each_rule_has_its_finding(body, wanted, seed):
    assert sorted(set(found(check(body, seed=seed)[0]))) == wanted


def test_a_block_of_three_warps_has_no_warpgroup():
    (finding,) = check(FENCE, 96)[0].findings
    assert "last warpgroup has only 3 warps" in finding.message


def test_a_wait_orders_a_product_only_for_its_own_warpgroup():
    first = "setp.lt.u32 %p2, %t, 128; @!%p2 bra OTHERS;"
    refill = "st.shared.u32 [tile], 0;"
    assert check(f"{READY} {first} {WHOLE} ret; OTHERS: {refill}", 256)[0].kinds == ["race"]
    assert check(f"{READY} {first} {WHOLE} OTHERS: {SYNC} {refill}", 256)[0].verdict == "clean"


UNMASKED = {
    "in 64 bits": "mov.u64 %rd2, tile; shr.u64 %rd2, %rd2, 4;",
    "in 32 bits": "shr.u32 %r3, %r1, 4; cvt.u64.u32 %rd2, %r3;",
    "from a pointer": "cvta.shared.u64 %rd2, tile; cvta.to.shared.u64 %rd2, %rd2; shr.u64 %rd2, %rd2, 4;",
    "rounded down": "and.b32 %r3, %r1, 15; sub.u32 %r5, %r1, %r3; shr.u32 %r4, %r5, 4; cvt.u64.u32 %rd2, %r4;",
    "through a shuffle": "shfl.sync.idx.b32 %r3, %r1, 0, 31, -1; shr.u32 %r4, %r3, 4; cvt.u64.u32 %rd2, %r4;",
    "with a step back": "mov.u64 %rd3, tile; add.u64 %rd4, %rd3, 8192; shr.u64 %rd2, %rd4, 4; sub.u64 %rd5, %rd3, %rd4; shr.s64 %rd6, %rd5, 4; add.u64 %rd2, %rd2, %rd6;",
}


def check_start(start, grid=1, **options):
    descriptor = f"{start} or.b64 %rd2, %rd2, {8 << 16};"
    body = f"{PLACES} {READY} {descriptor} {FENCE} {product(b='%rd2')} {COMMIT} {wait()}"
    body += f"mov.u32 %r6, %ctaid.x; setp.eq.u32 %p2, %r6, 0; @%p2 {SHOW}"
    args = np.zeros((2, 512), "f4")
    report = redlab.check(load(kernel_text(body)), grid, 128, tuple(args), **options)
    return report.kinds, args[1, 0]


@pytest.mark.parametrize("start", UNMASKED.values(), ids=UNMASKED)
def test_a_shared_address_needs_no_mask(start):
    assert check_start(start) == ([], 16)


def test_it_needs_one_in_a_cluster():
    assert check_start(UNMASKED["in 64 bits"], 2, cluster=2)[0] == ["out-of-bounds"]


def test_a_generic_address_makes_no_descriptor():
    start = "cvta.shared.u64 %rd2, tile; shr.u64 %rd2, %rd2, 4;"
    assert check_start(start)[0] == ["out-of-bounds"]


def test_a_hostile_schedule_reads_late():
    body = READY + FENCE + product() + COMMIT + SYNC + fill(0) + SYNC + wait() + SHOW
    assert [check(body, seed=seed)[2].view("f4")[0] for seed in (None, 1)] == [16, 0]


@pytest.mark.parametrize("seed", [None, 1])
def test_a_debug_build_may_keep_the_accumulator_in_memory(seed):
    spill = f"st.local.v4.u32 [own], {D};"
    step = f"ld.local.v4.u32 {D}, [own]; {product()} {spill}"
    body = f".local .align 16 .b8 own[16]; {PLACES} {spill} {READY} {FENCE} {step * 2} {COMMIT} {wait()}"
    text = kernel_text(f"{body} ld.local.u32 %r8, [own]; {SHOW}")
    args = np.zeros((2, 128), "f4")
    assert redlab.check(load(text), 1, 128, tuple(args), seed=seed).kinds == ["race"]
    debug = load(text.replace("sm_90", "sm_90a, debug"))
    assert (redlab.check(debug, 1, 128, tuple(args), seed=seed).verdict, args[1, 0]) == (
        "clean",
        32,
    )


def multiplied(types, a, b, columns, scales="", start=0):
    """The engine's A B^T + `start`, for tiles without a swizzle whose rows have 32 bytes."""
    is_half = types.split(".")[1] == "f16"
    count = columns // (4 if is_half else 2)
    d = "{" + ", ".join(f"%d{index}" for index in range(count)) + "}"
    words = (a.nbytes + b.nbytes) // 4
    body = f""".reg .b32 %d<{count}>; .shared .align 128 .b8 both[{4 * words}];
        mov.u32 %r1, both; mov.u32 %r3, %t; setp.lt.u32 %p2, %r3, {words};
        COPY: mad.wide.u32 %rd2, %r3, 4, %a; ld.global.u32 %r4, [%rd2]; mad.lo.u32 %r2, %r3, 4, %r1;
        st.shared.u32 [%r2], %r4; add.u32 %r3, %r3, 128; setp.lt.u32 %p2, %r3, {words}; @%p2 bra COPY;
        mov.u64 %rd1, both; bfe.u64 %rd1, %rd1, 4, 14; or.b64 %rd1, %rd1, {(16 << 32) | (8 << 16)};
        add.u64 %rd2, %rd1, {a.nbytes // 16}; {PROXY} {SYNC}"""
    body += "".join(f"mov.b32 %d{index}, {start};" for index in range(count)) + FENCE
    body += f"wgmma.mma_async.sync.aligned.m64n{columns}{types} {d}, %rd1, %rd2, 1{scales};"
    body += COMMIT + wait()
    body += "".join(f"st.global.u32 [%ct+{512 * index}], %d{index};" for index in range(count))
    cores = [m.view("u1").reshape(-1, 8, 2, 16).swapaxes(1, 2).ravel() for m in (a, b)]
    out = np.zeros(128 * count, "u4")
    text = kernel_text(body).replace("sm_90", "sm_90a")
    redlab.check(load(text, assemble=True), 1, 128, (np.concatenate(cores), out)).require_clean()
    # By eighths of the columns, halves of a warp's rows, [pair,] warp, row, pair[, half]
    if is_half:
        return out.view("f2").reshape(-1, 2, 4, 8, 4, 2).transpose(2, 1, 3, 0, 4, 5).reshape(64, -1)
    return out.reshape(-1, 2, 2, 4, 8, 4).transpose(3, 1, 4, 0, 5, 2).reshape(64, -1)


def factors(columns, kinds, low=-3, high=4):
    rng = np.random.default_rng(columns)
    rows = zip((64, columns), map(np.dtype, kinds), strict=True)
    return [
        rng.integers(low, high, (count, 32 // kind.itemsize)).astype(kind) for count, kind in rows
    ]


@pytest.mark.parametrize("columns", range(8, 257, 8))
def test_every_width_is_right(columns):
    a, b = factors(columns, ["f2", "f2"])
    result = multiplied("k16.f32.f16.f16", a, b, columns, ", 1, 1, 0, 0")
    assert (result.view("f4") == a.astype("f4") @ b.T.astype("f4")).all()


@pytest.mark.parametrize(("scales", "sign"), [("-1, 1", -1), ("1, -1", -1), ("-1, -1", 1)])
def test_a_scale_negates_its_factor(scales, sign):
    a, b = factors(24, [ml_dtypes.float8_e5m2, ml_dtypes.float8_e4m3fn])
    result = multiplied("k32.f16.e5m2.e4m3", a, b, 24, f", {scales}")
    assert (result == sign * a.astype("f4") @ b.T.astype("f4")).all()


@pytest.mark.parametrize("kinds", [("u8", "u8"), ("s8", "u8"), ("u8", "s8")])
@pytest.mark.parametrize("saturates", [False, True])
def test_integers_have_their_signs_and_wrap_or_saturate(kinds, saturates):
    a, b = factors(16, ["u1" if kind == "u8" else "i1" for kind in kinds], -128, 128)
    start = 2**31 - 1000
    types = "k32.s32.{}.{}".format(*kinds) + ".satfinite" * saturates
    exact = a.astype("i8") @ b.T.astype("i8") + start
    wanted = np.minimum(exact, 2**31 - 1) if saturates else exact.astype("i4")
    assert (multiplied(types, a, b, 16, start=start).view("i4") == wanted).all()


def test_bits_are_counted():
    a, b = factors(16, ["u1", "u1"], 0, 256)
    wanted = np.unpackbits(a, axis=1).astype("i4") @ np.unpackbits(b, axis=1).T
    assert (multiplied("k256.s32.b1.b1.and.popc", a, b, 16) == wanted).all()


@pytest.mark.parametrize(
    "instruction",
    [
        product().replace("n8", "n12"),
        product().replace("k16", "k8"),
        product().replace("f32.f16.f16", "f16.bf16.bf16"),
        product().replace("1, 1, 0, 0", "2, 1, 0, 0"),
        "setmaxnreg.inc.sync.aligned.u32 100;",
    ],
)
def test_a_form_that_does_not_exist_is_refused(instruction):
    with pytest.raises(redlab.PtxError):
        check(instruction)


def share_registers(fewer, more, **options):
    """Three warpgroups start with 168 registers a thread. One goes to `fewer`, and two to `more`."""
    body = f"""setp.lt.u32 %p1, %t, 128; @%p1 bra GIVE; setmaxnreg.inc.sync.aligned.u32 {more}; bra ON;
        GIVE: setmaxnreg.dec.sync.aligned.u32 {fewer}; ON: barrier.sync 0; st.global.u32 [%ct], 1;"""
    text = kernel_text(body).replace("sm_90", "sm_90a")
    text = text.replace("second) {", "second) .maxntid 384 .maxnreg 168 {")
    return redlab.check(load(text, **options), 1, 384, (None, np.zeros(384, "i4")))


@pytest.mark.parametrize("assemble", [False, True])
@pytest.mark.parametrize(
    ("fewer", "more", "kinds"),
    [(24, 240, []), (40, 232, []), (32, 240, ["hang"]), (168, 176, ["hang"])],
)
def test_a_request_for_registers_waits_for_others_to_give_them_up(fewer, more, kinds, assemble):
    assert share_registers(fewer, more, assemble=assemble).kinds == kinds


def test_a_request_in_the_wrong_direction_is_a_trap():
    (finding,) = share_registers(24, 160).findings
    assert (finding.kind, finding.message[:21]) == ("trap", "setmaxnreg.inc to 160")
