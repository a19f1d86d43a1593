"""Translate wgmma and setmaxnreg (PTX ISA 9.7.15 and 9.7.19.5)."""

import functools
import re

from redlab.ir.layout import Space
from redlab.ir.matrix_operations import ProductForm
from redlab.ir.operands import B32, ZERO
from redlab.ir.warpgroup_operations import (
    GroupAction,
    GroupControl,
    GroupProduct,
    TileOperand,
    TouchRegisters,
)
from redlab.lockstep.engine.machine.warpgroup_state import UNIT_BYTES
from redlab.lockstep.lower import fragments
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.fragments import ELEMENT_BITS
from redlab.lockstep.lower.matrix_instructions import emit_for_warp, take_sync, take_types
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import Group, Number, Operand

TRANSLATORS = Translators()
_SHAPE = re.compile(r"m64n(\d{1,3})k(\d{1,3})")
_ROWS = 64
_COLUMNS = range(8, 257, 8)
_DEPTH_BITS = 256
_REGISTER_COUNTS = range(24, 257, 8)

# The types that A and B may have together, and those that D may then have
_TYPES = (
    ({"f16"}, ("f16", "f32")),
    ({"bf16"}, ("f32",)),
    ({"tf32"}, ("f32",)),
    ({"e4m3", "e5m2"}, ("f16", "f32")),
    ({"s8", "u8"}, ("s32",)),
    ({"b1"}, ("s32",)),
)


@TRANSLATORS.of("setmaxnreg")
def _set_registers(e: Emitter) -> None:
    take_sync(e)
    action = e.choose(GroupAction.MORE_REGISTERS, GroupAction.FEWER_REGISTERS)
    e.require_all_taken()
    count = e.count(e.operands(1)[0])
    if count not in _REGISTER_COUNTS:
        raise e.error("needs a multiple of 8 from 24 to 256")
    emit_for_warp(e, GroupControl, [], [], action, count)


@TRANSLATORS.of("wgmma")
def _wgmma(e: Emitter) -> None:
    take_sync(e)
    if e.take("mma_async"):
        _multiply(e)
        return
    action = e.choose(GroupAction.FENCE, GroupAction.COMMIT, GroupAction.WAIT)
    e.require_all_taken()
    pending = [e.count(operand) for operand in e.operands(int(action is GroupAction.WAIT))]
    emit_for_warp(e, GroupControl, [], [], action, *pending)


@functools.cache
def _product_form(
    columns: int, kinds: tuple[str, ...], option: str, negated: tuple[bool, ...]
) -> ProductForm:
    depth = _DEPTH_BITS // ELEMENT_BITS[kinds[1]]
    d, a, b = (
        fragments.warpgroup_fragment(*m, columns, depth) for m in zip("dab", kinds, strict=True)
    )
    return ProductForm(d, a, b, d, option, *negated)


def _take_columns(e: Emitter, kinds: list[str]) -> int:
    """Take the shape of a product of these types, and return its N."""
    shape = _SHAPE.fullmatch(e.take(*filter(_SHAPE.fullmatch, e.modifiers)) or "")
    if shape is None or len(kinds) != 3:
        raise UnsupportedError()
    columns, depth = map(int, shape.groups())
    d, a, b = kinds
    has_types = any({a, b} <= factors and d in results for factors, results in _TYPES)
    if not has_types or columns not in _COLUMNS or depth * ELEMENT_BITS[a] != _DEPTH_BITS:
        raise e.error("has no such shape for these types")
    return columns


def _is(e: Emitter, operand: Operand, yes: int, no: int) -> bool:
    if not (isinstance(operand, Number) and operand.value in (yes, no)):
        raise e.error(f"needs the constant {yes} or {no}")
    return operand.value == yes


def _emit_tile(e: Emitter, rows: int, is_transposed: bool) -> None:
    e.emit(
        TileOperand(
            e.source, rows, is_transposed, space=Space.SHARED, type=B32, base=ZERO, align=UNIT_BYTES
        )
    )


def _multiply(e: Emitter) -> None:
    kinds = take_types(e)
    columns = _take_columns(e, kinds)
    option = e.take("satfinite") or "rn"
    if kinds[1] == "b1" and not (e.take("and") and e.take("popc")):
        raise UnsupportedError()
    e.require_all_taken()
    of_a = e.operands(4, 8)[1]
    has_tile_of_a = not (isinstance(of_a, Group) and len(of_a.items) > 1)
    scales = 0 if kinds[0] == "s32" else 2
    transposes = 1 + has_tile_of_a if ELEMENT_BITS[kinds[1]] == 16 else 0
    vector, _, of_b, adds, *flags = e.operands(4 + scales + transposes)
    negated = tuple(_is(e, flag, -1, 1) for flag in flags[:scales])
    are_transposed = [False, False, *(_is(e, flag, 1, 0) for flag in flags[scales:])]
    form = _product_form(columns, tuple(kinds), option, negated)
    d = [e.result(item) for item in e.elements(vector, form.d.registers)]
    a: list[Value] = []
    if not has_tile_of_a:
        a = [e.value(item, "b32") for item in e.elements(of_a, form.a.registers)]
    accumulators = [e.value(item) for item in e.elements(vector, form.d.registers)]
    descriptors = [e.value(of_a) if has_tile_of_a else ZERO, e.value(of_b)]
    operands = [*descriptors, e.value(adds, "pred"), *accumulators, *a]
    if has_tile_of_a:
        _emit_tile(e, _ROWS, are_transposed[-2])
    _emit_tile(e, columns, are_transposed[-1])
    emit_for_warp(e, GroupProduct, d, operands, form, e.layout.module.is_debug)
    if e.layout.module.is_debug:
        e.emit(TouchRegisters(e.source, copies_accumulator=True))
