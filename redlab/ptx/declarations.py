"""Parse declarations of registers, variables and parameters."""

import math

from redlab.ptx.operands import parse_integer, parse_operand
from redlab.ptx.scopes import Scope
from redlab.ptx.syntax import TYPE_BITS, Group, Number, Operand, Register, Variable
from redlab.ptx.tokens import Tokens

MAX_VARIABLE_BYTES = 1 << 30
SPACES = frozenset({".reg", ".param", ".local", ".shared", ".global", ".const", ".tex"})


def parse_declaration(
    tokens: Tokens, scope: Scope, *, external: bool = False, single: bool = False
) -> list[Variable | Register]:
    """Declare names in `scope`, up to the `;`. A parameter is `single`: a comma ends it."""
    if tokens.peek() not in SPACES:
        raise tokens.expected("a state space such as .param")
    space = tokens.take()[1:]
    kind, width, align = _qualifiers(tokens)
    declared: list[Variable | Register] = []
    while True:
        name = tokens.name()
        if space == "reg":
            declared += _registers(tokens, scope, name, TYPE_BITS[kind], width)
        else:
            element = math.ceil(TYPE_BITS[kind] / 8) * width
            variable = Variable(name, space, kind, element, align or element, external=external)
            _extent(tokens, variable, width)
            earlier = scope.names.get(name)
            if not (external and isinstance(earlier, Variable)):
                scope.names[name] = variable
            declared.append(variable)
        if single or not tokens.accept(","):
            return declared


def _qualifiers(tokens: Tokens) -> tuple[str, int, int]:
    kind, width, align, is_pointer = "", 1, 0, False
    while tokens.peek().startswith("."):
        word = tokens.take()[1:]
        if word == "align":
            value = parse_integer(tokens)
            if value & (value - 1) or not 0 < value <= 1 << 16:
                raise tokens.error(f"alignment {value} is not a power of two up to 65536")
            align = align if is_pointer else value  # after .ptr it describes the pointee
        elif word in TYPE_BITS:
            kind = word
        elif word in ("v2", "v4"):
            width = int(word[1])
        elif word == "attribute":
            tokens.skip_past(")")
        elif word == "ptr":
            is_pointer = True
        elif not (is_pointer and f".{word}" in SPACES):
            raise tokens.error(f"unknown type or qualifier .{word[:40]}")
    if not kind:
        raise tokens.expected("a type")
    return kind, width, align


def _registers(tokens: Tokens, scope: Scope, name: str, bits: int, width: int) -> list[Register]:
    if tokens.accept("<"):
        scope.ranges[name] = (parse_integer(tokens), bits)
        tokens.expect(">")
        return []
    names = [name] if width == 1 else [f"{name}.{axis}" for axis in "xyzw"[:width]]
    registers = [Register(part, bits, scope.number) for part in names]
    scope.names[name] = Group("{", tuple(registers))
    scope.names.update({register.name: register for register in registers})
    return registers


def _extent(tokens: Tokens, variable: Variable, width: int) -> None:
    """Read the array dimensions and the initialiser."""
    shape: list[int] = []
    while tokens.accept("["):
        shape.append(0 if tokens.peek() == "]" else parse_integer(tokens))
        tokens.expect("]")
    variable.is_array = bool(shape)
    variable.size *= math.prod(shape[1:])
    if max(shape[:1] + [1]) * variable.size > MAX_VARIABLE_BYTES:
        raise tokens.error(f"{variable.name} is larger than the limit of 1 GiB")
    row = width * math.prod(shape[1:])
    if tokens.accept("="):
        variable.initial = _flatten(parse_operand(tokens), [*shape[1:], width])
    rows = shape[0] if shape else 1
    rows = rows or math.ceil(len(variable.initial) / max(row, 1))
    if len(variable.initial) > rows * row:
        raise tokens.error(f"{variable.name} has more initial values than elements")
    variable.size *= rows


def _flatten(value: Operand, inner_shape: list[int]) -> list[Operand]:
    if not (isinstance(value, Group) and value.kind == "{"):
        return [value]
    flat: list[Operand] = []
    for item in value.items:
        part = _flatten(item, inner_shape[1:])
        if isinstance(item, Group) and item.kind == "{":
            part += [Number(0)] * (math.prod(inner_shape) - len(part))
        flat += part
    return flat
