"""Parse operands."""

from redlab.ptx.constants import WARP_SIZE_NAME, parse_constant, require_depth, whole
from redlab.ptx.syntax import Group, Name, Offset, Operand
from redlab.ptx.tokens import Tokens, is_name


def parse_operand(tokens: Tokens, depth: int = 0, *, lists: bool = False) -> Operand:
    """Parse one operand. With `lists`, parentheses hold a call's arguments and not an expression."""
    require_depth(tokens, depth)
    first: Operand
    if tokens.accept("{"):
        first = Group("{", _items(tokens, "}", depth))
    elif lists and tokens.accept("("):
        return Group("(", _items(tokens, ")", depth))
    elif tokens.accept("["):
        return _address(tokens, _items(tokens, "]", depth))
    elif tokens.peek() in ("!", "-") and _is_symbol(tokens.peek_second()):
        return Group(tokens.take(), (parse_operand(tokens, depth + 1),))
    elif _is_symbol(tokens.peek()):
        first = _named(tokens, depth)
    else:
        first = parse_constant(tokens, depth)
        if tokens.accept("("):  # 0xFF00(symbol): one byte of an address
            return Group("byte", (first, *_items(tokens, ")", depth)))
    if tokens.accept("|"):
        return Group("|", (first, Name(tokens.name())))
    return first


def _is_symbol(token: str) -> bool:
    return is_name(token) and token != WARP_SIZE_NAME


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
    tokens.accept(".unified")  # says only that the host sees the same address
    if len(items) > 1:  # texture and tensor coordinates
        return Group("[", items)
    if isinstance(items[0], Offset):
        return Offset(items[0].base, items[0].offset, True)
    return Offset(items[0], 0, True)


def _named(tokens: Tokens, depth: int) -> Operand:
    name = tokens.name()
    if tokens.peek().startswith("."):  # a space may stand before a vector's component
        name += tokens.take()
    base: Operand = Name(name)
    if name == "generic" and tokens.accept("("):
        base = Group("generic", _items(tokens, ")", depth))
    if tokens.accept("+") or tokens.peek() == "-":
        return Offset(base, whole(tokens, parse_constant(tokens, depth)), False)
    if tokens.accept("["):  # array[index]
        return Group("index", (base, *_items(tokens, "]", depth)))
    return base
