"""Python's operators and built-in functions, on 64-bit integers that wrap and on floats."""

import ast
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from redlab.lockstep.engine.dialect.ir_builder import CodeBuilder
from redlab.lockstep.engine.dialect.pointers import advanced, bare
from redlab.lockstep.engine.dialect.value_kinds import (
    DOUBLE,
    INT32,
    INT64,
    Float32,
    Kind,
    Pointer,
    Value,
)

_BITWISE = {ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor"}
_ON_INTEGERS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", **_BITWISE}
_ON_FLOATS = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_SHIFTS = {ast.LShift: "shl", ast.RShift: "ashr"}
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


def common_kind(*values: Value) -> Kind:
    """The kind that holds each of these values."""
    kinds = {value.kind for value in values}
    if len(kinds) == 1:
        return kinds.pop()
    return int if kinds == {bool, int} else float


def _floored(builder: CodeBuilder, x: Any, y: Any) -> tuple[Any, Any]:
    """The quotient and the remainder, rounded down as in Python. Both are 0 for a divisor of 0."""
    if isinstance(y, ir.Constant) and y.constant > 0 and y.constant.bit_count() == 1:
        shift = y.constant.bit_length() - 1
        return builder.ashr(x, INT64(shift)), builder.and_(x, INT64(y.constant - 1))
    # The processor would trap on 0, and on -1 with the least integer.
    would_trap = builder.icmp_unsigned("<=", builder.add(y, INT64(1)), INT64(1))
    x = builder.select(would_trap, builder.mul(x, y), x)
    y = builder.select(would_trap, INT64(1), y)
    rest = builder.srem(x, y)
    is_too_high = builder.and_(
        builder.icmp_signed("!=", rest, INT64(0)),
        builder.icmp_signed("<", builder.xor(rest, y), INT64(0)),
    )
    quotient = builder.sub(builder.sdiv(x, y), builder.zext(is_too_high, INT64))
    return quotient, builder.select(is_too_high, builder.add(rest, y), rest)


def _on_floats(builder: CodeBuilder, operator: Any, kind: Kind, x: Any, y: Any) -> Value:
    if operator is ast.Pow and kind is float:
        return Value(float, builder.call_named("llvm.pow.f64", DOUBLE, x, y))
    if operator not in _ON_FLOATS:
        raise TypeError(f"floats have no {operator.__name__}")
    return Value(kind, getattr(builder, _ON_FLOATS[operator])(x, y))


def binary(builder: CodeBuilder, operator: Any, left: Value, right: Value) -> Value:
    if isinstance(left.kind, Pointer) and operator is ast.Add:
        return advanced(builder, left, right)
    kind = common_kind(left, right)
    if operator is ast.Div and kind is not Float32:
        kind = float
    elif kind not in (float, Float32) and not (kind is bool and operator in _BITWISE):
        kind = int
    x = builder.converted(left, kind)
    y = builder.converted(right, kind)
    if kind in (float, Float32):
        return _on_floats(builder, operator, kind, x, y)
    if operator in _SHIFTS:  # LLVM leaves a longer shift undefined
        return Value(int, getattr(builder, _SHIFTS[operator])(x, builder.and_(y, INT64(63))))
    if operator in (ast.FloorDiv, ast.Mod):
        return Value(int, _floored(builder, x, y)[operator is ast.Mod])
    if operator not in _ON_INTEGERS:
        raise TypeError(f"integers have no {operator.__name__}")
    return Value(kind, getattr(builder, _ON_INTEGERS[operator])(x, y))


def unary(builder: CodeBuilder, operator: Any, operand: Value) -> Value:
    if operator is ast.Not:
        return Value(bool, builder.not_(builder.truth(operand)))
    if operator is ast.USub and operand.kind in (float, Float32):
        return Value(operand.kind, builder.fneg(operand.llvm))
    apply = builder.neg if operator is ast.USub else builder.not_
    return Value(int, apply(builder.converted(operand, int)))


def compared(builder: CodeBuilder, operator: Any, left: Value, right: Value) -> Value:
    if operator not in _COMPARISONS:
        raise TypeError(f"the dialect has no {operator.__name__}")
    kind = common_kind(left, right)
    if kind in (float, Float32):
        compare = builder.fcmp_unordered if operator is ast.NotEq else builder.fcmp_ordered
    else:
        kind = int
        compare = builder.icmp_signed
    x = builder.converted(left, kind)
    return Value(bool, compare(_COMPARISONS[operator], x, builder.converted(right, kind)))


def _extreme(operator: Any, builder: CodeBuilder, args: Sequence[Value]) -> Value:
    """As in Python, a later argument wins only if it is strictly better. That decides for NaN."""
    kind = common_kind(*args)
    best, *rest = (Value(kind, builder.converted(arg, kind)) for arg in args)
    for other in rest:
        is_better = compared(builder, operator, other, best).llvm
        best = Value(kind, builder.select(is_better, other.llvm, best.llvm))
    return best


def _integer(builder: CodeBuilder, args: Sequence[Value]) -> Value:
    (value,) = args
    if value.kind in (float, Float32):
        return Value(int, builder.fptosi(value.llvm, INT64))
    return Value(int, builder.converted(value, int))


def _of_floats(name: str, builder: CodeBuilder, args: Sequence[Value]) -> Value:
    doubles = (builder.converted(arg, float) for arg in args)
    return Value(float, builder.call_named(name, DOUBLE, *doubles))


def _magnitude(builder: CodeBuilder, args: Sequence[Value]) -> Value:
    (value,) = args
    if value.kind in (float, Float32):
        return _of_floats("llvm.fabs.f64", builder, args)
    return _extreme(ast.Gt, builder, [value, unary(builder, ast.USub, value)])


def _print(builder: CodeBuilder, args: Sequence[Value]) -> Value:
    """Print through the C library, since Python's own `print` needs the GIL."""
    formats = []
    values = []
    for arg in args:
        if arg.kind is str:
            formats.append(arg.llvm.replace("%", "%%"))
        elif isinstance(arg.kind, Pointer):
            formats.append("%p")
            values.append(bare(builder, arg.llvm))
        else:
            is_float = arg.kind in (float, Float32)
            formats.append("%g" if is_float else "%lld")
            values.append(builder.converted(arg, float if is_float else int))
    text = builder.unit.text(" ".join(formats) + "\n")
    prototype = ir.FunctionType(INT32, [text.type], var_arg=True)
    printf = builder.module.declare_intrinsic("printf", fnty=prototype)
    builder.call(printf, [text, *values])
    builder.call_named("fflush", INT32, text.type(None))
    return Value(None, None)


BUILT_IN: dict[Any, Callable[[CodeBuilder, Sequence[Value]], Value]] = {
    abs: _magnitude,
    int: _integer,
    max: functools.partial(_extreme, ast.Gt),
    min: functools.partial(_extreme, ast.Lt),
    print: _print,
    math.copysign: functools.partial(_of_floats, "llvm.copysign.f64"),
    math.cos: functools.partial(_of_floats, "llvm.cos.f64"),
    math.isnan: lambda builder, args: compared(builder, ast.NotEq, args[0], args[0]),
    math.log2: functools.partial(_of_floats, "log2"),
    math.sin: functools.partial(_of_floats, "llvm.sin.f64"),
    math.tanh: functools.partial(_of_floats, "tanh"),
}
