"""Each form of an arithmetic instruction that the assembler accepts is one that the engine has.

Modifiers and types are crossed blindly, and the assembler says which of the results are PTX.
"""

import itertools
import re
import tempfile
from pathlib import Path

import pytest

from redlab import ptx
from redlab.compilers.nvidia.binary_tools import run_tool
from redlab.ir.operations import Unsupported
from redlab.lockstep.lower import decode
from redlab.ptx.syntax import TYPE_BITS

INTEGERS = "u16 s16 u32 s32 u64 s64 u16x2 s16x2 u8x4 s8x4"
BITS = "pred b16 b32 b64"
FLOATS = "f16 bf16 f32 f64 f16x2 bf16x2 f32x2"
SCALARS = "u8 s8 u16 s32 u64 f16 bf16 f32 f64"
PAIRS = "f32 f16x2 bf16x2 e4m3x2 e5m2x2 e2m3x2 e3m2x2 e2m1x2 ue8m0x2"
ROUNDINGS = "- rn rz rm rp"
COMPARISONS = "eq lt hs geu nan"
# Opcodes, the numbers of inputs, and the choices for each modifier, where "-" is none.
FAMILIES = [
    ("add sub addc subc min max div rem", [2], "- sat cc relu", INTEGERS),
    ("mul mad madc mul24 mad24 clmad", [2, 3], "lo hi wide", "- sat cc", INTEGERS),
    ("abs neg bfind sad bfe", [1, 3], "- shiftamt", INTEGERS),
    ("and or xor not cnot popc clz brev fns bfi lop3", [1, 2, 3, 4], BITS),
    ("shl shr bmsk szext", [2], "- clamp wrap", f"{BITS} {INTEGERS}"),
    ("shf.l shf.r prmt", [3], "- clamp wrap", "b32", "- f4e b4e rc8 ecl ecr rc16"),
    ("dp4a dp2a.lo dp2a.hi", [3], "u32 s32", "u32 s32"),
    ("add sub mul fma mad", [2, 3], ROUNDINGS, "- ftz", "- sat relu", f"{FLOATS} f32.f16 f32.bf16"),
    ("div rcp sqrt rsqrt", [1, 2], f"{ROUNDINGS} approx full", "- ftz", FLOATS),
    ("sin cos tanh lg2 ex2 abs neg copysign", [1, 2], "- approx", "- ftz", FLOATS),
    ("min max", [2, 3], "- ftz", "- NaN", "- abs xorsign.abs", FLOATS),
    ("testp", [1], "finite infinite number notanumber normal subnormal", FLOATS),
    ("setp", [2], COMPARISONS, "- ftz", f"{BITS} {INTEGERS} {FLOATS}"),
    ("set", [2], COMPARISONS, "- ftz", f"u16 s32 {FLOATS}", f"b16 s32 u64 {FLOATS}"),
    ("slct", [3], "- ftz", "b16 s32 f32 f64", "s32 f32"),
    ("cvt", [1], "- rn rz rp rni rmi", "- ftz", "- sat", SCALARS, SCALARS),
    ("cvt", [1, 2], "rn rz rp rna", "- relu", "- satfinite", f"{PAIRS} f16 bf16 tf32", PAIRS),
]
# The assembler takes these, but the ISA has no such forms and so gives them no meaning.
UNDOCUMENTED = re.compile(r"(addc|subc|madc)\S*\.sat|clmad\S*\.s64")
HEADER = """.version 9.3
.target sm_120a
.address_size 64
.entry k() { .reg .pred r1; .reg .b8 r8; .reg .b16 r16; .reg .b32 r32; .reg .b64 r64;
"""


def statements(opcodes, counts, *choices):
    for count, *words in itertools.product(counts, opcodes.split(), *map(str.split, choices)):
        mnemonic = ".".join(word for word in words if word != "-")
        yield f"{mnemonic} {', '.join(operands(mnemonic.split('.'), count))};"


def operands(words, count):
    """Registers of the widths that the instruction takes."""
    opcode = words[0]
    widths = [TYPE_BITS[word] for word in words if word in TYPE_BITS]
    bits = [widths[0]] + [widths[-1]] * count
    if opcode in ("setp", "testp"):
        bits[0] = 1
    elif opcode in ("popc", "clz", "bfind"):
        bits[0] = 32
    elif opcode in ("shl", "shr", "bfe", "bfi"):
        first_count = 3 if opcode == "bfi" else 2
        bits[first_count:] = [32] * len(bits[first_count:])
    elif opcode == "slct":
        bits[1:3] = [widths[0]] * 2
    elif "wide" in words:
        bits[0] = min(2 * widths[0], 64)
        if count == 3:  # the addend is wide too
            bits[-1] = bits[0]
    elif len(widths) == 2 and opcode in ("add", "sub", "fma"):
        bits[-1] = 32
    names = [f"r{width}" for width in bits]
    return [*names[:-1], "0x96"] if opcode == "lop3" else names


def valid_among(lines):
    """The lines that the assembler accepts. It reports every wrong line of a module in one run."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "forms.ptx").write_text(HEADER + "\n".join(lines) + "\n}")
        errors = run_tool("ptxas", "-c", "-arch=compute_120a", "forms.ptx", folder=folder)
    assert "; fatal" not in errors
    wrong = set(map(int, re.findall(r"line (\d+); error", errors)))
    return [line for n, line in enumerate(lines, HEADER.count("\n") + 1) if n not in wrong]


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family[0])
def test_valid_forms_are_supported(family):
    lines = [line for line in statements(*family) if not UNDOCUMENTED.match(line)]
    valid = valid_among(lines)
    assert {line.split()[0].split(".")[0] for line in valid} == {
        opcode.split(".")[0] for opcode in family[0].split()
    }
    # The guard keeps what follows an unsupported instruction reachable.
    module = ptx.parse(HEADER + "".join(f"@r1 {line}\n" for line in valid) + "}")
    module.is_valid = True
    program = decode(module, "k")
    lacking = [pc for pc, op in enumerate(program.operations) if isinstance(op, Unsupported)]
    assert [program.operations[pc].source.mnemonic for pc in lacking] == []
