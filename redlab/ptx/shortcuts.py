"""Read the statements that compilers write most with one match each, and not token by token.

The pattern takes only what the full grammar would read in the same way and without an error. All
else is left to that grammar, which therefore defines the language and words every message.
"""

import functools
import re

from redlab.ptx.constants import WARP_SIZE_NAME, parse_constant
from redlab.ptx.scopes import NameScope, simplified
from redlab.ptx.syntax import Group, Name, Number, Offset, Operand, PtxLocation
from redlab.ptx.tokens import FLAGS, GAP, Tokens

_SPACE = r"[ \t\n]*+"
_DECIMAL = r"(?: [1-9]\d{0,17}+ | 0 )"
_NAME = rf"(?!{WARP_SIZE_NAME}) (?: %[\w$] | [A-Za-z_$] ) [\w$]*+ (?:\.[\w$]++)*+"
_NUMBER = rf"(?: 0f[0-9A-F]{{8}} | 0d[0-9A-F]{{16}} | 0x[0-9a-fA-F]{{1,16}}U? | -?{_DECIMAL} )"
_ITEMS = rf"{_SPACE} (?: (?:{_NAME}|{_NUMBER}) {_SPACE} (?: ,{_SPACE}(?![}})]) | (?=[}})]) ) )*+"
_OPERAND = rf"""(?:
    {_NAME} | \[ \ ? {_NAME} (?: \ ?\+\ ? -?{_DECIMAL} )? \ ? \] | {_NUMBER}
  | \{{ {_ITEMS} \}} | (?(call) \( {_ITEMS} \) | (?!) )
)"""
_PLACE = rf"{_DECIMAL} \  {_DECIMAL} \  {_DECIMAL}"

STATEMENT = re.compile(
    rf"""
    {_SPACE} (?: //[^\n]*+ {_SPACE} )*+ (
        (?: @ (?P<guard> !?{_NAME} ) [ \t]++ )?
        (?P<mnemonic> (?: (?P<call> call(?!\w) ) | [a-z]\w*+ ) (?: \.\w++ (?:::\w++)*+ )*+ ) (?=[ \t\n;]) {_SPACE}
        (?P<operands> (?: {_OPERAND} {_SPACE} (?: ,{_SPACE}(?!;) | (?=;) ) )*+ ) ;
      | \.param \  \.(?P<type> [bsuf] (?:16|32|64) ) [ \t]++ (?P<parameter> {_NAME} ) ;
      | \.loc [ \t] (?P<place> {_PLACE} )
        (?: ,\ function_name\ {_NAME} ,\ inlined_at\ (?P<inlined_at> {_PLACE} ) )?
        (?=[ \t\n]) (?! {GAP} , )
    )""",
    FLAGS,
)

_NUMBERS = re.compile(rf"( \{{ (?: {_NUMBER} ,{_SPACE} )*+ {_NUMBER} \}} ) (?= {_SPACE} ; )", FLAGS)

_split_operands = re.compile(r"[\[{(][^\]})]*+.|[^,\s]++").findall


@functools.lru_cache(maxsize=4096)
def split_mnemonic(mnemonic: str) -> tuple[str, tuple[str, ...]]:
    opcode, *modifiers = mnemonic.split(".")
    return opcode, tuple(modifiers)


@functools.lru_cache(maxsize=4096)
def place(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split()))


def guard(text: str) -> Operand:
    return Group("!", (Name(text[1:]),)) if text[0] == "!" else Name(text)


def resolve_operands(text: str, scope: NameScope, position: PtxLocation) -> tuple[Operand, ...]:
    """What the operands that STATEMENT took stand for, once all names are declared."""
    operands: list[Operand] = []
    for item in _split_operands(text):
        first = item[0]
        if first == "[":
            name, _, offset = item[1:-1].partition("+")
            base = scope.look_up(name.strip(), position)
            operands.append(Offset(base, int(offset) if offset else 0, True))
        elif first in "-0123456789":
            operands.append(_number(item))
        elif first in "{(":
            operands.append(simplified(Group(first, resolve_operands(item[1:-1], scope, position))))
        else:
            operands.append(scope.look_up(item, position))
    return tuple(operands)


def take_numbers(tokens: Tokens) -> list[Operand]:
    """Take a whole initialiser if it is one list of plain numbers, and otherwise take nothing."""
    lists = [match[1][1:-1].split(",") for match, _ in tokens.matches(_NUMBERS)]
    return list(map(_number, lists[0])) if lists else []


@functools.lru_cache(maxsize=4096)
def _number(text: str) -> Number:
    if text.strip().isdecimal():  # the usual entry of a large table, which the cache seldom has
        return Number(int(text))
    return parse_constant(Tokens(text, ""), 0)
