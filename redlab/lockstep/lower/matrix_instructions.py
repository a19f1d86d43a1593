"""Translate ldmatrix, stmatrix, movmatrix, mma and wmma (PTX ISA 9.7.14).

The ISA makes their accesses weak ones, and their `.sync` orders no memory. So they become plain
loads and stores, by the lanes whose fragments they are, and are checked like any others.
"""

import functools
import re
from collections.abc import Iterator
from typing import Any

from redlab.ir.layout import Space
from redlab.ir.matrix_operations import (
    Fragment,
    MatrixAddresses,
    MatrixExchange,
    MatrixMeeting,
    MatrixOperation,
    MatrixProduct,
    Pairs,
    Placement,
    ProductForm,
)
from redlab.ir.operands import ZERO
from redlab.ir.operations import Load, Store
from redlab.lockstep.engine.codes import ALL_LANES, WARP_LANES
from redlab.lockstep.lower import fragments
from redlab.lockstep.lower.arithmetic import pack
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.fragments import ELEMENT_BITS, MatrixTiling, Shape
from redlab.lockstep.lower.memory_instructions import Addressing, addressing
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import Operand

TRANSLATORS = Translators()

_SPACES = {"shared": Space.SHARED, "shared::cta": Space.SHARED, "global": Space.GLOBAL}
_SHAPE = re.compile(r"m(8|16|32)n(8|16|32)k(4|8|16|32|64|128|256)")
_HALF_FRAGMENT = 8  # registers of wmma's A and B in float16. Copies fill up a smaller fragment
_MOST_REGISTERS = 8


def take_sync(e: Emitter) -> None:
    if not e.take("sync"):
        raise UnsupportedError()
    e.take("aligned")  # implied before PTX 6.3


def _take_one(e: Emitter, *words: str) -> str:
    word = e.take(*words)
    if word is None:
        raise UnsupportedError()
    return word


def _take_space(e: Emitter) -> Space:
    return _SPACES.get(e.take(*_SPACES) or "", Space.GENERIC)


def _take_shape(e: Emitter) -> Shape:
    m, n, k = re.findall(r"\d+", _take_one(e, *filter(_SHAPE.fullmatch, e.modifiers)))
    return int(m), int(n), int(k)


def take_types(e: Emitter) -> list[str]:
    """Take the types of the matrices' elements, some of which the emitter took for modifiers."""
    e.modifiers = [word for word in e.modifiers if word not in ELEMENT_BITS]
    return [word for word in e.instruction.modifiers if word in ELEMENT_BITS]


def _values(e: Emitter, vector: Operand, count: int, kind: str = "b32") -> list[Value]:
    return [e.value(item, kind) for item in e.elements(vector, count)]


def _results(e: Emitter, vector: Operand, count: int) -> list[Value]:
    return [e.result(item) for item in e.elements(vector, count)]


def _temporaries(e: Emitter, count: int) -> list[Value]:
    return [e.temporary() for _ in range(count)]


def emit_for_warp(e: Emitter, operation: type[MatrixOperation], *fields: Any) -> None:
    e.emit(operation(e.source, *fields, mask=e.rows.constant(ALL_LANES)))


def _exchanged(e: Emitter, values: list[Value], pattern: Pairs) -> list[Value]:
    results = _temporaries(e, len(values))
    emit_for_warp(e, MatrixExchange, results, values, pattern)
    return results


