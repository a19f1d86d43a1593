"""Read what a region's clauses ask of the host: values to work out, and memory to map."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab.compilers.brackets import items_of, up_to
from redlab.ptx.locations import unescape_name

# With any of these, a variable may be on the device before the region maps it.
_MAPS_ELSEWHERE = re.compile(
    r"\btarget[\s&]*(enter[\s&]*)?data\b|\btarget_(enter_)?data\b|unified_shared_memory"
    r"|omp_target_associate_ptr|\bdeclare[\s&]*mapper\b",
    re.IGNORECASE,
)
_DIRECTIONS = ("to", "from", "tofrom")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.LShift: operator.lshift,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


@dataclass(frozen=True)
class Map:
    """How a `map` clause names one variable."""

    direction: str  # "to", "from" or "tofrom"
    bounds: tuple[str, str] | None = None  # both sides of the colon in its first subscript


def maps_of(directive: str, text: str) -> dict[str, Map]:
    """The `map` clauses of a directive, by variable.

    `text` is the whole file. A map that may have no effect, as when its variable may be on the
    device already, is left out.
    """
    if _MAPS_ELSEWHERE.search(text):
        return {}
    found: dict[str, list[Map | None]] = {}
    for clause in re.finditer(r"\bmap\s*\(", directive):
        body = up_to(directive, clause.end(), ")")
        head = up_to(body, 0, ":")
        words = re.findall(r"\w+", head) if head != body else ["tofrom"]
        directions = [word for word in words if word not in ("always", "close")] or ["tofrom"]
        is_plain = len(directions) == 1 and directions[0] in _DIRECTIONS
        for item in items_of(body if head == body else body[len(head) + 1 :]):
            if name := re.match(r"\w+", item):
                known = _map(directions[0], item[name.end() :].strip()) if is_plain else None
                found.setdefault(name[0], []).append(known)
    return {name: maps[0] for name, maps in found.items() if len(maps) == 1 and maps[0]}


def _map(direction: str, subscripts: str) -> Map | None:
    """The map of a variable that these subscripts follow, or None for a member of a struct."""
    if not subscripts:
        return Map(direction)
    if not re.fullmatch(r"(\[[^][]*\]\s*)+|\([^%]*\)", subscripts):
        return None
    first = up_to(subscripts, 1, "])")
    sides = [side.strip() for side in first.split(":")]
    is_range = len(sides) == 2 and "," not in first
    return Map(direction, (sides[0], sides[1]) if is_range else None)


def expression_at(line: str, column: int) -> str | None:
    """The argument of a clause that starts at this column."""
    if not line[: column - 1].rstrip().endswith(("(", ",", ":")):
        return None
    return " ".join(up_to(line, column - 1, ",)\\").split()) or None


def fortran_directive(lines: list[str], line: int) -> str:
    """The directive at a line, in lower case and joined with its continuation lines."""
    parts = []
    is_continued = True
    for text in map(str.lower, lines[line - 1 :]):
        in_fixed_form = re.match(r"[!c*]\$omp[^\s0](.*)", text)
        in_free_form = re.match(r"\s*[!c*]\$omp\s*&?(.*)", text) if is_continued else None
        if not (match := in_fixed_form or in_free_form):
            break
        part = match[1].partition("!")[0].rstrip()
        is_continued = part.endswith("&")
        parts.append(part.removesuffix("&"))
    return " ".join(parts)


def c_directive(preprocessed: str, file: str, line: int) -> str:
    """The directive at a line, from the preprocessor's output, where it is one line with no macros."""
    current_file = ""
    current_line = 0
    for text in preprocessed.split("\n"):
        if marker := re.match(r'# (\d+) "(.*)"', text):
            current_file = unescape_name(marker[2])
            current_line = int(marker[1])
            continue
        is_here = current_line == line and current_file == file
        if is_here and re.match(r"\s*#pragma omp target\b", text):
            return text
        current_line += 1
    return ""


def evaluate(expression: str, values: Mapping[str, Any]) -> int | None:
    """The value of an integer expression over these variables, or None if it needs anything else."""

    def value_of(node: ast.expr) -> int:
        match node:
            case ast.Constant(int() as number):
                return number
            case ast.Name(name) if isinstance(values.get(name), int | np.integer | np.ndarray):
                return operator.index(np.asarray(values[name]).item())
            case ast.UnaryOp(ast.USub(), operand):
                return -value_of(operand)
            case ast.BinOp(left, ast.Div(), right) if min(value_of(left), value_of(right)) >= 0:
                return value_of(left) // value_of(right)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return int(_OPERATORS[type(op)](value_of(left), value_of(right)))
        raise ValueError

    try:
        text = re.sub(r"\b(\d+)[uUlL]+\b", r"\1", expression.strip())
        return value_of(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, KeyError, ArithmeticError):
        return None
