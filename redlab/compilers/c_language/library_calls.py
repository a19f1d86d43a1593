"""Tie the functions of CUDA's headers that were not inlined, as under `-G`, to the user's line."""

import collections
import functools
from collections.abc import Iterator

from redlab.compilers.c_language.library_headers import is_library_header
from redlab.ptx.syntax import FunctionName, Module, PtxFunction, PtxInstruction, PtxLocation


def attribute_library_calls(module: Module) -> None:
    """Mark each library function that only one of the user's lines leads to as inlined there.

    That includes the compiler's own helpers, such as `__iAtomicAdd`, which have no lines.
    """
    if all(function.is_entry for function in module.functions.values()):
        return
    calls: dict[str, list[tuple[str, PtxLocation | None]]] = collections.defaultdict(list)
    for function in module.functions.values():
        for instruction in _instructions(function):
            for operand in instruction.operands:
                if isinstance(operand, FunctionName):
                    calls[operand.name].append((function.name, instruction.location))
    for name, found in _calling_lines(calls).items():
        caller = found.pop() if len(found) == 1 else None
        if caller and name in module.functions:
            for instruction in _instructions(module.functions[name]):
                if (place := instruction.location) is None:
                    instruction.location = caller if name.startswith("__") else None
                elif _users_line(place) is None:
                    instruction.location = PtxLocation(place.file, place.line, caller)


def _instructions(function: PtxFunction) -> Iterator[PtxInstruction]:
    return (statement for statement in function.body if isinstance(statement, PtxInstruction))


def _calling_lines(
    calls: dict[str, list[tuple[str, PtxLocation | None]]],
) -> dict[str, set[PtxLocation | None]]:
    """For each function, up to two of the user's lines that lead to it.

    None stands for a call that no line of the user's leads to.
    """
    lines: dict[str, set[PtxLocation | None]] = {name: set() for name in calls}
    inheriting: dict[str, list[str]] = collections.defaultdict(list)  # by their caller
    pending: list[tuple[str, PtxLocation | None]] = []
    for name, sites in calls.items():
        for caller, location in sites:
            if (line := _users_line(location)) or caller not in calls:
                pending.append((name, line))
            else:
                inheriting[caller].append(name)
    while pending:
        name, line = pending.pop()
        if len(lines[name]) < 2 and line not in lines[name]:
            lines[name].add(line)
            pending += [(callee, line) for callee in inheriting[name]]
    return lines


_is_library = functools.lru_cache(maxsize=1024)(is_library_header)


def _users_line(location: PtxLocation | None) -> PtxLocation | None:
    while location and _is_library(location.file):
        location = location.caller
    return location and PtxLocation(location.file, location.line)
