"""Copies through tensor maps, against NumPy's slicing; and what a map may not be."""

import ctypes
import itertools

import ml_dtypes
import numpy as np
import pytest

import redlab
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.machine import map_layout as in_engine
from redlab.model import tensor_maps as on_host
from redlab.model.tensor_maps import TensorLayout
from tests.support import found, load

BOX_BYTES = 4096
BY_VALUE = ".param .align 64 .b8 map[128]", "mov.u64 %m, map; cvta.param.u64 %m, %m;"
BY_POINTER = ".param .u64 map", "ld.param.u64 %m, [map];"
TRACKED = "mbarrier::complete_tx::bytes"
WAIT = "{ AGAIN: mbarrier.try_wait.parity.shared.b64 %p, [gate], 0; @!%p bra AGAIN; }"
FLUSH = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
RELEASE = "fence.proxy.tensormap::generic.release.gpu;"
ACQUIRE = "fence.proxy.tensormap::generic.acquire.gpu [%m], 128;"


def launch(body, tensor, passing=BY_VALUE, content=0, grid=1, **options):
    """One thread fills `box` from `content`, and runs the body. Returns the report and the box."""
    text = f""".version 8.5
        .target sm_90a
        .address_size 64
        .visible .entry k({passing[0]}, .param .u64 bytes) {{
        .reg .pred %p; .reg .b32 %r, %b; .reg .b64 %m, %g, %x;
        .shared .align 1024 .b8 box[{BOX_BYTES}]; .shared .align 8 .b64 gate, first;
        {passing[1]} ld.param.u64 %g, [bytes]; mov.u32 %b, %ctaid.x; mad.wide.u32 %g, %b, {BOX_BYTES}, %g;
        mbarrier.init.shared.b64 [gate], 1; mbarrier.init.shared.b64 [first], 1;
        mbarrier.arrive.expect_tx.shared.b64 _, [first], {BOX_BYTES};
        cp.async.bulk.shared::cluster.global.{TRACKED} [box], [%g], {BOX_BYTES}, [first];
        {WAIT.replace("gate", "first")}
        {body}
        fence.proxy.async; cp.async.bulk.global.shared::cta.bulk_group [%g], [box], {BOX_BYTES}; {FLUSH}
        }}"""
    box = np.zeros((grid, BOX_BYTES), "u1")
    flat = np.atleast_1d(content).ravel().view("u1")
    box[:, : flat.size] = flat
    return redlab.check(load(text), grid, 1, (tensor, box), **options), box


def place(corner):
    return "[%m, {" + ", ".join(map(str, corner[::-1])) + "}]"


def load_box(corner, size, target="[box]"):
    return f"""mbarrier.arrive.expect_tx.shared.b64 _, [gate], {size};
        cp.async.bulk.tensor.{len(corner)}d.shared::cluster.global.{TRACKED} {target}, {place(corner)}, [gate];"""


def store_box(corner, reduction=""):
    opcode = "cp.reduce" if reduction else "cp"
    form = f"{len(corner)}d.global.shared::cta{reduction and '.'}{reduction}.bulk_group"
    return f"{opcode}.async.bulk.tensor.{form} {place(corner)}, [box]; {FLUSH}"


def numbered(shape, dtype):
    return (np.arange(np.prod(shape)) % 251 + 1).astype(dtype).reshape(shape)


# A tensor's shape, a box, and its corner
BOXES = [
    ((100,), (32,), (80,)),
    ((100,), (32,), (-16,)),
    ((100,), (32,), (112,)),
    ((9, 48), (4, 32), (7, 32)),
    ((9, 48), (4, 16), (-2, 0)),
    ((3, 5, 16), (2, 3, 32), (2, 1, 0)),
    ((3, 2, 4, 32), (2, 2, 3, 16), (0, 1, -1, 16)),
    ((2, 3, 2, 3, 16), (2, 2, 2, 2, 16), (1, 0, 1, 2, 0)),
]


def window(shape, box, corner):
    """Widths by which to pad a tensor, and where a box then lies."""
    before = [max(-start, 0) for start in corner]
    after = [
        max(start + size - end, 0) for start, size, end in zip(corner, box, shape, strict=True)
    ]
    slices = (slice(c + b, c + b + size) for c, b, size in zip(corner, before, box, strict=True))
    return list(zip(before, after, strict=True)), tuple(slices)


@pytest.mark.parametrize("dtype", ["u1", "f2", "i4", "f8"])
@pytest.mark.parametrize(("shape", "box", "corner"), BOXES)
def test_a_load_is_a_slice_with_zeros_outside(shape, box, corner, dtype):
    x = numbered(shape, dtype)
    widths, slices = window(shape, box, corner)
    wanted = np.pad(x, widths)[slices]
    for seed, passing in ((None, BY_VALUE), (1, BY_POINTER)):
        body = load_box(corner, wanted.nbytes) + WAIT
        report, got = launch(body, redlab.tensor_map(x, box), passing, -1, seed=seed)
        report.require_clean()
        assert got[0, : wanted.nbytes].tobytes() == wanted.tobytes()


