"""Find the `declare target` variables that mean nothing until the host has given them a value."""

import re

import numpy as np

from redlab.compilers.brackets import up_to
from redlab.compilers.openmp.region_kernel import OpenMPKernel
from redlab.ptx.names import readable_name


def set_by_host(kernel: OpenMPKernel, ir: str, text: str) -> tuple[str, ...]:
    """The symbols of the variables that the region uses, and that only the host gives a value.

    `text` is the source. A variable whose initial value is not all zeros never counts.
    """
    if kernel.is_fortran:
        text = re.sub(r"&\s*\n\s*(!\$omp)?\s*&?", " ", text.lower())
    text = text.replace("\\\n", " ")
    updated = _updated_names(text)
    symbols = []
    for symbol, dtype in kernel.context.types.variables.items():
        variable = kernel.module.variables.get(symbol)
        if variable is None or any(variable.initial or ()):
            continue
        name = readable_name(symbol).rpartition("::")[2]
        # Fortran, unlike C, promises no zeros to a variable that has no initial value.
        is_fortran_scalar = kernel.is_fortran and dtype.type is not np.void
        is_undefined = is_fortran_scalar and not (
            _is_stored(symbol, ir) or _is_initialised(name, text)
        )
        if (is_undefined or name in updated) and _is_used(symbol, kernel.ptx):
            symbols.append(symbol)
    return tuple(symbols)


def _is_used(symbol: str, ptx: str) -> bool:
    """Whether an instruction of the PTX has the variable as an operand."""
    return bool(re.search(rf"^\s*[@a-z][^;/\n]*[\s[]{re.escape(symbol)}[]+;]", ptx, re.M))


def _is_stored(symbol: str, ir: str) -> bool:
    """Whether device code writes the variable."""
    return bool(re.search(rf"(store [^,]*,|atomicrmw|cmpxchg) [^,]*@{re.escape(symbol)}\b", ir))


def _updated_names(text: str) -> set[str]:
    """The variables that `target update to` or `map(always, ...)` sends to the device."""
    names = set()
    for directive in re.findall(r"\bomp\s+target\b.*", text):
        clause = r"\bto\s*\(" if re.search(r"\bupdate\b", directive) else r"\bmap\s*\(\s*always"
        for start in re.finditer(clause, directive):
            items = re.sub(r"[\[(].*?[\])]", "", up_to(directive, start.end(), ")"))
            names |= set(re.findall(r"\w+", items))
    return names


def _is_initialised(name: str, text: str) -> bool:
    return bool(re.search(rf"::.*\b{name}\b(\([^)]*\))?\s*=|\bdata\b.*\b{name}\b", text))
