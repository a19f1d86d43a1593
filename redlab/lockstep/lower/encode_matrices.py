"""Write the tables of matrix operations as the engine's structs.

There are few forms, so each is built once and kept for the life of the process.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redlab._support.once import once
from redlab.ir import matrix_operations as ops
from redlab.ir.operands import as_int64
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.instructions import table
from redlab.lockstep.engine.machine.matrices import matrix_forms as structs
from redlab.model.arrays import address_of

_Kept = tuple[Any, ...]  # a struct, and the arrays that it points into


def matrix_fields(op: ops.MatrixOperation, pc: int) -> dict[str, int]:
    """The fields of a matrix operation's Instruction, other than its operands."""
    fields = {
        "collective_qualifiers": -1 - pc,  # no other instruction can complete with it
        "collective_members": op.mask.number,
        "context": op.context,
    }
    match op:
        case ops.MatrixAddresses():
            kind = codes.MATRIX_ADDRESSES
            form = _placement(op.placement)
            fields |= {"access_space": int(op.space), "access_displacement": op.offset}
        case ops.MatrixExchange():
            kind = codes.MATRIX_EXCHANGE
            form = _pattern(op.pattern)
        case ops.MatrixProduct():
            kind = codes.MATRIX_PRODUCT
            form = _product(op.form)
        case _:
            return fields | {"collective_kind": codes.MATRIX_MEETING}
    return fields | {"collective_kind": kind, "matrix": ctypes.addressof(form[0])}


@once
def _pattern(pairs: ops.Pairs) -> _Kept:
    return _placement(ops.Placement(pairs, align=1))


@once
def _placement(placement: ops.Placement) -> _Kept:
    places = np.array(placement.places, np.int64)
    fields = vars(placement) | {"places": address_of(places), "place_count": len(places)}
    return ctype(structs.PlacementForm)(**fields), places


def _fragment(fragment: ops.Fragment, slots: NDArray[np.int64]) -> Any:
    kind = fragment.type
    return ctype(structs.FragmentForm)(
        registers=fragment.registers,
        shift=fragment.shift,
        step=fragment.step,
        end=max(fragment.step, 32),
        mask=as_int64((1 << kind.bits) - 1),
        sign=1 << (kind.bits - 1) if kind.is_signed else 0,
        format=table.FORMATS.get(kind.name, structs.INTEGER),
        slots=address_of(slots),
        slot_count=len(slots),
    )


@once
def _product(form: ops.ProductForm) -> _Kept:
    """A product's MultiplyForm. Its slots hold A by rows, then B by columns, then C as it comes."""
    a, b, d = (np.array(fragment.coordinates, np.int64) for fragment in (form.a, form.b, form.d))
    depth = int(a[:, 1].max()) + 1
    of_c = {pair: slot for slot, pair in enumerate(form.c.coordinates, start=len(a) + len(b))}
    slots = {
        "a": a @ (depth, 1),
        "b": b @ (depth, 1) + len(a),
        "c": np.array(list(of_c.values()), np.int64),
        "d": np.array([of_c[pair] for pair in form.d.coordinates], np.int64),
    }
    assert max(of_c.values()) < structs.MOST_SLOTS
    dots = d * depth + (0, len(a))
    struct = ctype(structs.MultiplyForm)(
        **{name: _fragment(getattr(form, name), slots[name]) for name in slots},
        dots=address_of(dots),
        dot_count=len(dots),
        depth=depth,
        mode=table.OPTIONS[form.option],
    )
    return struct, slots, dots
