"""Write the tables of matrix operations as the engine's structs.

There are few forms, so each is built once and kept for the life of the process.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redlab._support.once import once
from redlab.ir import matrix_operations as ops
from redlab.ir.operands import Type, as_int64
from redlab.ir.warpgroup_operations import GroupAction, GroupControl, GroupProduct
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.columns import COLUMN_ITEMS
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.instructions import table
from redlab.lockstep.engine.machine.matrices import matrix_forms as structs
from redlab.model.arrays import address_of

_Kept = tuple[Any, ...]  # a struct, and the arrays that it points into
_Table = NDArray[np.int64]
_SINGLE_FRACTION_BITS = 23
# The bits of each one's exponent, and its least magnitude that is not finite
_SMALL_FLOATS = {"f16": (5, 0x7C00), "e5m2": (5, 0x7C), "e4m3": (4, 0x7F)}
_SMALL_FLOATS |= {"e3m2": (3, 0x20), "e2m3": (2, 0x20), "e2m1": (2, 0x8)}
_ACTIONS = {
    GroupAction.FENCE: codes.GROUP_FENCE,
    GroupAction.COMMIT: codes.GROUP_COMMIT,
    GroupAction.WAIT: codes.GROUP_WAIT,
    GroupAction.MORE_REGISTERS: codes.MORE_REGISTERS,
    GroupAction.FEWER_REGISTERS: codes.FEWER_REGISTERS,
}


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
        case GroupControl():
            name = "group_registers" if op.action.sets_registers else "group_pending"
            return fields | {"collective_kind": _ACTIONS[op.action], name: op.count}
        case ops.MatrixProduct():
            kind = codes.GROUP_PRODUCT if isinstance(op, GroupProduct) else codes.MATRIX_PRODUCT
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


def _widening_constants(kind: Type) -> tuple[int, ...]:
    """What `widen_small_floats` needs to know of a type."""
    if kind.name not in _SMALL_FLOATS:
        return ()
    exponent_bits, infinity = _SMALL_FLOATS[kind.name]
    up = _SINGLE_FRACTION_BITS - (kind.bits - 1 - exponent_bits)
    mask = (1 << (kind.bits - 1)) - 1
    rebias = (1 << 7) - (1 << (exponent_bits - 1))
    return 8 - exponent_bits, mask << up, infinity << up, rebias << _SINGLE_FRACTION_BITS


def _fragment(fragment: ops.Fragment, slot: int, is_negated: bool) -> Any:
    kind = fragment.type
    return ctype(structs.FragmentForm)(
        registers=fragment.registers,
        elements=max(32 // fragment.step, 1),
        shift=fragment.shift,
        step=fragment.step,
        width=kind.bits,
        mask=as_int64((1 << kind.bits) - 1),
        sign=1 << (kind.bits - 1) if kind.is_signed else 0,
        format=table.FORMATS.get(kind.name, structs.INTEGER),
        constants=_widening_constants(kind),
        is_negated=is_negated,
        slot=slot,
    )


def _by_slot(fragment: ops.Fragment) -> _Table:
    """A fragment's coordinates in the order of the bench: by register, element, quarter and row."""
    quarters = codes.WARP_LANES // COLUMN_ITEMS
    shape = fragment.registers, COLUMN_ITEMS, quarters, -1, 2
    return np.array(fragment.coordinates, np.int64).reshape(shape).swapaxes(1, 3).reshape(-1, 2)


def _rises(numbers: _Table) -> bool:
    """Whether each item along the first axis is one more than the item before it."""
    return bool((np.diff(numbers, axis=0) == 1).all())


def _squares(terms: _Table, dots: _Table, first_result: int) -> _Table:
    """The Squares that make up D, or none unless all its columns and their terms lie in order."""
    squares: dict[tuple[int, int], _Table] = {}
    nothing = np.zeros((0, 2 + 2 * COLUMN_ITEMS), np.int64)
    for first in range(0, len(dots), COLUMN_ITEMS):
        of_a, of_b, starts = dots[first : first + COLUMN_ITEMS].T
        lefts, rights = (of_a, of_b) if _rises(of_a) else (of_b, of_a)
        if not (_rises(lefts) and _rises(starts) and (rights == rights[0]).all()):
            return nothing
        place = rights[0] % COLUMN_ITEMS
        square = squares.setdefault((lefts[0], rights[0] - place), np.full((2, COLUMN_ITEMS), -1))
        square[:, place] = starts[0], first_result + first
    are_in_order = all(_rises(terms[n : n + COLUMN_ITEMS]) for pair in squares for n in pair)
    found = np.array([[*pair, *square.flat] for pair, square in squares.items()], np.int64)
    return found if are_in_order and found.min() >= 0 else nothing


@once
def _product(form: ops.ProductForm) -> _Kept:
    fragments = form.a, form.b, form.c, form.d
    a, b, c, d = map(_by_slot, fragments)
    slots = np.cumsum([0, len(a), len(b), len(c), len(d)]).tolist()
    rows, depth = (a.max(axis=0) + 1).tolist()
    terms = np.zeros((rows + b[:, 0].max() + 1, depth), np.int64)
    terms[a[:, 0], a[:, 1]] = range(slots[0], slots[1])
    terms[rows + b[:, 0], b[:, 1]] = range(slots[1], slots[2])
    starts = np.zeros(c.max(axis=0) + 1, np.int64)
    starts[c[:, 0], c[:, 1]] = range(slots[2], slots[3])
    dots = np.stack([d[:, 0], rows + d[:, 1], starts[d[:, 0], d[:, 1]]], axis=1)
    mode = table.OPTIONS[form.option]
    squares = _squares(terms, dots, slots[3])
    struct = ctype(structs.MultiplyForm)(
        *map(_fragment, fragments, slots, (form.negates_a, form.negates_b, False, False)),
        slot_count=slots[-1],
        terms=address_of(terms),
        list_count=len(terms),
        dots=address_of(dots),
        dot_count=len(dots),
        squares=address_of(squares),
        square_count=0 if mode & table.ROUNDING else len(squares),
        depth=depth,
        mode=mode,
    )
    return struct, terms, dots, squares
