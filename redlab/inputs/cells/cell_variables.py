"""The variables that cell magics bind kernels to, and when they are unbound again."""

import collections
import keyword
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from redlab.compilers.kernel import Kernel
from redlab.errors import EntryError
from redlab.inputs.cells.running_cell import MagicCell
from redlab.ptx.names import signature_of


@dataclass(frozen=True)
class _Binding:
    kernel: Any  # or a whole program's run, or None if its compiler was missing
    cell: MagicCell
    is_named: bool  # whether the magic's line gave the variable's name


class CellVariables:
    """The kernels that the magics have put in a notebook's namespace."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._bindings: dict[str, _Binding] = {}

    def bind(self, kernels: Mapping[str, Any], cell: MagicCell, *, is_named: bool) -> list[str]:
        """Bind a cell's kernels. Unbind those that have gone from its text, and return their names.

        A name that the user gave stays, so that one cell can make variants to compare.
        """
        gone = self._unbind(
            lambda variable, old: (
                _is_same(old.cell, cell) and not old.is_named and variable not in kernels
            )
        )
        self._namespace.update(kernels)
        for variable, kernel in kernels.items():
            self._bindings[variable] = _Binding(kernel, cell, is_named)
        return gone

    def unbind_stale(self, cell: MagicCell, name: str) -> list[str]:
        """For a cell that has failed: unbind what it bound before, and what it would have bound."""
        meant = set() if name else _names_defined(cell)
        rewritten = [
            old
            for old in self._bindings.values()
            if old.cell.magic == cell.magic and not old.is_named
            if old.kernel and _stem(old.kernel) in meant
        ]
        # Where the front end does not tell cells apart, a kernel's name shows which one this was.
        earlier_runs = [old.cell for old in rewritten if old.cell.identity is None]

        def is_stale(variable: str, old: _Binding) -> bool:
            is_own = _is_same(old.cell, cell) or old.cell in earlier_runs
            return is_own or variable == name or old in rewritten

        return self._unbind(is_stale)

    def _unbind(self, is_chosen: Callable[[str, _Binding], bool]) -> list[str]:
        unbound = []
        for variable, old in list(self._bindings.items()):
            if is_chosen(variable, old):
                del self._bindings[variable]
                # The user may since have put something else there.
                if variable in self._namespace and self._namespace[variable] is old.kernel:
                    del self._namespace[variable]
                    unbound.append(variable)
        return unbound


def _is_same(first: MagicCell, second: MagicCell) -> bool:
    return first.identity is not None and first.identity == second.identity


def _names_defined(cell: MagicCell) -> set[str]:
    """The names that a cell's kernels may have. The text does not compile, so this is generous."""
    text = cell.source.text
    names = set(re.findall(r"([\w$]+)\s*\(", text))
    names |= set(re.findall(r"(?:@|\b(?:entry|subroutine)\s+)([\w$]+)", text, re.IGNORECASE))
    if cell.magic == "mlir":  # a gpu.launch is named after its function
        names |= {f"{name}_kernel" for name in names}
    if cell.magic == "openmp":  # Fortran's names are in lower case, and its program is "main"
        names |= {name.lower() for name in names}
        if re.search(r"^\s*program\s", text, re.IGNORECASE | re.MULTILINE):
            names.add("main")
    return names


def name_variables(kernels: Mapping[str, Kernel], name: str, place: str) -> dict[str, str]:
    """The entry that each variable gets, of kernels by their entries. `name` is the user's choice."""
    entries = _own_names(kernels)
    if not name:
        return entries
    if len(kernels) == 1:
        return {name: next(iter(kernels))}
    if name in entries:
        return {name: entries[name]}
    raise EntryError(
        f"{place} has several kernels, and {name} can hold only one: {', '.join(kernels)}\n"
        "help: choose one with --entry, or give no name to bind each under its own"
    )


def _own_names(kernels: Mapping[str, Kernel]) -> dict[str, str]:
    stems = collections.Counter(map(_stem, kernels.values()))
    seen: collections.Counter[str] = collections.Counter()
    entries: dict[str, str] = {}
    for entry, kernel in kernels.items():
        stem = _stem(kernel)
        seen[stem] += 1
        if stems[stem] == 1:
            variable = _identifier(stem)
        elif re.search(r":\d+$", entry):  # a line's number would change with every edit above it
            variable = _identifier(f"{stem}_{seen[stem]}")
        else:
            variable = _identifier(_readable(entry))
        while variable in entries:
            variable += "_"
        entries[variable] = entry
    return entries


def _stem(kernel: Kernel) -> str:
    """A kernel's name without its namespace, its module, its template's arguments or its line."""
    return re.split(r"<|:\d+$", _readable(kernel.name))[0].rpartition("::")[2]


def _readable(entry: str) -> str:
    """An OpenMP region in a template goes by its symbol, which holds the instance's mangled name."""
    region = re.fullmatch(r"__omp_offloading_0_0_(_Z\w+)_l\d+", entry)
    return signature_of(region[1]).name if region else entry


def _identifier(name: str) -> str:
    word = "_".join(re.findall(r"\w+", name))
    word = word if word.isidentifier() else f"_{word}"
    return f"{word}_" if keyword.iskeyword(word) else word
