"""The video instructions and cvt.pack, against the ISA's pseudocode in Python's integers."""

import itertools
import operator

import numpy as np
import pytest

import redlab
from tests.lockstep.arithmetic import execute

EDGES = [0, 1, 31, 33, 0x7F80FF01, 0x80017FFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0xC35A12E7]
ROWS = list(itertools.product(EDGES, EDGES, [5, 0x80000000, 0xFEDCBA98]))
PRIMARY = {
    "vadd": operator.add,
    "vsub": operator.sub,
    "vabsdiff": lambda a, b: abs(a - b),
    "vmin": min,
    "vmax": max,
    "vavrg": lambda a, b: (a + b + (a + b >= 0)) >> 1,
    "vset.lt": operator.lt,
    "vset.ne": operator.ne,
    "vshl.clamp": lambda a, b: part(a << min(b, 32), "s", 0, 34),
    "vshl.wrap": lambda a, b: part(a << b % 32, "s", 0, 34),
    "vshr.clamp": lambda a, b: a >> min(b, 32),
}
PARTS = {"": (0, 32), ".b0": (0, 8), ".b3": (24, 8), ".h1": (16, 16)}


def part(word, sign, start, bits):
    value = (word >> start) % 2**bits
    return value - 2**bits if sign == "s" and value >> (bits - 1) else value


def clamp(value, sign, bits):
    low = -(2 ** (bits - 1)) if sign == "s" else 0
    return min(max(value, low), low + 2**bits - 1)


def merge(value, word, start, bits):
    return word + ((value % 2**bits - part(word, "u", start, bits)) << start)


def require(instruction, reference):
    inputs = "".join(f"cvt.u32.u64 %r{i + 1}, %rd{i};" for i in (1, 2, 3))
    code = f"{inputs} {instruction}; cvt.u64.u32 %rd0, %r0;"
    got = execute(code, "u32", *np.array(ROWS, np.uint32).T.copy())
    assert got.tolist() == [reference(*row) % 2**32 for row in ROWS]


def mnemonic(name, signs, count=""):
    opcode, _, variant = name.partition(".")
    types = [f"{sign}32" for sign in (signs[1:] if opcode == "vset" else signs)]
    return ".".join(filter(None, [f"{opcode}{count}", *types, variant]))


@pytest.mark.parametrize(
    ("name", "signs", "ending", "selectors"),
    [
        ("vadd", "sus", ".sat", ("", ".b0", ".h1")),
        ("vadd", "uuu", ".sat", ("", "", "")),
        ("vadd", "sss", ".add", ("", "", "")),
        ("vsub", "uss", ".sat", (".b3", "", ".b0")),
        ("vsub", "suu", "", (".h1", ".b3", "")),
        ("vabsdiff", "ssu", ".sat.max", ("", "", "")),
        ("vmin", "usu", ".min", ("", "", ".h1")),
        ("vmax", "sus", ".sat", (".b0", "", "")),
        ("vset.lt", "usu", ".max", ("", "", "")),
        ("vset.ne", "uss", "", (".b3", ".b0", ".b3")),
        ("vshl.clamp", "uuu", ".sat", ("", "", "")),
        ("vshl.wrap", "ssu", ".sat.add", ("", ".h1", ".b0")),
        ("vshr.clamp", "ssu", "", ("", "", "")),
    ],
)
def test_a_scalar_instruction_follows_the_pseudocode(name, signs, ending, selectors):
    (start, bits), of_a, of_b = (PARTS[selector] for selector in selectors)
    secondary = {"add": operator.add, "min": min, "max": max}.get(ending[-3:])

    def reference(a, b, c):
        value = PRIMARY[name](part(a, signs[1], *of_a), part(b, signs[2], *of_b))
        value = clamp(value, signs[0], bits) if "sat" in ending else value
        if secondary:
            return secondary(value, part(c, signs[0], 0, 32))
        return merge(value, c, start, bits)

    operands = "%r0{}, %r2{}, %r3{}".format(*selectors) + ", %r4" * bool(secondary or bits < 32)
    require(f"{mnemonic(name, signs)}{ending} {operands}", reference)


