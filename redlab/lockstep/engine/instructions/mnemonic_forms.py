"""A mnemonic's *form*: its meaning, with the types, `bits` and `mode` that the mnemonic gives it."""

from collections.abc import Mapping
from dataclasses import dataclass

from redlab.lockstep.engine.instructions import table
from redlab.lockstep.engine.instructions.table import MEANINGS, Meaning

_FLAGS = {"ftz", "rn"}  # the required modifiers that also go into `mode`


def _each(opcodes: str, types: str) -> list[str]:
    return [f"{opcode}.{kind}" for opcode in opcodes.split() for kind in types.split()]


# These get code of their own, in which all of the form is constant. That about halves their time.
_COMMON = (
    *_each("mov selp", "b32 u32 s32 f32 b64 u64 f64"),
    *_each("add sub mul.lo mad.lo", "s32 u32 s64 u64"),
    *_each("mul.wide mad.wide mul.hi min max div rem", "s32 u32"),
    *_each("and or xor not", "b32 b64 pred"),
    *_each("shl", "b32 b64"),
    *_each("shr", "s32 u32 s64 u64"),
    *_each("setp.eq setp.ne", "b32 s32 u32 s64"),
    *_each("setp.lt setp.le setp.gt setp.ge", "s32 u32 s64 u64 f32"),
    *_each("add sub mul add.rn mul.rn fma.rn min max", "f32"),
    *_each("cvt", "s64.s32 u64.u32 u32.u64 f32.f16"),
    *_each("cvt.rn.f32", "s32 u32"),
)
COMMON_NUMBERS = {mnemonic: number for number, mnemonic in enumerate(_COMMON)}
COMMON_WIDTHS = {f"{kind}{bits}": bits for kind in "busf" for bits in (16, 32, 64)} | {"pred": 1}


@dataclass(frozen=True)
class Form:
    meaning: Meaning
    bits: int
    mode: int
    operand_types: tuple[str, ...]
    result_type: str

    @property
    def stored_type(self) -> str:
        """The type by which the result is extended. A sign takes longer, and a sum needs none.

        A move or a conversion may, since its register can be wider than its type.
        """
        is_sum = self.meaning.opcode in ("add", "sub", "mul", "mad")
        return "u32" if self.result_type == "s32" and is_sum else self.result_type


def find_form(mnemonic: str, widths: Mapping[str, int]) -> Form | None:
    """`widths` has the bits of each type. A meaning in software is the last choice."""
    opcode, *words = mnemonic.split(".")
    types = [word for word in words if word in widths]
    modifiers = {word for word in words if word not in widths}
    fitting = (m for m in MEANINGS if m.opcode == opcode and _fits(m, modifiers, types))
    meaning = min(fitting, key=_cost, default=None)
    if meaning is None:
        return None
    first = types[0]
    last = types[-1]
    wide = f"{first[0]}{2 * widths[first]}"
    letters = {"t": first, "s": last, "w": wide, "u": "u32", "p": "pred"}
    mode = table.FORMATS.get(last, 0) << table.FORMAT_SHIFT
    mode |= table.FORMATS.get(first, widths[first]) << table.RESULT_SHIFT
    mode |= table.SIGNED if last[0] == "s" else 0
    mode |= table.SIGNED_RESULT if first[0] == "s" else 0
    for option in modifiers & (meaning.optional | _FLAGS):
        mode |= table.OPTIONS[option]
    operands = tuple(letters[letter] for letter in meaning.operands)
    return Form(meaning, widths[last], mode, operands, letters[meaning.result])


def _cost(meaning: Meaning) -> int:
    return meaning.is_software


def _fits(meaning: Meaning, modifiers: set[str], types: list[str]) -> bool:
    return (
        meaning.required <= modifiers <= (meaning.required | meaning.optional)
        and len(types) == len(meaning.types)
        and all(kind in allowed for kind, allowed in zip(types, meaning.types, strict=True))
    )


def extension(name: str, bits: int) -> tuple[int, int]:
    """The mask and the sign bit with which a type is read from a register."""
    if bits >= 64:
        return -1, 0
    return (1 << bits) - 1, 1 << (bits - 1) if name[0] == "s" else 0
