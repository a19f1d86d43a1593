"""The shapes of mma that no compiler here emits, against the ISA's formulas for their fragments."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import redlab
from redlab import ptx
from redlab.ir.operations import Unsupported
from redlab.lockstep.lower import decode
from tests.lockstep.test_instruction_forms import HEADER, valid_among
from tests.support import found, kernel_text, load, run

DTYPES = {"f16": "f2", "bf16": ml_dtypes.bfloat16, "tf32": "f4", "f32": "f4", "f64": "f8"}
DTYPES |= {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2}
DTYPES |= {"e2m1": ml_dtypes.float4_e2m1fn, "e3m2": ml_dtypes.float6_e3m2fn}
DTYPES |= {"s32": "i4", "s8": "i1", "u8": "u1"}
LANE = np.arange(32)[:, None]
# the ISA's groupID and threadID_in_group
G = LANE >> 2
T = LANE % 4


def to_registers(elements, kind):
    """A row of 64-bit registers for each lane."""
    if kind in DTYPES:
        shift = 2 if kind == "e2m1" else 0  # it lies in the middle of its byte
        packed = np.ascontiguousarray(elements.astype(DTYPES[kind])).view("u1") << shift
    else:
        bits = (elements[:, :, None] >> np.arange(int(kind[1]))) & 1
        packed = np.packbits(bits.reshape(32, -1), axis=1, bitorder="little")
    return packed.view("u8" if kind == "f64" else "u4").astype("u8")


def execute(mnemonic, count, *fragments):
    """Run a matrix instruction on these fragments, and return the `count` registers of its result."""
    table = np.hstack(fragments)
    out = np.zeros((32, count), "u8")
    bits = 64 if "f64" in mnemonic else 32
    ends = np.cumsum([0, *(f.shape[1] for f in fragments)])
    vectors = [[f"d{i}" for i in range(count)]]
    vectors += [[f"x{i}" for i in range(*pair)] for pair in itertools.pairwise(ends)]
    operands = ", ".join(f"{{{', '.join(vector)}}}" for vector in vectors)
    body = f""".reg .b{bits} x<32>, d<8>;
        mad.wide.u32 %rd1, %t, {table.strides[0]}, %a; mad.wide.u32 %rd2, %t, {8 * count}, %c;
        {"".join(f"ld.b{bits} x{i}, [%rd1+{8 * i}];" for i in range(ends[-1]))}
        {mnemonic} {operands};
        {"".join(f"st.b{bits} [%rd2+{8 * i}], d{i};" for i in range(count))}"""
    redlab.check(load(kernel_text(body)), 1, 32, (table, out)).require_clean()
    return out


def multiply(form, a, b, c):
    """Run an mma. The arguments and the result have a row of elements for each lane."""
    d_kind, *kinds = (word for word in form.split(".") if word in (*DTYPES, "s4", "u4", "b1"))
    count = to_registers(c, d_kind).shape[1]
    out = execute(f"mma.sync.aligned.{form}", count, *map(to_registers, (a, b, c), kinds))
    return out.astype("u8" if d_kind == "f64" else "u4").view(DTYPES[d_kind])


def random(kind, *shape):
    limits = {"s4": (-8, 8), "u4": (0, 16), "b1": (0, 2), "s8": (-128, 128), "u8": (0, 256)}
    return np.random.default_rng(shape).integers(*limits.get(kind, (-4, 5)), shape)


# fmt: off
# For the i-th element of a lane: its row and column in A, and its row in B
LAYOUTS = {
    "m8n8k16.s32.u8.s8.s32": (lambda i: (G, 4 * T + i), lambda i: 4 * T + i),
    "m8n8k32.s32.s4.u4.s32": (lambda i: (G, 8 * T + i), lambda i: 8 * T + i),
    "m8n8k128.s32.b1.b1.s32.and.popc": (lambda i: (G, 32 * T + i), lambda i: 32 * T + i),
    "m16n8k4.f32.tf32.tf32.f32": (lambda i: (G + 8 * i, T), lambda i: T + 0 * i),
    "m16n8k8.f32.bf16.bf16.f32": (lambda i: (G + 8 * (i >= 2), 2 * T + i % 2), lambda i: 2 * T + i),
    "m16n8k8.f16.f16.f16.f16": (lambda i: (G + 8 * (i >= 2), 2 * T + i % 2), lambda i: 2 * T + i),
    "m16n8k16.f64.f64.f64.f64": (lambda i: (G + 8 * (i % 2), 2 * (i - i % 2) + T), lambda i: T + 4 * i),
    "m16n8k16.f16.e4m3.e5m2.f16": (lambda i: (G + 8 * (i >= 4), 4 * T + i % 4), lambda i: 4 * T + i),
    "m16n8k32.kind::f8f6f4.f32.e2m1.e3m2.f32": (
        lambda i: (G + 8 * (i % 8 >= 4), 4 * T + i % 4 + 16 * (i >= 8)), lambda i: 4 * T + i % 4 + 16 * (i >= 4)),
    "m16n8k64.s32.s4.s4.s32": (
        lambda i: (G + 8 * (i % 16 >= 8), 8 * T + i % 8 + 32 * (i >= 16)), lambda i: 8 * T + i % 8 + 32 * (i >= 8)),
    "m16n8k256.s32.b1.b1.s32.xor.popc": (
        lambda i: (G + 8 * (i % 64 >= 32), 32 * T + i % 32 + 128 * (i >= 64)),
        lambda i: 32 * T + i % 32 + 128 * (i >= 32)),
}
# fmt: on


@pytest.mark.parametrize("form", LAYOUTS)
def test_a_product_takes_its_fragments_as_the_isa_lays_them_out(form):
    shape, *words = form.split(".")
    m, k = map(int, shape[1:].split("n8k"))
    kinds = [w for w in words if "::" not in w]
    a = random(kinds[1], m, k)
    b = random(kinds[2], k, 8)
    c = random("", m, 8)
    wanted = c + ((a[:, :, None] ^ b).sum(axis=1) if "xor" in form else a @ b)
    in_a, in_b = LAYOUTS[form]
    i = np.arange(m // 4)
    in_c = G + 8 * (i >= 2), 2 * T + i % 2
    fragments = a[in_a(np.arange(m * k // 32))], b[in_b(np.arange(k // 4)), G], c[in_c]
    got = multiply(".".join([shape, "row.col", *words]), *fragments)
    np.testing.assert_array_equal(got, wanted[in_c])


@pytest.mark.parametrize("form", ["row.col.f32.f16.f16.f16", "col.row.f16.f16.f16.f16"])
def test_m8n8k4_of_float16_computes_four_products(form):
    a = random("", 4, 8, 4)
    b = random("", 4, 4, 8)
    c = random("", 4, 8, 8)
    which = G % 4
    high = 4 * (LANE >= 16)
    i = np.arange(4)
    j = np.arange(8)
    is_usual = form.startswith("row")
    factors = (
        a[which, T + high, i] if is_usual else a[which, i + high, T],
        b[which, i, T + high] if is_usual else b[which, T, i + high],
    )
    in_f16 = which, T + high, j
    in_f32 = which, (LANE & 1) + (j & 2) + high, (j & 4) + (LANE & 2) + (j & 1)
    got = multiply(f"m8n8k4.{form}", *factors, c[in_f16])
    np.testing.assert_array_equal(got, (a @ b + c)[in_f32 if "f32" in form else in_f16])


@pytest.mark.parametrize(
    ("form", "counts", "values", "wanted"),
    [
        ("m8n8k16.row.col.satfinite.s32.s8.s8.s32", (4, 4, 2), (1, 1, 2**31 - 2), 2**31 - 1),
        ("m8n8k16.row.col.satfinite.s32.s8.s8.s32", (4, 4, 2), (-1, 1, 2 - 2**31), -(2**31)),
        ("m8n8k16.row.col.s32.s8.s8.s32", (4, 4, 2), (1, 1, 2**31 - 2), 14 - 2**31),
        ("m8n8k4.row.col.f64.f64.f64.f64", (1, 1, 2), (2.0**-60, 1, 1), 1),
        ("m8n8k4.row.col.f64.f64.f64.f64.rp", (1, 1, 2), (2.0**-60, 1, 1), 1 + 4 * 2.0**-52),
        ("m16n8k4.row.col.f32.tf32.tf32.f32", (2, 1, 4), (1 + 3 * 2.0**-11, 1, 0), 4 + 2.0**-8),
        ("m16n8k8.row.col.f16.f16.f16.f16", (4, 2, 4), (300, 300, 0), np.inf),
        ("m16n8k8.row.col.f32.f16.f16.f32", (4, 2, 4), (np.inf, 0, 0), np.nan),
    ],
)
def test_a_product_overflows_and_rounds_as_its_modifiers_say(form, counts, values, wanted):
    got = multiply(form, *map(np.full, [(32, count) for count in counts], values))
    np.testing.assert_array_equal(got, np.full_like(got, wanted))


@pytest.mark.parametrize(
    ("kind", "shape"),
    [("f16", "m16n8k8"), ("bf16", "m16n8k8")]
    + [(kind, "m16n8k32.kind::f8f6f4") for kind in ("e4m3", "e5m2", "e3m2", "e2m1")],
)
def test_each_exponent_of_a_narrow_float_keeps_its_value(kind, shape):
    bits = ml_dtypes.finfo(DTYPES[kind]).bits
    patterns = np.arange(1 << bits, dtype="u2" if bits == 16 else "u1")
    if bits == 16:
        patterns = patterns[np.isin(patterns % 128, (0, 127))]
    depth = 8 if bits == 16 else 32
    # The first element of lane 4g is A[g, 0], and that of lane 0 is B[0, 0]. All others are zero.
    b = np.zeros((32, depth // 4))
    b[0, 0] = 1
    for values in patterns.view(DTYPES[kind]).reshape(-1, 8):
        a = np.zeros((32, depth // 2), DTYPES[kind])
        a[::4, 0] = values
        got = multiply(f"{shape}.row.col.f32.{kind}.{kind}.f32", a, b, np.zeros((32, 4)))
        np.testing.assert_array_equal(got[::4, 0], values.astype("f4"))


def test_movmatrix_transposes():
    matrix = np.arange(64, dtype="u2").reshape(8, 8)
    got = execute(
        "movmatrix.sync.aligned.m8n8.trans.b16", 1, matrix.reshape(32, 2).view("u4").astype("u8")
    )
    np.testing.assert_array_equal(got.astype("u4").view("u2").reshape(8, 8), matrix.T)


def test_stmatrix_transposes_each_matrix():
    matrices = np.arange(128, dtype="u2").reshape(2, 8, 8)
    body = """ld.u32 %r1, [%at]; ld.u32 %r2, [%at+128]; mov.u32 %r3, tile;
        mad.lo.u32 %r4, %t, 16, %r3; mad.lo.u32 %r5, %t, 4, %r3;
        stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%r4], {%r1, %r2}; bar.warp.sync -1;
        ld.shared.u32 %r1, [%r5]; ld.shared.u32 %r2, [%r5+128]; st.u32 [%ct], %r1; st.u32 [%ct+128], %r2;"""
    report, _, out = run(body, a=matrices, assemble=True)
    report.require_clean()
    np.testing.assert_array_equal(out.view("u2")[:128], matrices.transpose(0, 2, 1).ravel())


def dense_products():
    groups = [("f16", "f16 f32"), ("bf16", "f32"), ("tf32", "f32"), ("f64", "f64")]
    groups += [("e4m3 e5m2", "f16 f32"), ("s8 u8", "s32"), ("s4 u4", "s32"), ("b1", "s32")]
    for kinds, totals in groups:
        bits = 8 if "e" in kinds else int(kinds.split()[0].lstrip("bftsu"))
        for m, k, a, b, total in itertools.product(
            (8, 16), 2 ** np.arange(2, 9), *[kinds.split()] * 2, totals.split()
        ):
            size = max(bits, 32)
            sums = m // (8 if total == "f16" else 4)
            counts = sums, m * k * bits // (32 * size), k * bits // (4 * size), sums
            if all(1 <= count <= 8 for count in counts):
                vectors = ", ".join(f"{{{', '.join([f'r{size}'] * count)}}}" for count in counts)
                types = f"{total}.{a}.{b}.{total}{'.and.popc' * (bits == 1)}"
                yield f"mma.sync.aligned.m{m}n8k{k}.row.col.{types} {vectors};"


def test_every_dense_product_that_the_assembler_takes_is_supported():
    valid = valid_among(list(dense_products()))
    assert len(valid) > 50
    module = ptx.parse(HEADER + "\n".join(valid) + "}")
    module.is_valid = True
    assert not [op for op in decode(module, "k").operations if isinstance(op, Unsupported)]


@pytest.mark.parametrize(
    "instruction",
    [
        "mma.sync.aligned.m8n8k4.row.col.f32.s8.s8.f32 {%r1}, {%r1}, {%r1}, {%r1}",
        "mma.sync.aligned.m16n8k8.row.col.f32.f16 {%r1}, {%r1}, {%r1}, {%r1}",
        "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r1}, {%r1}, {%r1}, {%r1}, %r1, 0",
        "wmma.load.a.sync.aligned.col.m8n8k32.s4 {%r1}, [%a]",
        "ldmatrix.sync.aligned.m16n16.x1.trans.b8 {%r1, %r2}, [%a]",
    ],
)
def test_a_matrix_form_that_the_checker_lacks_is_unsupported(instruction):
    report = redlab.check(load(kernel_text(instruction + ";")), 1, 32, (np.zeros(8), np.zeros(8)))
    assert (report.verdict, found(report)) == ("incomplete", [("unsupported", "warning")])