@pytest.mark.parametrize(
    ("name", "signs", "ending", "mask", "of_a", "of_b"),
    [
        ("vadd", "sss", ".sat", "h10", "h10", "h32"),
        ("vsub", "usu", ".sat", "h1", "h03", "h21"),
        ("vavrg", "sss", "", "b3210", "b3210", "b7654"),
        ("vabsdiff", "uuu", ".add", "b320", "b7130", "b0065"),
        ("vmin", "sus", ".add", "h10", "h00", "h22"),
        ("vmax", "ssu", "", "b1", "b3210", "b4567"),
        ("vset.lt", "usu", "", "b31", "b3210", "b7654"),
        ("vset.ne", "uuu", ".add", "h10", "h10", "h32"),
    ],
)
def test_a_simd_instruction_follows_the_pseudocode(name, signs, ending, mask, of_a, of_b):
    count = len(of_a) - 1
    bits = 32 // count

    def reference(a, b, c):
        for index in map(int, mask[1:]):
            x = part(b << 32 | a, signs[1], bits * int(of_a[count - index]), bits)
            y = part(b << 32 | a, signs[2], bits * int(of_b[count - index]), bits)
            value = PRIMARY[name](x, y)
            value = clamp(value, signs[0], bits) if ending == ".sat" else value
            c = c + value if ending == ".add" else merge(value, c, bits * index, bits)
        return c

    start = f"{mnemonic(name, signs, count)}{ending}"
    require(f"{start} %r0.{mask}, %r2.{of_a}, %r3.{of_b}, %r4", reference)
    if mask == of_a and of_a in ("h10", "b3210"):
        require(f"{start} %r0, %r2, %r3, %r4", reference)


@pytest.mark.parametrize("ending", ["", ".sat", ".sat.shr7", ".shr15"])
@pytest.mark.parametrize(
    ("signs", "change"),
    [("uu", ""), ("uu", "po"), ("uu", "a"), ("uu", "c"), ("uu", "ab"), ("us", "b"), ("ss", "c")],
)
def test_vmad_follows_the_pseudocode(signs, change, ending):
    def reference(a, b, c):
        is_negated = change in ("a", "b")
        sign = "s" if "s" in signs or is_negated or change == "c" else "u"
        product = part(a, signs[0], 0, 32) * part(b, signs[1], 0, 32)
        c = part(c, sign, 0, 32)
        total = (-product if is_negated else product) + (-c if change == "c" else c)
        total = (total + (change == "po")) >> int(ending.partition("shr")[2] or 0)
        return clamp(total, sign, 32) if "sat" in ending else total

    operands = ", ".join(f"{'-' * (x in change)}%r{i}" for i, x in enumerate("abc", 2))
    plus_one = ".po" * (change == "po")
    require(f"vmad.s32.{signs[0]}32.{signs[1]}32{plus_one}{ending} %r0, {operands}", reference)


@pytest.mark.parametrize("kind", ["u4", "s4", "u2", "s2"])
def test_cvt_pack_saturates_and_packs_fields_below_a_byte(kind):
    bits = int(kind[1])

    def reference(a, b, c):
        high, low = (clamp(part(x, "s", 0, 32), kind[0], bits) % 2**bits for x in (a, b))
        return (c << bits | high) << bits | low

    require(f"cvt.pack.sat.{kind}.s32.b32 %r0, %r2, %r3, %r4", reference)


@pytest.mark.parametrize(
    "instruction", ["vadd.u32.u32.u32 %r0, %r2.b4, %r3", "vadd2.u32.u32.u32 %r0, %r2.h1, %r3, %r4"]
)
def test_a_wrong_selector_is_refused(instruction):
    with pytest.raises(redlab.RedlabError, match="cannot take the selector"):
        require(instruction, None)


def test_cudas_vsadu4_sums_absolute_differences():
    source = "__global__ void k(unsigned *x) { x[2] = __vsadu4(x[0], x[1]); }"
    kernel = redlab.compile_cuda(source)
    x = np.array([[9, 0, 255, 7], [2, 5, 1, 7], [0] * 4], "u1")
    redlab.check(kernel, 1, 1, (x,)).require_clean()
    assert "vabsdiff4" in kernel.ptx and x.view("u4")[2, 0] == 7 + 5 + 254
