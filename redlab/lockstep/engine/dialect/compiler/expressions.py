"""Translate expressions. A name that is no local variable is a constant, frozen as it is now."""

import ast
import builtins
import functools
from collections import ChainMap
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from redlab.lockstep.engine.dialect.callables import DialectFunction, Primitive
from redlab.lockstep.engine.dialect.compiler import python_operators
from redlab.lockstep.engine.dialect.ir_builder import CodeBuilder
from redlab.lockstep.engine.dialect.pointers import advanced, get_item, get_member
from redlab.lockstep.engine.dialect.value_kinds import BIT, DOUBLE, INT64, Value, llvm_type

NOT_CONSTANT = object()


def _literal(constant: object) -> Value:
    if isinstance(constant, bool):
        return Value(bool, BIT(constant))
    if isinstance(constant, int) and -(1 << 63) <= constant < 1 << 63:
        return Value(int, INT64(constant))
    if isinstance(constant, float):
        return Value(float, DOUBLE(constant))
    if isinstance(constant, str):
        return Value(str, constant)
    raise TypeError(f"{constant!r} is no value of the dialect")


class Expressions:
    def __init__(self, builder: CodeBuilder, source: Callable[..., Any]) -> None:
        self.builder = builder
        self.variables: dict[str, Value] = {}  # each with its place on the stack
        code = source.__code__
        cells = (cell.cell_contents for cell in source.__closure__ or ())
        closure = dict(zip(code.co_freevars, cells, strict=True))
        self._constants = ChainMap(closure, source.__globals__, vars(builtins))
        self._local_names = set(code.co_varnames)

    def constant(self, node: ast.expr) -> Any:
        """The Python object that a literal or a global name stands for, or NOT_CONSTANT."""
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name) and node.id not in self._local_names:
            if node.id not in self._constants:
                raise TypeError(f"{node.id} is not defined")
            return self._constants[node.id]
        if isinstance(node, ast.Attribute):
            owner = self.constant(node.value)
            return owner if owner is NOT_CONSTANT else getattr(owner, node.attr)
        return NOT_CONSTANT

    def value(self, node: ast.expr) -> Value:
        if (constant := self.constant(node)) is not NOT_CONSTANT:
            return _literal(constant)
        builder = self.builder
        match node:
            case ast.Name(name):
                if name not in self.variables:
                    raise TypeError(f"{name} is used before it is assigned")
                kind, place = self.variables[name]
                return Value(kind, builder.load(place))
            case ast.Attribute(owner, name):
                return get_member(builder, self.value(owner), name)
            case ast.Subscript(array, index):
                if isinstance(table := self.constant(array), tuple):
                    return self._look_up(table, index)
                return get_item(builder, self.item(node))
            case ast.BinOp(left, operator, right):
                return python_operators.binary(
                    builder, type(operator), self.value(left), self.value(right)
                )
            case ast.UnaryOp(operator, operand):
                return python_operators.unary(builder, type(operator), self.value(operand))
            case ast.BoolOp(operator, operands):
                return self._first_deciding(isinstance(operator, ast.Or), operands)
            case ast.IfExp(test, if_true, if_false):
                return self._choice(
                    self.condition(test), lambda: self.value(if_true), lambda: self.value(if_false)
                )
            case ast.Compare(left, comparisons, operands):
                return self._chain(self.value(left), comparisons, operands)
            case ast.Call():
                return self._call(node)
        raise TypeError(f"the dialect has no {type(node).__name__}")

    def condition(self, node: ast.expr) -> Any:
        return self.builder.truth(self.value(node))

    def item(self, node: ast.Subscript) -> Value:
        """A pointer to the item that a subscript names."""
        return advanced(self.builder, self.value(node.value), self.value(node.slice))

    def members(self, node: ast.expr) -> list[Value]:
        """The values in a tuple, which is spelt out or a constant."""
        if isinstance(node, ast.Tuple):
            return [self.value(member) for member in node.elts]
        if not isinstance(constant := self.constant(node), tuple):
            raise TypeError("a tuple is needed")
        return [_literal(member) for member in constant]

    def _look_up(self, table: tuple[int, ...], index: ast.expr) -> Value:
        builder = self.builder
        start = builder.unit.constant(ir.ArrayType(INT64, len(table))(table))
        place = builder.gep(start, [builder.converted(self.value(index), int)])
        return Value(int, builder.load(place))

    def _choice(self, test: Any, *sides: Callable[[], Value]) -> Value:
        """The value of the first side if the test holds, else of the second. Only that one runs."""
        builder = self.builder
        starts = [builder.append_basic_block() for _ in sides]
        builder.cbranch(test, *starts)
        ends = []
        for start, side in zip(starts, sides, strict=True):
            builder.position_at_end(start)
            ends.append((side(), builder.block))
        kind = python_operators.common_kind(*(value for value, _ in ends))
        after = builder.append_basic_block()
        builder.position_at_end(after)
        chosen = builder.phi(llvm_type(kind))
        for value, block in ends:
            builder.position_at_end(block)
            chosen.add_incoming(builder.converted(value, kind), block)
            builder.branch(after)
        builder.position_at_end(after)
        return Value(kind, chosen)

    def _first_deciding(self, is_or: bool, operands: Sequence[ast.expr]) -> Value:
        first = self.value(operands[0])
        if len(operands) == 1:
            return first
        sides = [lambda: first, lambda: self._first_deciding(is_or, operands[1:])]
        return self._choice(self.builder.truth(first), *(sides if is_or else reversed(sides)))

    def _chain(
        self, left: Value, comparisons: Sequence[ast.cmpop], operands: Sequence[ast.expr]
    ) -> Value:
        builder = self.builder
        operator = type(comparisons[0])
        if operator in (ast.In, ast.NotIn):
            (group,) = operands
            equal = (
                python_operators.compared(builder, ast.Eq, left, m).llvm
                for m in self.members(group)
            )
            is_member = functools.reduce(builder.or_, equal)
            return Value(bool, is_member if operator is ast.In else builder.not_(is_member))
        right = self.value(operands[0])
        holds = python_operators.compared(builder, operator, left, right)
        if len(operands) == 1:
            return holds
        return self._choice(
            holds.llvm, lambda: self._chain(right, comparisons[1:], operands[1:]), lambda: holds
        )

    def _call(self, node: ast.Call) -> Value:
        builder = self.builder
        callee = self.constant(node.func)
        args = [self.value(arg) for arg in node.args]
        if isinstance(callee, DialectFunction):
            parameters = callee.signature.parameters
            named = {keyword.arg: self.value(keyword.value) for keyword in node.keywords}
            if len(args) > len(parameters) or named.keys() != set(list(parameters)[len(args) :]):
                raise TypeError(f"{callee.__name__} takes {', '.join(parameters)}")
            args += [named[name] for name in list(parameters)[len(args) :]]
            passed = list(map(builder.converted, args, parameters.values()))
            return Value(callee.signature.result, builder.call_dialect(callee, passed))
        emit = (
            callee.emit if isinstance(callee, Primitive) else python_operators.BUILT_IN.get(callee)
        )
        if emit is None or node.keywords:
            raise TypeError(f"{ast.unparse(node.func)} cannot be called so in compiled code")
        return emit(builder, args)
