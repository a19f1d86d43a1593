"""Parse operands and the constant expressions in them."""

import operator
import re
from collections.abc import Callable

from redlab.ptx.syntax import Group, Name, Number, Offset, Operand
from redlab.ptx.tokens import Tokens

MAX_NESTING = 64

_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]{1,32}|0[bB][01]{1,64}|0[0-7]{0,24}|[1-9]\d{0,24})U?")
_FLOAT_BITS = re.compile(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}")
_DECIMAL = re.compile(r"\d+\.\d*([eE][-+]?\d+)?|\d+[eE][-+]?\d+")

# Operator: (precedence, meaning)
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "|": (1, operator.or_),
    "^": (2, operator.xor),
    "&": (3, operator.and_),
    "<<": (4, lambda a, b: a << (b & 63)),
    ">>": (4, lambda a, b: a >> (b & 63)),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
    "/": (6, lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)),
}


def require_depth(tokens: Tokens, depth: int) -> None:
    if depth > MAX_NESTING:
        raise tokens.error(f"nested deeper than the limit of {MAX_NESTING}")


def parse_operand(tokens: Tokens, depth: int = 0, *, lists: bool = False) -> Operand:
    """With `lists`, parentheses hold a call's arguments and not an expression."""
    require_depth(tokens, depth)
    first: Operand
    if tokens.accept("{"):
        first = Group("{", _items(tokens, "}", depth))
    elif lists and tokens.accept("("):
        return Group("(", _items(tokens, ")", depth))
    elif tokens.accept("["):
        return _address(tokens, _items(tokens, "]", depth))
    elif tokens.accept("!"):
        return Group("!", (parse_operand(tokens, depth + 1),))
    elif tokens.at_name():
        first = _named(tokens, depth)
    else:
        first = _expression(tokens, depth)
        if tokens.accept("("):  # 0xFF00(symbol): one byte of an address
            return Group("byte", (first, *_items(tokens, ")", depth)))
    if tokens.accept("|"):
        return Group("|", (first, Name(tokens.name())))
    return first


def parse_integer(tokens: Tokens) -> int:
    """One literal, with no operators: a `>` or a `.loc` field may follow it."""
    return _whole(tokens, _literal(tokens))


def _items(tokens: Tokens, closer: str, depth: int) -> tuple[Operand, ...]:
    items: list[Operand] = []
    while not tokens.accept(closer):
        if items and not tokens.accept(","):
            raise tokens.expected(f"',' or {closer!r}")
        items.append(parse_operand(tokens, depth + 1))
    return tuple(items)


def _address(tokens: Tokens, items: tuple[Operand, ...]) -> Operand:
    if not items:
        raise tokens.error("empty address")
    if len(items) > 1:  # texture and tensor coordinates
        return Group("[", items)
    if isinstance(items[0], Offset):
        return Offset(items[0].base, items[0].offset, True)
    return Offset(items[0], 0, True)


def _named(tokens: Tokens, depth: int) -> Operand:
    name = tokens.name()
    base: Operand = Number(32) if name == "WARP_SZ" else Name(name)
    if name == "generic" and tokens.accept("("):
        base = Group("generic", _items(tokens, ")", depth))
    if tokens.peek() in ("+", "-"):
        return Offset(base, _whole(tokens, _expression(tokens, depth)), False)
    if tokens.accept("["):  # array[index]
        return Group("index", (base, *_items(tokens, "]", depth)))
    return base


def _expression(tokens: Tokens, depth: int, floor: int = 0) -> Number:
    left = _unary(tokens, depth)
    while tokens.peek() in _BINARY and _BINARY[tokens.peek()][0] > floor:
        precedence, meaning = _BINARY[tokens.take()]
        right = _expression(tokens, depth + 1, precedence)
        try:
            value = meaning(_whole(tokens, left), _whole(tokens, right))
        except ZeroDivisionError:
            raise tokens.error("division by zero in a constant") from None
        left = Number((value + (1 << 63)) % (1 << 64) - (1 << 63))
    return left


def _unary(tokens: Tokens, depth: int) -> Number:
    require_depth(tokens, depth)
    if tokens.accept("+"):
        return _unary(tokens, depth + 1)
    if tokens.accept("~"):
        return Number(~_whole(tokens, _unary(tokens, depth + 1)))
    if tokens.accept("-"):
        number = _unary(tokens, depth + 1)
        if number.float_bits:
            return Number(int(number.value) ^ 1 << number.float_bits - 1, number.float_bits)
        return Number(-number.value)
    if tokens.accept("("):
        number = _expression(tokens, depth + 1)
        tokens.expect(")")
        return number
    return _literal(tokens)


def _literal(tokens: Tokens) -> Number:
    text = tokens.peek()
    if match := _INTEGER.fullmatch(text):
        digits = match[1]
        number = Number(int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0))
    elif _FLOAT_BITS.fullmatch(text):
        number = Number(int(text[2:], 16), 4 * len(text[2:]))
    elif _DECIMAL.fullmatch(text):
        number = Number(float(text))
    else:
        raise tokens.expected("a number or a name")
    tokens.take()
    return number


def _whole(tokens: Tokens, number: Number) -> int:
    if not isinstance(number.value, int) or number.float_bits:
        raise tokens.error("expected an integer")
    return number.value
