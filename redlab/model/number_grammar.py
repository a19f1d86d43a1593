"""The one grammar for numbers that people type, in parameters and on the command line.

    number      1024  01024  0x400  1_024  1,024  1 024  1'024  1.024e3  2**10  2^10
    expression  numbers and names, with + - * // ** ceil(a / b) min(a, b) max(a, b)
    sizes       numbers or expressions between commas or x's, as in 4x256 or 4, warps*32

Python's parser does the reading, once the spellings that it lacks are rewritten. A comma or a
point that could mean two things is refused, with a message that gives both spellings.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from redlab.errors import RedlabError

# 1.024 is a thousand and more in much of Europe.
POINTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")

_GROUP_MARK = "[,'’ \u00a0\u2009\u202f]"
_THOUSANDS = re.compile(rf"[1-9]\d{{0,2}}({_GROUP_MARK})\d{{3}}(?:\1\d{{3}})*")
_DIGIT_GROUPS = re.compile(rf"(?<![\d.])\d+({_GROUP_MARK})\d+(?:\1\d+)*")
_HEXADECIMAL = re.compile(r"(?<![\w.])0x[0-9a-f]{1,16}\b", re.IGNORECASE)
_LEADING_ZEROS = re.compile(r"(?<![\w.])0+(?=\d)")
_NUMBER = re.compile(r"[-+]?\d[\w.]*(?:(?<=[eE])\+\d+|\s*(?:\*\*|\^)\s*\d+)?")
_BETWEEN_SIZES = re.compile(r"[,×]|(?<=\d)\s*[xX]|\s[xX]\s")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}
_MAX_POWER = 64  # larger ones could take minutes to work out


def read_number(text: str, name: str, names: Mapping[str, int] | None = None) -> Any:
    """Read the setting `name`, which is one integer, so that a comma can only mark thousands.

    With `names`, it may be an expression. Without, text that is no number is returned as it is.
    """
    text = text.strip()
    if POINTED_THOUSANDS.fullmatch(text):
        raise RedlabError(
            f"{name} must be an integer, and the point in {text} is ambiguous;"
            f" for thousands, write {text.replace('.', '')}"
        )
    if _THOUSANDS.fullmatch(text):
        text = re.sub(_GROUP_MARK, "", text)
    if names is not None:
        return evaluate(plain_numbers(text), names)
    number = _value_of(text, {}) if _NUMBER.fullmatch(text) else None
    return text if number is None else number


def split_sizes(text: str, commas_separate: bool = False) -> list[str]:
    """Split "4x256" or "4, 256" into its sizes. "4,256" is refused, unless `commas_separate`."""
    if not commas_separate:
        refuse_ambiguous_commas(text)
    sizes = [size.strip() for size in _BETWEEN_SIZES.split(plain_numbers(text).rstrip(", "))]
    for size in sizes:
        if grouped := _THOUSANDS.fullmatch(size):  # as in "4 256"
            raise _one_size_or_several(grouped)
    return sizes


def plain_numbers(text: str) -> str:
    """Write 1,024 as 1024 and 0x40 as 64, so that the commas and x's that remain separate numbers.

    Only a group such as 024 shows that a mark is for thousands, so 4,256 stays as it is.
    """

    def joined(match: re.Match[str]) -> str:
        groups = match[0].split(match[1])
        if not any(re.fullmatch(r"0\d\d", group) for group in groups[1:]):
            return match[0]
        if not _THOUSANDS.fullmatch(match[0]):
            raise RedlabError(
                f"cannot tell where each number in {match[0]!r:.60} ends;"
                " write numbers without separators or leading zeros"
            )
        return "".join(groups)

    text = _DIGIT_GROUPS.sub(joined, text)
    return _HEXADECIMAL.sub(lambda match: str(int(match[0], 16)), text)


def refuse_ambiguous_commas(text: str) -> None:
    """Refuse 16,384, which may be one size or two. 16,32 and 1,024 are clear."""
    for match in _DIGIT_GROUPS.finditer(plain_numbers(text)):
        if match[1] == "," and _THOUSANDS.fullmatch(match[0]):
            raise _one_size_or_several(match)


def _one_size_or_several(grouped: re.Match[str]) -> RedlabError:
    groups = grouped[0].split(grouped[1])
    return RedlabError(
        f"{grouped[0]} is ambiguous; write {''.join(groups)} for one size,"
        f" or {'x'.join(groups)} for several"
    )


def evaluate(expression: object, names: Mapping[str, int]) -> Any:
    """Return an expression's value, which may be a fraction. So 1,000 and 0,5 are both refused."""
    text = str(expression).strip()
    if (value := _value_of(text, names)) is not None:
        return value
    if re.fullmatch(r"[-+]?[\d.]+(,[\d.]+)+", text):
        raise RedlabError(
            f"the comma in {text!r:.60} is ambiguous; write {text.replace(',', ''):.60} for one"
            " number, a point for a fraction, or a space between two arguments"
        )
    raise RedlabError(f"cannot read {expression!r:.60} as a number; it may use {', '.join(names)}")


def _value_of(text: str, names: Mapping[str, int]) -> Any:
    """Return an expression's value, or None if the text is no expression."""

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() | complex() as number):
                return number
            case ast.Name(name) if name in names:
                return names[name]
            case ast.Name("inf" | "nan" as name):
                return float(name)
            case ast.UnaryOp(ast.UAdd(), operand):
                return value_of(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return -value_of(operand)
            case ast.BinOp(left, ast.Pow(), ast.Constant(int() as power)) if power <= _MAX_POWER:
                if abs(base := value_of(left)) <= 2**_MAX_POWER:
                    return base**power
            case ast.Call(ast.Name("ceil"), [ast.BinOp(left, ast.Div(), right)], []):
                return -(-value_of(left) // value_of(right))
            case ast.Call(ast.Name("min" | "max" as name), [left, right], []):
                return (min if name == "min" else max)(value_of(left), value_of(right))
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value_of(left), value_of(right))
        raise ValueError

    python = _LEADING_ZEROS.sub("", text).replace("^", "**")
    try:
        return value_of(ast.parse(python, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
        return None