@pytest.mark.parametrize("dtype", ["u1", "f2", "f8"])
@pytest.mark.parametrize(("shape", "box", "corner"), [b for b in BOXES if min(b[2]) >= 0])
def test_a_store_leaves_out_what_lies_outside(shape, box, corner, dtype):
    x = np.zeros(shape, dtype)
    widths, slices = window(shape, box, corner)
    wanted = np.pad(x, widths)
    wanted[slices] = numbered(box, dtype)
    launch(store_box(corner), redlab.tensor_map(x, box), content=wanted[slices])[0].require_clean()
    assert (x == wanted[tuple(map(slice, shape))]).all()


def test_a_view_keeps_its_strides_and_steps_skip_rows():
    x = numbered((20, 64), "f4")[2:, 8:40]
    report, got = launch(load_box((1, 4), 96) + WAIT, redlab.tensor_map(x, (7, 8), steps=(3, 1)))
    assert report.verdict == "clean" and (got.view("f4")[0, :24] == x[1:8:3, 4:12].ravel()).all()


@pytest.mark.parametrize("dtype", ["f2", ml_dtypes.bfloat16, "f4", "f8"])
def test_a_float_can_be_filled_with_nan(dtype):
    tensor = redlab.tensor_map(np.ones(5, dtype), 8, fill="nan")
    got = launch(load_box((0,), 8 * np.dtype(dtype).itemsize) + WAIT, tensor)[1].view(dtype)[0, :8]
    assert np.isnan(got).tolist() == [False] * 5 + [True] * 3


def test_tf32_is_rounded_as_it_is_loaded():
    x = np.array([1 + 2**-11, 1 + 3 * 2**-11, 1 + 2**-10 + 2**-20, np.inf], "f4")
    got = launch(load_box((0,), 16) + WAIT, redlab.tensor_map(x, 4, tf32=True))[1].view("f4")
    assert got[0, :4].tolist() == [1, 1 + 2**-9, 1 + 2**-10, np.inf]


# The order of the 16-byte units in each of the first lines of 128 bytes, from the ISA's tables (5.5.7)
SWIZZLED = {
    32: ["01234567", "10325476"],
    64: ["01234567", "10325476", "23016745", "32107654"],
    128: ["01234567", "10325476", "23016745", "32107654", "45670123", "54761032", "67452301", "76543210"],
}  # fmt: skip


