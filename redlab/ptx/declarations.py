"""Parse declarations of registers, variables and parameters."""

import functools
import math
from typing import TypeGuard

from redlab.ptx.constants import parse_integer
from redlab.ptx.operand_parser import parse_operand
from redlab.ptx.scopes import AXES, NameScope
from redlab.ptx.shortcuts import take_numbers
from redlab.ptx.syntax import TYPE_BITS, Group, Number, Operand, PtxRegister, Variable
from redlab.ptx.tokens import Tokens

MAX_VARIABLE_BYTES = 1 << 30
MAX_NUMBERED_VARIABLES = 1 << 12
MAX_NUMBERED_IN_MODULE = 1 << 16
SPACES = frozenset({".reg", ".param", ".local", ".shared", ".global", ".const", ".tex"})


def at_declaration(tokens: Tokens) -> bool:
    return tokens.peek() in SPACES or tokens.peek() == ".align"


def parse_declaration(
    tokens: Tokens, scope: NameScope, *, external: bool = False, single: bool = False
) -> list[Variable | PtxRegister]:
    """Declare names in `scope`, up to the `;`. A parameter is `single`: a comma ends it."""
    leading_align = _alignment(tokens) if tokens.accept(".align") else 0
    if tokens.peek() not in SPACES:
        raise tokens.expected("a state space such as .param")
    space = tokens.take()[1:]
    kind, width, align = _qualifiers(tokens)
    element = math.ceil(TYPE_BITS[kind] / 8) * width
    align = align or leading_align or element
    declared: list[Variable | PtxRegister] = []
    while True:
        if space == "reg":
            declared += _registers(tokens, scope, TYPE_BITS[kind], width)
        else:
            for name in _variable_names(tokens, scope):
                variable = Variable(name, space, kind, element, align, external=external)
                _extent(tokens, variable, width)
                is_redeclared = external and isinstance(scope.names.get(name), Variable)
                if not is_redeclared:
                    scope.names[name] = variable
                declared.append(variable)
        if single or not tokens.accept(","):
            return declared


def _alignment(tokens: Tokens) -> int:
    value = parse_integer(tokens)
    is_power_of_two = value.bit_count() == 1
    if not is_power_of_two or value > MAX_VARIABLE_BYTES:
        raise tokens.error(f"alignment {value} is not a power of two up to 1 GiB")
    return value


def _qualifiers(tokens: Tokens) -> tuple[str, int, int]:
    """The type, the width of its vector, and the alignment or 0."""
    kind = ""
    width = 1
    align = 0
    is_pointer = False
    while tokens.peek().startswith("."):
        word = tokens.take()[1:]
        if word == "align":
            value = _alignment(tokens)
            align = align if is_pointer else value  # after .ptr it describes the pointee
        elif word in TYPE_BITS:
            kind = word
        elif word in ("v2", "v4"):
            width = int(word[1])
        elif word == "attribute":
            tokens.skip_parentheses()
        elif word == "ptr":
            is_pointer = True
        elif not (is_pointer and f".{word}" in SPACES):
            raise tokens.error(f"unknown type or qualifier .{word[:40]}")
    if not kind:
        raise tokens.expected("a type")
    return kind, width, align


def _count(tokens: Tokens) -> int | None:
    """Parse the 5 of `%r<5>`, which declares %r0 to %r4. Returns None if there is no count."""
    if not tokens.accept("<"):
        return None
    count = parse_integer(tokens)
    tokens.expect(">")
    return count


def _variable_names(tokens: Tokens, scope: NameScope) -> list[str]:
    name = tokens.name()
    count = _count(tokens)
    if count is None:
        return [name]
    if count > MAX_NUMBERED_VARIABLES:
        raise tokens.error(f"{name} declares more than the limit of {MAX_NUMBERED_VARIABLES:,}")
    while scope.parent is not None:
        scope = scope.parent
    scope.numbered_variables += count
    if scope.numbered_variables > MAX_NUMBERED_IN_MODULE:
        limit = f"{MAX_NUMBERED_IN_MODULE:,}"
        raise tokens.error(f"the module has more than the limit of {limit} numbered variables")
    return [f"{name}{index}" for index in range(count)]


def _registers(tokens: Tokens, scope: NameScope, bits: int, width: int) -> list[PtxRegister]:
    name = tokens.name()
    count = _count(tokens)
    make = functools.partial(_register, bits=bits, width=width, scope=scope.number)
    if count is not None:
        scope.ranges[name] = count, make
        return []
    made = make(name)
    scope.names[name] = made
    parts = made.items if isinstance(made, Group) else [made]
    return [part for part in parts if isinstance(part, PtxRegister)]


def _register(name: str, bits: int, width: int, scope: int) -> PtxRegister | Group:
    """A register, or for a vector a group of scalar registers."""
    if width == 1:
        return PtxRegister(name, bits, scope)
    return Group("{", tuple(PtxRegister(f"{name}.{axis}", bits, scope) for axis in AXES[:width]))


def _extent(tokens: Tokens, variable: Variable, width: int) -> None:
    """Read the array dimensions and the initialiser."""
    shape: list[int] = []
    while tokens.accept("["):
        shape.append(0 if tokens.peek() == "]" else parse_integer(tokens))
        tokens.expect("]")
    variable.is_array = bool(shape)
    variable.size *= math.prod(shape[1:])
    _require_size(tokens, variable, max(shape[:1] + [1]))
    row = width * math.prod(shape[1:])
    inner_shape = [*shape[1:], width]
    given = None
    count = 0
    if variable.type.endswith("ref") and tokens.accept("="):
        tokens.skip_past("}")  # the named fields of a texture or a sampler
    elif tokens.accept("="):
        variable.initial = take_numbers(tokens)
        given = None if variable.initial else parse_operand(tokens)
        count = len(variable.initial) or _count_values(given, inner_shape)
    rows = shape[0] if shape else 1
    rows = rows or math.ceil(count / max(row, 1))
    if count > rows * row:
        raise tokens.error(f"{variable.name} has more initial values than elements")
    _require_size(tokens, variable, rows)
    if given is not None:  # only now, since a short text can stand for gigabytes of zeros
        variable.initial = _flatten(given, inner_shape)
    variable.size *= rows


def _require_size(tokens: Tokens, variable: Variable, rows: int) -> None:
    """Raise if this many rows pass the limit. The variable's size is still that of one row."""
    if rows * variable.size > MAX_VARIABLE_BYTES:
        raise tokens.error(f"{variable.name} is larger than the limit of 1 GiB")


def _is_list(value: Operand | None) -> TypeGuard[Group]:
    return isinstance(value, Group) and value.kind == "{"


def _count_values(value: Operand | None, inner_shape: list[int]) -> int:
    """How many values `_flatten` would give."""
    if not _is_list(value):
        return 1
    row = math.prod(inner_shape)
    return sum(
        max(_count_values(item, inner_shape[1:]), row) if _is_list(item) else 1
        for item in value.items
    )


def _flatten(value: Operand, inner_shape: list[int]) -> list[Operand]:
    """The values of a nested initialiser in one list, with each short row padded with zeros."""
    if not _is_list(value):
        return [value]
    flat: list[Operand] = []
    for item in value.items:
        part = _flatten(item, inner_shape[1:])
        if _is_list(item):
            part += [Number(0)] * (math.prod(inner_shape) - len(part))
        flat += part
    return flat
