"""A function as text, for people to read. docs/internals/ir.md explains the notation."""

import dataclasses
import re
from enum import Enum

from redlab.ir import operations as ops
from redlab.ir.functions import BasicBlock, Function
from redlab.ir.operands import SINK, ZERO, Constant, FixedRow, Operand, Register, Row, Type

_COMMENT_COLUMN = 72
_SHOWN_APART = {"source", "guard", "is_guard_negated", "is_counted", "qualifiers"}
_SHOWN_IN_ADDRESS = {"space", "type", "base", "offset"}


def dump(function: Function, first_pc: int | None = None) -> str:
    """A function as text. With `first_pc`, each operation is shown after its pc."""
    names = {block: f"b{place}" for place, block in enumerate(function.blocks)}
    lines = [_heading(function)]
    count = 0
    for place, block in enumerate(function.blocks):
        lines.append(f"{names[block]}:")
        for operation in block.operations:
            pc = "" if first_pc is None else first_pc + count
            count += 1
            text = f"{pc:>5}  {operation_text(operation)}"
            if operation is block.last and block.targets:
                text += " -> " + ", ".join(names[target] for target in block.targets)
            lines.append(f"{text:<{_COMMENT_COLUMN}} ; {_origin(operation)}")
        following: list[BasicBlock] = function.blocks[place + 1 : place + 2]
        if block.fallthrough is not None and block.fallthrough not in following:
            lines.append(f"       -> {names[block.fallthrough]}")
    return "\n".join(lines) + "\n"


def operation_text(operation: ops.Operation) -> str:
    words = []
    if operation.guard is not None:
        words.append(("@!" if operation.is_guard_negated else "@") + _text(operation.guard))
    if results := operation.operands_in(operation.RESULTS):
        words += [", ".join(map(_text, results)), "="]
    if isinstance(operation, ops.Compute):
        words += [operation.arithmetic.mnemonic, ", ".join(map(_text, operation.operands))]
        return " ".join(words)
    words.append(re.sub(r"(?<=.)(?=[A-Z])", "_", type(operation).__name__).lower())
    shown = _SHOWN_APART.union(operation.RESULTS)
    if isinstance(operation, ops.MemoryOperation):
        words += [_text(operation.type), _address(operation)]
        shown |= _SHOWN_IN_ADDRESS
        if operation.align == operation.width:
            shown.add("align")
    for field in dataclasses.fields(operation):
        value = getattr(operation, field.name)
        if field.repr and field.name not in shown and value != field.default and value != []:
            words.append(field.name if value is True else f"{field.name}={_text(value)}")
    return " ".join(words)


def _heading(function: Function) -> str:
    if function.number is None:
        return f"entry {function.name}"
    words = [f"function {function.number} {function.name}"]
    if function.is_recursive:
        words.append("is_recursive")
    if function.is_address_taken:
        words.append("is_address_taken")
    if function.context != ops.NO_CONTEXT:
        words.append(f"context={function.context}")
    return " ".join(words)


def _origin(operation: ops.Operation) -> str:
    """The line of PTX, and the mnemonic if this is the operation that counts for it."""
    source = operation.source
    line = str(source.position.line)
    return f"{line} {source.mnemonic}" if operation.is_counted else line


def _address(access: ops.MemoryOperation) -> str:
    parts = [] if access.base is ZERO else [_text(access.base)]
    if access.offset or not parts:
        parts.append(_number(access.offset))
    return f"{_text(access.space)}[{' + '.join(parts)}]"


def _number(value: int) -> str:
    return str(value) if abs(value) < 4096 else hex(value)


def _operand(operand: Operand) -> str:
    if isinstance(operand, Constant):
        return _number(operand.value)
    if isinstance(operand, Register):
        return f"t{operand.number}" if operand.is_temporary else operand.name
    if isinstance(operand, FixedRow) or operand is SINK:
        return operand.name
    return f"${operand.number}"


def _text(value: object) -> str:
    match value:
        case Register() | Row():
            return _operand(value)
        case list():
            return "{" + ", ".join(map(_text, value)) + "}"
        case Enum():
            return value.name.lower()
        case Type():
            return value.name
        case ops.Arithmetic():
            return value.mnemonic
    return repr(value)
