"""Look an arithmetic instruction up in the table of meanings."""

import functools
from dataclasses import dataclass

from redlab.ir.operands import Type
from redlab.ir.operations import Arithmetic
from redlab.lockstep.engine.instructions import MEANINGS, Meaning, table
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import TYPE_BITS

_WIDTHS = TYPE_BITS | dict.fromkeys([*table.SMALL_FLOATS.split(), "ue8m0"], 8)
_FLAGS = {"ftz", "rn"}  # the required modifiers that also go into `mode`
_BY_PREFERENCE = sorted(MEANINGS, key=lambda meaning: meaning.is_software)

TYPES = {name: Type(name, bits) for name, bits in _WIDTHS.items()}


@dataclass(frozen=True)
class Form:
    """A meaning, with the `bits` and `mode` that its function gets for one mnemonic."""

    meaning: Meaning
    bits: int
    mode: int
    arithmetic: Arithmetic


def arithmetic(mnemonic: str) -> Arithmetic:
    return look_up(mnemonic).arithmetic


def operand_types(mnemonic: str) -> list[str]:
    return [kind.name for kind in arithmetic(mnemonic).operand_types]


@functools.lru_cache(maxsize=4096)
def look_up(mnemonic: str) -> Form:
    opcode, *words = mnemonic.split(".")
    types = [word for word in words if word in _WIDTHS]
    modifiers = {word for word in words if word not in _WIDTHS}
    for meaning in _BY_PREFERENCE:
        if meaning.opcode == opcode and _fits(meaning, modifiers, types):
            first = types[0]
            last = types[-1]
            wide = f"{first[0]}{2 * _WIDTHS[first]}"
            letters = {"t": first, "s": last, "w": wide, "u": "u32", "p": "pred"}
            operands = tuple(TYPES[letters[letter]] for letter in meaning.operands)
            signature = Arithmetic(mnemonic, operands, TYPES[letters[meaning.result]])
            mode = _mode(modifiers & (meaning.optional | _FLAGS), first, last)
            return Form(meaning, _WIDTHS[last], mode, signature)
    raise UnsupportedError()


def _fits(meaning: Meaning, modifiers: set[str], types: list[str]) -> bool:
    return (
        meaning.required <= modifiers <= (meaning.required | meaning.optional)
        and len(types) == len(meaning.types)
        and all(kind in allowed for kind, allowed in zip(types, meaning.types, strict=True))
    )


def _mode(options: set[str], first: str, last: str) -> int:
    mode = table.FORMATS.get(last, 0) << table.FORMAT_SHIFT
    mode |= table.FORMATS.get(first, _WIDTHS[first]) << table.RESULT_SHIFT
    mode |= table.SIGNED if last[0] == "s" else 0
    mode |= table.SIGNED_RESULT if first[0] == "s" else 0
    for option in options:
        mode |= table.OPTIONS[option]
    return mode