@pytest.mark.parametrize("span", SWIZZLED)
def test_a_swizzle_follows_the_isas_table_and_a_store_undoes_it(span):
    x = np.repeat(np.arange(64, dtype="u1") % 8, 16).reshape(-1, span)
    got = launch(load_box((0, 0), x.size) + WAIT, redlab.tensor_map(x, x.shape, swizzle=span))[1]
    lines = ["".join(map(str, line)) for line in got[0, : x.size : 16].reshape(8, 8)]
    assert lines == SWIZZLED[span] * (8 // len(SWIZZLED[span]))
    back = np.zeros_like(x)
    launch(store_box((0, 0)), redlab.tensor_map(back, x.shape, swizzle=span), content=got)
    assert (back == x).all()


REDUCTIONS = {
    "add": (np.add, "u4 i4 u8 f2 f4 f8"),
    "min": (np.minimum, "u4 i4 i8 f2"),
    "max": (np.maximum, "u8 i4 f2"),
    "and": (np.bitwise_and, "u4 i8"),
    "or": (np.bitwise_or, "i4"),
    "xor": (np.bitwise_xor, "u8"),
    "inc": (lambda old, limit: np.where(old >= limit, 0, old + 1), "u4"),
    "dec": (lambda old, limit: np.where((old == 0) | (old > limit), limit, old - 1), "u4"),
}


@pytest.mark.parametrize(
    ("name", "dtype"),
    [(name, dtype) for name in REDUCTIONS for dtype in REDUCTIONS[name][1].split()],
)
def test_the_reductions_of_two_blocks_combine_without_a_race(name, dtype):
    x, box = np.random.default_rng(0).integers(-9, 9, (2, 3, 8)).astype(dtype)
    combine = REDUCTIONS[name][0]
    wanted = combine(combine(x, box), box)
    launch(store_box((0, 0), name), redlab.tensor_map(x, (3, 8)), content=box, grid=2)[
        0
    ].require_clean()
    assert (x == wanted).all()


def test_a_multicast_reaches_every_block_of_its_mask():
    x = numbered((8,), "i4")
    expect, copy = load_box((0,), 32).split("\n")
    copy = copy.replace("bytes ", "bytes.multicast::cluster ").replace("[gate];", "[gate], 3;")
    meet = "barrier.cluster.arrive; barrier.cluster.wait;"
    body = f"{expect} {meet} setp.eq.u32 %p, %b, 1; @%p {copy} {WAIT} {meet}"
    report, got = launch(body, redlab.tensor_map(x, 8), grid=2, cluster=2)
    assert report.verdict == "clean" and (got.view("i4")[:, :8] == x).all()


def replace(field, value):
    kind = "b64" if field in ("global_address", "global_stride") else "b32"
    return f"tensormap.replace.tile.{field}.b1024.{kind} [%m], {value};"


def edited(*edits):
    return "".join(edits) + RELEASE + ACQUIRE + LOAD + WAIT


LOAD = load_box((0, 0), 128)
TO_SHARED = "mov.u64 %m, box; cvta.shared.u64 %m, %m;"
# fmt: off
RULES = {
    "a prefetch": ("cp.async.bulk.prefetch.tensor.2d.L2.global [%m, {0, 0}]; prefetch.tensormap [%m];", None, ""),
    "an edit between its fences": (edited(replace("global_dim", "1, 3")), None, ""),
    "an acquire of nothing": (ACQUIRE.replace("%m", "%x").replace("fence", "mov.u64 %x, 0; fence"), None, ""),
    "no release": (edited(replace("global_dim", "1, 3")).replace(RELEASE, ""), "race", "nothing released"),
    "no acquire": (edited(replace("global_dim", "1, 3")).replace(ACQUIRE, ""), "race", "not acquired"),
    "an edit in flight": (LOAD + replace("global_dim", "1, 3") + WAIT, "race", "nothing orders"),
    "an edit after the wait": (LOAD + WAIT + replace("global_dim", "1, 3"), None, ""),
    "a read of the box in flight": (LOAD + "ld.shared.u32 %r, [box+64]; st.global.u32 [%g], %r;" + WAIT, "race", "nothing orders"),
    "too few bytes expected": (load_box((0, 0), 64) + WAIT, "hang", "64 bytes more"),
    "a tensor larger than its array": (edited(replace("global_dim", "1, 99")).replace("{0, 0}", "{0, 7}"), "out-of-bounds", "outside its shape"),
    "a box past shared memory": (edited(replace("box_dim", "1, 256")), "out-of-bounds", "outside its"),
    "a misaligned box in shared memory": (load_box((0, 0), 128, "[box+64]"), "misaligned", "tensor copy"),
    "a misaligned coordinate": (load_box((0, 1), 128), "misaligned", "first coordinate"),
    "a misaligned map": ("add.u64 %m, %m, 16;" + LOAD, "misaligned", "tensor map at"),
    "a store before the tensor": (store_box((-1, 0)), "out-of-bounds", "negative"),
    "another rank": (load_box((0,), 128), "trap", "has 2 dimensions"),
    "a reduction that floats lack": (store_box((0, 0), "xor"), "trap", "no such reduction"),
    "a stride of 8 bytes": (edited(replace("global_stride", "0, 8")), "trap", "a stride is 8"),
    "a box of 300 rows": (edited(replace("box_dim", "1, 300")), "trap", "box size is 300"),
    "a rank of 300": (edited(replace("rank", 299)), "trap", "dimensions"),
    "a map in shared memory": (TO_SHARED + LOAD, "out-of-bounds", "no copy can read"),
    "an interleave": (edited(replace("interleave_layout", 1)), "unsupported", "interleave"),
}
# fmt: on


@pytest.mark.parametrize(("body", "kind", "words"), RULES.values(), ids=RULES)
def test_each_rule_has_its_finding(body, kind, words):
    report = launch(body, redlab.tensor_map(np.ones((8, 16), "f4"), (2, 16)), BY_POINTER)[0]
    assert [each for each, _ in found(report)][:1] == [kind] * bool(kind), report
    assert words in str(report)


def test_stray_bytes_are_no_map():
    assert launch(LOAD, bytes(range(128)))[0].kinds == ["trap"]
    assert launch(LOAD, bytes(128))[0].kinds == ["trap"]
    assert launch(LOAD, redlab.empty(128, "u1"), BY_POINTER)[0].kinds == ["uninitialized"]


def test_the_host_and_the_engine_agree_on_the_bytes_and_on_the_rules():
    assert on_host.ELEMENTS == in_engine.ELEMENTS
    assert ctypes.sizeof(ctype(in_engine.StoredMap)) == on_host.MAP_BYTES
    verdicts = set()
    for address, element, size, stride, box, step, swizzle, fill in itertools.product(
        (256, 264), (1, 7, 9), (0, 5, 2**32, 2**32 + 1), (0, 24, 2**40), (0, 2, 16, 257), (1, 9), (0, 1), (0, 1)
    ):  # fmt: skip
        layout = TensorLayout(
            element, (64, size), (stride,), (box, 3), (1, step), swizzle, bool(fill)
        )
        struct = ctype(in_engine.StoredMap).from_buffer_copy(layout.encode(address))
        assert (struct.sizes[1], struct.strides[0], struct.box[0]) == (size, stride, box)
        assert TensorLayout.decode(bytes(struct)) == (layout, address)
        verdicts.add((in_engine.is_well_formed(struct), not layout.refusal(address)))
    assert verdicts == {(False, False), (True, True)}
