"""Name the parameters that flang's debug information leaves out, from its MLIR.

flang passes a variable twice if it is both mapped and reduced. It also passes a nameless copy of
each variable that an array's bounds are made of, such as the `n` of `a(0:n)`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np


class MapEntry(NamedTuple):
    """One of the variables that a target region maps."""

    name: str  # empty if it cannot be traced
    is_copy: bool = False  # whether it is the copy of a variable in an array's bounds
    dtype: np.dtype | None = None  # known only for such a copy


def entries_for(mlir: str, names: Sequence[str | None]) -> list[MapEntry] | None:
    """An entry for each parameter, from the region whose maps fit the known `names`."""
    fitting = [
        (len(entries), aligned)
        for entries in _regions(mlir)
        if (aligned := _aligned(entries, names)) is not None
    ]
    return min(fitting, key=lambda pair: pair[0])[1] if fitting else None


def _aligned(entries: list[MapEntry], names: Sequence[str | None]) -> list[MapEntry] | None:
    """The entries that match the parameters, in order, or None if some parameter has none.

    Entries may be skipped: a variable that lives on the device, or is part of another, is mapped
    but not passed.
    """
    rest = iter(entries)
    aligned = []
    for name in names:
        if name:
            fitting = (entry for entry in rest if entry.name == name and not entry.is_copy)
        else:
            fitting = (entry for entry in rest if entry.is_copy or entry.name in names)
        if (entry := next(fitting, None)) is None:
            return None
        aligned.append(entry)
    return aligned


def _regions(mlir: str) -> Iterator[list[MapEntry]]:
    for function in re.split(r"^  llvm\.func ", mlir, flags=re.M):
        for target in re.finditer(r"omp\.target [^\n]*", function):
            lists = re.findall(r"(?:has_device_addr|map_entries)\(([^:]*):", target[0])
            maps = re.findall(r"(%\w+) ->", " ".join(reversed(lists)))
            yield [_entry(function[: target.start()], value) for value in maps]


def _last(pattern: str, text: str) -> str:
    """The last match, or "". Regions reuse the names of values, so the nearest definition counts."""
    return ["", *re.findall(pattern, text)][-1]


def _entry(before: str, value: str) -> MapEntry:
    definition = _last(rf"{value} = omp\.map\.info (.*)", before)
    name = _last(r'\bname = "([^"]*)"', definition)
    copy = re.match(r"var_ptr\((%\w+) : !llvm\.ptr, i(\d\d|8)\).*capture\(ByCopy\)", definition)
    if name or not copy:
        return MapEntry(name)
    return MapEntry(_origin(before, copy[1]), True, np.dtype(f"i{int(copy[2]) // 8}"))


def _origin(before: str, value: str) -> str:
    """The name of the variable that a value is a plain copy of, or ""."""
    seen = set()
    while value and value not in seen:
        seen.add(value)
        definition = _last(rf"{value}(?: =|:) ([^%\n]*(?:%\w+[^%\n]*)?)", before)
        if value.startswith("%arg"):
            definition = definition.partition("%")[0]
        local_name = _last(r'bindc_name = "(\w+)"', definition)
        global_name = _last(r"@_Q\w*E([a-z]\w*)", definition)
        if name := local_name or global_name:
            return name
        if definition.startswith("llvm.alloca"):
            value = _last(rf"llvm\.store (%\w+), {value} ", before)
        else:
            value = _last(r"^llvm\.load (%\w+)", definition)
    return ""
