"""`symbols=`: set a module's `__constant__` and `__device__` variables, by their source names."""

import functools
import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from redlab.compilers.c_language.c_values import named_array, struct_of, table_of
from redlab.compilers.c_language.type_checks import (
    fits_either_sign,
    has_same_meaning,
    integer_bits,
    require_elements,
)
from redlab.compilers.kernel import Kernel
from redlab.errors import RedlabError
from redlab.model.declared_types import signless_type
from redlab.model.empty_arrays import undefined_bytes
from redlab.model.launch import Shape
from redlab.model.launch_arguments import POINTER_BYTES, StructArgument, Symbol
from redlab.model.tensors import as_array, is_float
from redlab.model.typed_input import suggestion
from redlab.ptx.names import demangle, readable_name
from redlab.ptx.syntax import Variable

_MAX_LISTED = 40  # variables in one message


def _require_symbols(symbols: object) -> Mapping[str, Any]:
    if symbols is None:
        return {}
    if not isinstance(symbols, Mapping) or not all(isinstance(name, str) for name in symbols):
        raise RedlabError(f"symbols must be a dict from names to arrays, not {symbols!r:.60}")
    return symbols


def bind_symbols(kernel: Kernel, symbols: object) -> list[Symbol]:
    bound: dict[str, Symbol] = {}
    for name, value in _require_symbols(symbols).items():
        variable = _find(kernel, name)
        if variable.name in bound:
            raise RedlabError(f"symbols names the variable {readable_name(variable.name)} twice")
        value = as_array(value, f"symbol {name}")
        declared = _declared_type(kernel, variable, value)
        bound[variable.name] = _bind(name, variable, declared, value, kernel.is_fortran)
    if missing := [readable_name(name) for name in kernel.required_symbols if name not in bound]:
        raise RedlabError(
            f"{kernel.name} uses {', '.join(missing)}, which only the host sets; give each a value"
            " with symbols=, or --symbol at the shell"
        )
    return list(bound.values())


def symbols_by_launch(symbols: object) -> Callable[[Kernel, Shape], list[Symbol]]:
    """A function that gives the symbols for each launch of a sweep.

    A dict is read only once, so that no launch starts from the results of another.
    """
    if callable(symbols):
        return lambda kernel, shape: bind_symbols(kernel, symbols(shape.grid, shape.block))
    _require_symbols(symbols)
    bind_once = functools.cache(lambda kernel: bind_symbols(kernel, symbols))
    return lambda kernel, shape: bind_once(kernel)


def _find(kernel: Kernel, wanted: str) -> Variable:
    variables = {
        symbol: variable
        for symbol, variable in kernel.module.variables.items()
        if variable.space in ("const", "global") and not symbol.startswith("$")
    }
    if wanted in variables:
        return variables[wanted]
    names = {symbol: demangle(symbol) for symbol in variables}
    matches = [symbol for symbol, name in names.items() if name == wanted]
    matches = matches or [symbol for symbol, name in names.items() if name.endswith(f"::{wanted}")]
    if len(matches) == 1:
        return variables[matches[0]]
    if matches:
        choices = ", ".join(names[symbol] for symbol in matches)
        raise RedlabError(f"several variables are named {wanted!r}; choose one of: {choices}")
    own = [name for name in names.values() if not name.startswith(("cuda::", "thrust::", "__"))]
    raise RedlabError(
        f"{kernel.name}'s module has no __constant__ or __device__ variable {wanted!r}"
        f"{suggestion(wanted, own)}; it has {', '.join(own[:_MAX_LISTED]) or 'none'}"
    )


def _declared_type(kernel: Kernel, variable: Variable, value: Any) -> np.dtype | None:
    """A variable's type. For a scalar the PTX often says enough, which spares a debug build."""
    if variable.is_array or variable.type[0] not in "usf":
        return kernel.context.types.variables.get(variable.name)
    if variable.type[0] == "f":
        return np.dtype(f"f{variable.size}")
    integer = signless_type(variable.size)  # or a pointer
    is_alike = isinstance(value, np.ndarray) and has_same_meaning(value.dtype, integer)
    if is_alike or fits_either_sign(value, variable.size):
        return integer
    return kernel.context.types.variables.get(variable.name, integer)


def _bind(
    name: str, variable: Variable, declared: np.dtype | None, value: Any, is_fortran: bool
) -> Symbol:
    if isinstance(value, tuple):
        return Symbol(
            variable.name, struct_of(name, value, variable.size, variable.align, declared)
        )
    if isinstance(value, list):
        return Symbol(variable.name, _pointers(name, variable, declared, value))
    is_scalar = isinstance(value, np.generic | numbers.Real)
    _, array = named_array(name, _scalar(name, declared, value) if is_scalar else value)
    if is_fortran:
        array = array.T  # its first axis is the fastest
    if declared is not None:
        require_elements(f"symbol {name} holds", array.dtype, declared)
    if array.nbytes > variable.size:
        raise RedlabError(
            f"symbol {name} has {variable.size:,} bytes, but its {array.dtype} value has {array.nbytes:,}"
        )
    undefined = undefined_bytes(array)
    is_only_result = undefined is not None and undefined.all()
    content = StructArgument(b"" if is_only_result else array.tobytes())
    has_result = array.flags.writeable and not is_scalar
    return Symbol(variable.name, content, (name, array) if has_result else None)


def _scalar(name: str, declared: np.dtype | None, value: Any) -> np.ndarray:
    if declared is not None and declared.type is not np.void:
        if declared.kind in "iub" and isinstance(value, numbers.Integral):
            return integer_bits(f"symbol {name} holds", value, declared)
        if not isinstance(value, np.generic):
            if not is_float(declared):
                raise RedlabError(f"symbol {name} holds {declared}, which {value!r} is not")
            with np.errstate(over="ignore"):
                return np.array(float(value), declared)
    if isinstance(value, np.generic):
        return np.asarray(value)
    raise RedlabError(f"symbol {name} takes a NumPy array or scalar, not {value!r}")


def _pointers(
    name: str, variable: Variable, declared: np.dtype | None, items: list[Any]
) -> StructArgument:
    """The content of a variable that is itself a table of pointers."""
    table = table_of(name, items, declared)
    if len(table.content) > variable.size:
        room = variable.size // POINTER_BYTES
        raise RedlabError(f"symbol {name} has room for {room} pointers, not {len(items)}")
    return table