def _accesses(
    e: Emitter, where: Addressing, placement: Placement, stride: Value
) -> Iterator[Addressing]:
    """Where each of the lanes' own accesses goes, from where the instruction says."""
    bases = _temporaries(e, len(placement.places) // WARP_LANES)
    given = where["space"], where["offset"], where["address_bits"]
    emit_for_warp(e, MatrixAddresses, list(bases), [where["base"], stride], placement, *given)
    return ({**where, "base": base} for base in bases)


@TRANSLATORS.of("ldmatrix", "stmatrix")
def _move_by_rows(e: Emitter) -> None:
    take_sync(e)
    _take_one(e, "m8n8")
    count = int(_take_one(e, "x1", "x2", "x4")[1])
    space = _take_space(e)
    is_transposed = bool(e.take("trans"))
    e.require_all_taken()
    if e.only_type() != "b16":
        raise UnsupportedError()
    is_load = e.instruction.opcode == "ldmatrix"
    vector, place = e.operands(2) if is_load else reversed(e.operands(2))
    placement = fragments.rows_by_lane(count, is_transposed)
    accesses = _accesses(e, addressing(e, space, place, "b32"), placement, ZERO)
    pattern = fragments.TRADE if is_transposed else None
    if is_load:
        _load(e, _results(e, vector, count), accesses, 1, pattern)
    else:
        _store(e, _values(e, vector, count), accesses, 1, pattern)


def _load(
    e: Emitter,
    results: list[Value],
    accesses: Iterator[Addressing],
    count: int,
    pattern: Pairs | None,
) -> None:
    """Emit the loads of a fragment, each of which fills `count` of its registers."""
    loaded = _temporaries(e, len(results)) if pattern else results
    for index, where in enumerate(accesses):
        e.emit(Load(e.source, loaded[index * count :][:count], **where))
    if pattern:
        emit_for_warp(e, MatrixExchange, results, loaded, pattern)
    else:
        emit_for_warp(e, MatrixMeeting, [], [])


def _store(
    e: Emitter,
    values: list[Value],
    accesses: Iterator[Addressing],
    count: int,
    pattern: Pairs | None,
) -> None:
    stored = _exchanged(e, values, pattern) if pattern else values
    for index, where in enumerate(accesses):
        e.emit(Store(e.source, stored[index * count :][:count], **where))


@TRANSLATORS.of("movmatrix")
def _transpose(e: Emitter) -> None:
    take_sync(e)
    _take_one(e, "m8n8")
    _take_one(e, "trans")
    e.require_all_taken()
    result, source = e.operands(2)
    emit_for_warp(e, MatrixExchange, [e.result(result)], [e.value(source)], fragments.TRANSPOSE)


@TRANSLATORS.of("wmma")
def _wmma(e: Emitter) -> None:
    action = _take_one(e, "load", "store", "mma")
    if action == "mma":
        _multiply(e)
    else:
        _move_by_stride(e, is_load=action == "load")


def _tiling(matrix: str, shape: Shape, kind: str) -> MatrixTiling:
    tiles = fragments.tiling(matrix, shape, kind)
    if tiles.columns % (4 * tiles.width) or not 1 <= tiles.registers <= _MOST_REGISTERS:
        raise UnsupportedError()
    return tiles


def _written_registers(e: Emitter, matrix: str, kind: str, needed: int) -> int:
    """How many registers the instruction names for a fragment that has `needed` of them."""
    is_filled_up = e.instruction.opcode == "wmma" and matrix in "ab" and kind == "f16"
    return _HALF_FRAGMENT if is_filled_up else needed


def _move_by_stride(e: Emitter, *, is_load: bool) -> None:
    take_sync(e)
    matrix = _take_one(e, "a", "b", "c") if is_load else _take_one(e, "d")
    layout = _take_one(e, "row", "col")
    shape = _take_shape(e)
    space = _take_space(e)
    kinds = take_types(e)
    e.require_all_taken()
    if len(kinds) != 1:
        raise UnsupportedError()
    tiles = _tiling(matrix, shape, kinds[0])
    is_crossed = (layout == "col") != tiles.is_flipped
    if (is_crossed and tiles.bits < 8) or (matrix in "cd" and tiles.bits < 16):
        raise UnsupportedError()
    first, second, *rest = e.operands(2, 3)
    vector, place = (first, second) if is_load else (second, first)
    written = _written_registers(e, matrix, tiles.kind, tiles.registers)
    placement = fragments.rows_by_stride(tiles, is_crossed, written)
    stride = e.value(rest[0]) if rest else e.rows.constant(placement.row_length)

    is_by_byte = is_crossed and tiles.bits == 8
    kind = "b8" if is_by_byte else tiles.kind if tiles.kind in ("f32", "f64") else "b32"
    count = 1 if is_crossed else tiles.registers // len(tiles.corners)
    accesses = _accesses(e, addressing(e, space, place, kind, count), placement, stride)
    pattern = fragments.TRANSPOSE if is_crossed and tiles.bits == 16 else None
    if not is_load:
        _store(e, _values(e, vector, written, kind), accesses, count, pattern)
        return
    results = _results(e, vector, written)
    if is_by_byte:
        _load_bytes(e, results, accesses)
        return
    _load(e, results[: tiles.registers], accesses, count, pattern)
    for original, copy in zip(results, results[tiles.registers :], strict=False):
        e.compute("mov.b32", [original], copy)


def _load_bytes(e: Emitter, results: list[Value], accesses: Iterator[Addressing]) -> None:
    loaded = _temporaries(e, 4 * len(results))
    _load(e, loaded, accesses, 1, None)
    for index, result in enumerate(results):
        pack(e, loaded[4 * index :][:4], 8, result)


@functools.cache
def _product_form(
    shape: Shape, kinds: tuple[str, ...], layouts: tuple[str, str], option: str
) -> ProductForm:
    if shape == (8, 8, 4) and kinds[1:3] == ("f16", "f16") and {*kinds} <= {"f16", "f32"}:
        d, a, b, c = map(fragments.quad_pair_fragment, "dabc", kinds, ("", *layouts, ""))
        return ProductForm(d, a, b, c, option)
    for matrix, kind in zip("dabc", kinds, strict=True):
        _tiling(matrix, shape, kind)
    if not {kinds[0], kinds[3]} <= {"f16", "f32", "f64", "s32"}:
        raise UnsupportedError()
    d, a, b, c = map(fragments.tiled_fragment, "dabc", [shape] * 4, kinds)
    return ProductForm(d, a, b, c, option)


def _factor(e: Emitter, matrix: str, vector: Operand, fragment: Fragment) -> list[Value]:
    kind = fragment.type.name
    needed = fragment.registers
    written = _written_registers(e, matrix, kind, needed)
    return _values(e, vector, written, kind if kind in ("f32", "f64") else "b32")[:needed]


@TRANSLATORS.of("mma")
def _multiply(e: Emitter) -> None:
    take_sync(e)
    shape = _take_shape(e)
    kinds = take_types(e)
    layouts = _take_one(e, "row", "col"), _take_one(e, "row", "col")
    if len(kinds) == 2 and e.instruction.opcode == "wmma":
        kinds[1:1] = ["f16", "f16"]
    if len(kinds) != 4:
        raise UnsupportedError()
    options = {"s32": ["satfinite"], "f64": ["rn", "rz", "rm", "rp"]}.get(kinds[0], [])
    option = e.take(*options) or "rn"
    is_xor = False
    if kinds[1] == "b1":
        is_xor = _take_one(e, "and", "xor") == "xor"
        _take_one(e, "popc")
    e.take("kind::f8f6f4")
    e.require_all_taken()
    form = _product_form(shape, tuple(kinds), layouts, option)
    vector, *operands = e.operands(4)
    a, b, c = map(functools.partial(_factor, e), "abc", operands, (form.a, form.b, form.c))
    if is_xor:  # it counts the bits that only A has, and then those that only B has
        not_a, not_b = ([e.compute("not.b32", [value]) for value in values] for values in (a, b))
        partial = _temporaries(e, form.d.registers)
        emit_for_warp(e, MatrixProduct, list(partial), [*a, *not_b, *c], form)
        a = not_a
        c = partial
    emit_for_warp(e, MatrixProduct, _results(e, vector, form.d.registers), [*a, *b, *c], form)
