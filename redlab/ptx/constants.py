"""Parse and evaluate constant expressions, by section 4.5 of the PTX ISA.

The operators are C's. An integer has 64 bits and is signed or unsigned, and a float is a double.
"""

import operator
import re
import struct
from collections.abc import Callable
from typing import Any

from redlab.model.gpus import WARP_LANES
from redlab.ptx.syntax import Number
from redlab.ptx.tokens import Tokens

MAX_NESTING = 64
WARP_SIZE_NAME = "WARP_SZ"

_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d{0,99})(U?)")
_FLOAT_BITS = re.compile(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}")
_DECIMAL = re.compile(r"(\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+")

_LOOSEST_FIRST = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {
    symbol: level for level, group in enumerate(_LOOSEST_FIRST, start=1) for symbol in group.split()
}
_Operators = dict[str, Callable[[Any, Any], Any]]
_COMPARISONS: _Operators = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ON_FLOATS: _Operators = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_ON_INTEGERS: _Operators = _ON_FLOATS | {
    "/": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def require_depth(tokens: Tokens, depth: int) -> None:
    if depth > MAX_NESTING:
        raise tokens.error(f"nested deeper than the limit of {MAX_NESTING}")


def parse_integer(tokens: Tokens) -> int:
    """Parse one integer literal. It takes no operators, since a `>` or a `.loc` field may follow."""
    return whole(tokens, _literal(tokens))


def parse_constant(tokens: Tokens, depth: int) -> Number:
    condition = _binary(tokens, depth, 0)
    if not tokens.accept("?"):
        return condition
    if_true = parse_constant(tokens, depth + 1)
    tokens.expect(":")
    if_false = parse_constant(tokens, depth + 1)
    chosen = if_true if whole(tokens, condition) else if_false
    if if_true.is_float and if_false.is_float:
        return chosen
    return _integer(whole(tokens, chosen), if_true.is_unsigned or if_false.is_unsigned)


def whole(tokens: Tokens, number: Number) -> int:
    """The value of a number that must be an integer."""
    if number.is_float:
        raise tokens.error("expected an integer")
    return int(number.value)


def _integer(value: int, is_unsigned: bool = False) -> Number:
    """An integer constant, wrapped to 64 bits."""
    value %= 2**64
    is_negative = value >= 2**63 and not is_unsigned
    return Number(value - 2**64 if is_negative else value, is_unsigned=is_unsigned)


def _binary(tokens: Tokens, depth: int, looser_than: int) -> Number:
    left = _unary(tokens, depth)
    while _PRECEDENCE.get(tokens.peek(), 0) > looser_than:
        symbol = tokens.take()
        right = _binary(tokens, depth + 1, _PRECEDENCE[symbol])
        is_on_floats = symbol in _ON_FLOATS or symbol in _COMPARISONS
        try:
            if left.is_float and right.is_float and is_on_floats:
                left = _on_floats(symbol, _double(tokens, left), _double(tokens, right))
            else:
                left = _on_integers(tokens, symbol, left, right)
        except ZeroDivisionError:
            raise tokens.error("division by zero in a constant") from None
    return left


def _on_floats(symbol: str, a: float, b: float) -> Number:
    if symbol in _COMPARISONS:
        return _integer(_COMPARISONS[symbol](a, b))
    return Number(_ON_FLOATS[symbol](a, b))


def _on_integers(tokens: Tokens, symbol: str, left: Number, right: Number) -> Number:
    a = whole(tokens, left)
    b = whole(tokens, right)
    if symbol in ("&&", "||"):
        return _integer(all((a, b)) if symbol == "&&" else any((a, b)))
    if symbol in ("<<", ">>"):
        count = b % 64
        return _integer(a << count if symbol == "<<" else a >> count, left.is_unsigned)
    is_unsigned = left.is_unsigned or right.is_unsigned or symbol == "%"
    if is_unsigned:
        a = a % 2**64
        b = b % 2**64
    if symbol in _COMPARISONS:
        return _integer(_COMPARISONS[symbol](a, b))
    return _integer(_ON_INTEGERS[symbol](a, b), is_unsigned)


def _unary(tokens: Tokens, depth: int) -> Number:
    require_depth(tokens, depth)
    if tokens.accept("+"):
        return _unary(tokens, depth + 1)
    if tokens.accept("-"):
        return _negated(_unary(tokens, depth + 1))
    if tokens.accept("~"):
        return _integer(~whole(tokens, _unary(tokens, depth + 1)), is_unsigned=True)
    if tokens.accept("!"):
        return _integer(whole(tokens, _unary(tokens, depth + 1)) == 0)
    if not tokens.accept("("):
        return _literal(tokens)
    if tokens.peek() in (".s64", ".u64"):
        is_unsigned = tokens.take() == ".u64"
        tokens.expect(")")
        return _integer(whole(tokens, _unary(tokens, depth + 1)), is_unsigned)
    number = parse_constant(tokens, depth + 1)
    tokens.expect(")")
    return number


def _negated(number: Number) -> Number:
    if number.float_bits:
        sign_bit = 1 << (number.float_bits - 1)
        return Number(int(number.value) ^ sign_bit, number.float_bits)
    if number.is_float:
        return Number(-number.value)
    return _integer(-int(number.value), number.is_unsigned)


def _double(tokens: Tokens, number: Number) -> float:
    if number.float_bits == 32:
        raise tokens.error("a 0f literal cannot be part of an expression")
    if number.float_bits:
        return float(struct.unpack("<d", struct.pack("<Q", number.value))[0])
    return number.value


def _literal(tokens: Tokens) -> Number:
    text = tokens.peek()
    if match := _INTEGER.fullmatch(text):
        digits, suffix = match.groups()
        is_octal = digits[0] == "0" and digits.isdigit()
        value = int(digits, 8 if is_octal else 0)
        number = _integer(value, is_unsigned=bool(suffix) or value >= 2**63)
    elif _FLOAT_BITS.fullmatch(text):
        number = Number(int(text[2:], 16), float_bits=4 * len(text[2:]))
    elif _DECIMAL.fullmatch(text):
        number = Number(float(text))
    elif text == WARP_SIZE_NAME:
        number = Number(WARP_LANES)
    else:
        raise tokens.expected("a number or a name")
    tokens.take()
    return number
