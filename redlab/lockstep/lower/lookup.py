"""Look an arithmetic instruction up in the table of meanings."""

import functools

from redlab.ir.operands import Type
from redlab.ir.operations import Arithmetic
from redlab.lockstep.engine.instructions import table
from redlab.lockstep.engine.instructions.mnemonic_forms import Form, find_form
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import TYPE_BITS

_WIDTHS = TYPE_BITS | dict.fromkeys([*table.SMALL_FLOATS.split(), "ue8m0"], 8)

TYPES = {name: Type(name, bits) for name, bits in _WIDTHS.items()}


@functools.lru_cache(maxsize=4096)
def arithmetic(mnemonic: str) -> Arithmetic:
    form = look_up(mnemonic)
    operands = tuple(TYPES[name] for name in form.operand_types)
    return Arithmetic(mnemonic, operands, TYPES[form.result_type])


def operand_types(mnemonic: str) -> list[str]:
    return [kind.name for kind in arithmetic(mnemonic).operand_types]


@functools.lru_cache(maxsize=4096)
def look_up(mnemonic: str) -> Form:
    if (form := find_form(mnemonic, _WIDTHS)) is None:
        raise UnsupportedError()
    return form
