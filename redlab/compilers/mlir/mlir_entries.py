"""Choose among the kernels of an MLIR file, which may come from several modules and launches."""

import collections
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from redlab._support.source_text import SourceText
from redlab.compilers.entries import choose_entry, undecided
from redlab.compilers.mlir.mlir_text import OutlinedLaunch
from redlab.ptx.names import readable_name


class Candidate(NamedTuple):
    module: str
    symbol: str
    ptx: SourceText  # of its module
    name: str = ""  # a name that no other kernel of the file has


def choose_kernel(
    kernels: Sequence[Candidate],
    launches: Mapping[str, OutlinedLaunch],
    wanted: str | None,
    file: str,
) -> Candidate:
    """The kernel that `wanted` names. `launches` has the outlined launches, by their modules."""
    symbols = [kernel.symbol for kernel in kernels]
    are_symbols_unique = len(set(symbols)) == len(symbols)
    names_module = "::" in (wanted or "")
    if are_symbols_unique and not (launches or names_module):
        symbol = choose_entry(symbols, wanted, file)
        return kernels[symbols.index(symbol)]._replace(name=readable_name(symbol))
    kernels = _named(kernels, launches)
    key = (wanted or "").replace("@", "").replace(" ", "")
    # Outlining numbers the modules of one function's launches, but gives their kernels one name.
    matches = [kernel for kernel in kernels if kernel.module == key and key in launches]
    matches = matches or [k for k in kernels if not key or key in _aliases(k, launches)]
    if len(matches) == 1:
        return matches[0]
    problem = "several entries" if matches else "no entry"
    names = [kernel.name for kernel in matches or kernels]
    raise undecided(file, problem, wanted, names, are_matches=bool(matches))


def _named(kernels: Sequence[Candidate], launches: Mapping[str, OutlinedLaunch]) -> list[Candidate]:
    """The kernels, each named by the first of its aliases that no other kernel has."""
    counts = collections.Counter(alias for k in kernels for alias in set(_aliases(k, launches)))
    return [
        kernel._replace(name=next(a for a in _aliases(kernel, launches) if counts[a] == 1))
        for kernel in kernels
    ]


def _aliases(kernel: Candidate, launches: Mapping[str, OutlinedLaunch]) -> list[str]:
    qualified = f"{kernel.module}::{kernel.symbol}"
    if (launch := launches.get(kernel.module)) is None:
        return [kernel.symbol, qualified]
    place = f"{launch.function}:{launch.line}"
    return [kernel.symbol, place, qualified, launch.function, str(launch.line)]
