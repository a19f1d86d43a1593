"""Read the lower bounds of a Fortran allocatable from the `allocate` statement in its file."""

import re

from redlab.compilers.brackets import items_of, up_to
from redlab.compilers.openmp.clauses import evaluate


def lower_bounds_in(text: str, line: int) -> dict[str, tuple[str, ...]]:
    """For each allocated array, an expression for the lower bound of each axis.

    The last `allocate` above `line` counts. If there is none, one further down does.
    """
    lines = [each.partition("!")[0] for each in text.lower().split("\n")]
    above = _joined(lines[:line])
    below = _joined(lines[line:])
    constants = _constants(f"{above}\n{below}")
    bounds = {}
    for part in (below, above):
        for statement in re.finditer(r"\ballocate\s*\(", part):
            for item in items_of(up_to(part, statement.end(), ")").rpartition("::")[2]):
                if array := re.fullmatch(r"(\w+)\s*\((.*)\)", item):
                    axes = items_of(array[2])
                    bounds[array[1]] = tuple(_lower_bound(axis, constants) for axis in axes)
    return bounds


def _joined(lines: list[str]) -> str:
    return re.sub(r"&\s*\n\s*&?", "", "\n".join(lines))


def _constants(text: str) -> dict[str, int]:
    constants: dict[str, int] = {}
    for declaration in re.findall(r"\bparameter\b(.*)", text):
        for name, expression in re.findall(r"(\w+)\s*=\s*([^,)]+)", declaration):
            if (value := evaluate(expression, constants)) is not None:
                constants[name] = value
    return constants


def _lower_bound(axis: str, constants: dict[str, int]) -> str:
    lower = up_to(axis, 0, ":")
    # No argument can give the result of a function, or a member, so such a bound is taken for 1.
    if lower == axis or re.search(r"\w\s*\(|%", lower):
        return "1"
    return re.sub(r"[a-z]\w*", lambda name: str(constants.get(name[0], name[0])), lower.strip())
