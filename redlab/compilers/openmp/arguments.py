"""Turn mapped variables into a target region's parameters, as libomptarget does at a launch."""

import numbers
import re
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from redlab.compilers.c_language.c_values import is_pointer, named_array, pointer_to
from redlab.compilers.c_language.type_checks import (
    integer_bits,
    require_elements,
    require_memory_order,
)
from redlab.compilers.kernel import Kernel
from redlab.compilers.openmp.clauses import Map, evaluate
from redlab.compilers.openmp.environments import (
    DEVICE_ENVIRONMENT,
    device_environment,
    launch_environment,
)
from redlab.compilers.openmp.mapping import in_direction, is_aliased, section_of
from redlab.compilers.openmp.region_kernel import OpenMPKernel
from redlab.compilers.openmp.variables import MappedVariable, Passing
from redlab.errors import LaunchError, RedlabError
from redlab.model.declared_types import Pointee, pointer_type
from redlab.model.empty_arrays import empty
from redlab.model.gpus import Gpu
from redlab.model.launch import Shape
from redlab.model.launch_arguments import (
    POINTER_BYTES,
    Argument,
    NamedArray,
    PointerTable,
    StructArgument,
)
from redlab.model.tensors import is_float, with_arrays
from redlab.model.typed_input import suggestion

PASSES_STRIDES = False
TAKES_NAMES = True  # args may be a dict

# From flang's ISO_Fortran_binding.h
_DESCRIPTOR_VERSION = 20240719
_TYPE_CODES = {
    "i1": 7,
    "i2": 8,
    "i4": 9,
    "i8": 10,
    "f2": 25,
    "f4": 27,
    "f8": 28,
    "c8": 34,
    "c16": 35,
}
_OTHER_TYPE = 42


def python_function(kernel: OpenMPKernel) -> None:
    return None


def bind(
    kernel: OpenMPKernel, args: Sequence[Any], shape: Shape, gpu: Gpu
) -> tuple[Kernel, list[Argument]]:
    _require_shape(kernel, shape)
    is_named = len(args) == 1 and isinstance(args[0], Mapping)
    given = _by_name(kernel, args[0]) if is_named else _in_order(kernel, args)
    values = _with_derived(kernel, {n: with_arrays(v, f"argument {n}") for n, v in given.items()})
    by_address: dict[tuple[str, Passing], Argument] = {}  # one variable may be several parameters
    arguments: list[Argument] = []
    indirect = set()
    for position, variable in enumerate(kernel.variables):
        key = variable.name, variable.passing
        if variable.passing is Passing.ENVIRONMENT:
            argument: Argument = launch_environment(
                kernel.configuration, kernel.runtime_version, shape.blocks
            )
        elif key in by_address:
            argument = by_address[key]
        elif variable.name in values:
            argument = _pack(kernel, variable, values)
        elif position not in kernel.loaded:
            arguments.append(bytes(POINTER_BYTES))
            continue
        elif _has_known_memory(variable):
            argument = variable.name, _unwritten_memory(variable, kernel.is_fortran)
        else:
            indirect.add(position)
            arguments.append(_unwritten_parameter(variable))
            continue
        if variable.passing is not Passing.VALUE:
            by_address[key] = argument
        arguments.append(argument)
    if environment := kernel.module.variables.get(DEVICE_ENVIRONMENT):
        arguments.append(device_environment(gpu, shape.shared_bytes, environment.size))
    return kernel.with_indirect(frozenset(indirect)), arguments


def _with_derived(kernel: OpenMPKernel, values: dict[str, Any]) -> dict[str, Any]:
    """The values, with the extents of their arrays and the values of the clauses added."""
    for variable in kernel.variables:
        array, axis = variable.extent_of or ("", 0)
        if variable.name not in values and is_pointer(values.get(array)):
            values[variable.name] = _extent(kernel, named_array(array, values[array]), axis)
    for variable in kernel.variables:
        is_wanted = variable.is_clause and variable.name not in values
        if is_wanted and (value := evaluate(variable.name, values)) is not None:
            values[variable.name] = value
    return values


def _has_known_memory(variable: MappedVariable) -> bool:
    is_sized = variable.dtype is not None and None not in variable.shape
    return variable.passing is Passing.ADDRESS and is_sized


def _unwritten_memory(variable: MappedVariable, is_fortran: bool) -> np.ndarray:
    shape = variable.shape or (1,)
    return empty(shape[::-1], variable.dtype).T if is_fortran else empty(shape, variable.dtype)


def _unwritten_parameter(variable: MappedVariable) -> NamedArray:
    """The eight bytes of a value or a pointer that was left out."""
    is_typed = variable.passing is Passing.VALUE and variable.dtype is not None
    dtype = np.dtype(variable.dtype if is_typed else np.uint64)
    return variable.name, empty(max(POINTER_BYTES // dtype.itemsize, 1), dtype)


def _is_mapped_too(kernel: OpenMPKernel, copy: MappedVariable) -> bool:
    """Whether a variable that is passed by value, as an array's bound, is also passed by address."""
    return any(v.name == copy.name and v.passing is Passing.ADDRESS for v in kernel.variables)


def _require_shape(kernel: OpenMPKernel, shape: Shape) -> None:
    teams = kernel.configuration.max_teams
    threads = kernel.configuration.max_threads
    if shape.grid[1:] != (1, 1) or shape.block[1:] != (1, 1):
        raise LaunchError(
            "OpenMP's teams and threads have one dimension each,"
            f" not grid {shape.grid} and block {shape.block}"
        )
    if teams and shape.blocks > teams:
        raise LaunchError(
            f"{kernel.name} runs in at most {teams:,} team{'s' * (teams > 1)}, not {shape.blocks:,};"
            " its teams construct and num_teams clause decide that"
        )
    if threads and shape.block_threads > threads:
        raise LaunchError(
            f"{kernel.name} is compiled for at most {threads:,} threads a team, not"
            f" {shape.block_threads:,}; give its directive thread_limit({shape.block_threads})"
        )


def _by_name(kernel: OpenMPKernel, given: Mapping[Any, Any]) -> dict[str, Any]:
    values = {str(name).lower() if kernel.is_fortran else str(name): given[name] for name in given}
    # A variable that only a clause or a bound mentions is no parameter, but gives its value.
    expressions = [variable.name for variable in kernel.variables if variable.is_clause]
    expressions += [side for clause in kernel.maps.values() for side in clause.bounds or ()]
    expressions += [bound for bounds in kernel.lower_bounds.values() for bound in bounds]
    mentioned = re.findall(r"[A-Za-z_]\w*", " ".join(expressions))
    for name in values.keys() - {*mentioned, *(variable.name for variable in kernel.variables)}:
        hint = suggestion(name, list(kernel.parameter_names))
        raise RedlabError(f"there is no mapped variable {name!r}{hint}: {kernel.signature}")
    return values


def _in_order(kernel: OpenMPKernel, args: Sequence[Any]) -> dict[str, Any]:
    """Name positional arguments. Each goes to the first free variable that can take it.

    If there are more arguments than mapped variables, they stand for the kernel's own parameters.
    """
    free = kernel.mapped
    if len(args) > len(free):
        free = [v for v in kernel.variables if v.passing is not Passing.ENVIRONMENT]
    values: dict[str, Any] = {}
    for number, value in enumerate(args, start=1):
        if (variable := next((v for v in free if _can_take(v, value)), None)) is None:
            what = "a number" if _is_number(value) else "an array"
            raise RedlabError(
                f"no variable is left for argument {number}, {what}: {kernel.signature}"
            )
        values.setdefault(variable.name, value)
        free.remove(variable)
    return values


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Number | np.generic)


def _can_take(variable: MappedVariable, value: object) -> bool:
    return not variable.shape if _is_number(value) else variable.passing is not Passing.VALUE


def _pack(kernel: OpenMPKernel, variable: MappedVariable, values: Mapping[str, Any]) -> Argument:
    name = variable.name
    value = values[name]
    if variable.passing is Passing.VALUE and _is_mapped_too(kernel, variable):
        value = np.ravel(value)[0]
    if not _can_take(variable, value):
        wanted = "a number" if variable.passing is Passing.VALUE else "an array"
        raise RedlabError(f"{variable} takes {wanted}, not {type(value).__name__}")
    if value is None:
        return bytes(POINTER_BYTES)
    if _is_number(value):
        scalar = _scalar(variable, value)
        if variable.passing in (Passing.VALUE, Passing.UNKNOWN):
            return scalar.tobytes().ljust(POINTER_BYTES, b"\0")
        value = scalar.reshape(1 if variable.passing is Passing.ADDRESS else ())
    if isinstance(value, tuple | list):
        items = [value] if isinstance(value, tuple) else value
        return pointer_to(name, items, pointer_type(Pointee(variable.dtype)))
    _, array = named_array(name, value)
    if variable.dtype is not None:
        require_elements(f"{name} holds", array.dtype, variable.dtype)
    clause = kernel.maps.get(name)
    if clause is None or is_aliased(name, array, values):
        clause = Map("tofrom")
    if variable.passing is Passing.DESCRIPTOR:
        return _descriptor(variable, array, clause, _lower_bounds(kernel, variable, values))
    _require_layout(variable, array, kernel.is_fortran)
    return section_of(variable, array, clause, values, kernel.is_fortran)


def _scalar(variable: MappedVariable, value: Any) -> np.ndarray:
    dtype = variable.dtype
    if dtype is None or dtype.type is np.void:
        if not isinstance(value, np.generic | int):
            raise RedlabError(f"the type of {variable.name} is unknown, so pass a NumPy scalar")
        return np.array(value)
    if dtype.kind in "iub" and isinstance(value, numbers.Integral | np.bool_):
        if variable.is_clause and dtype.kind == "b":
            return np.array(bool(value))  # as `if (count)` converts it
        return integer_bits(f"{variable.name} holds", value, dtype).view(dtype)
    if dtype.kind == "c" or (is_float(dtype) and np.isrealobj(value)):
        with np.errstate(over="ignore"):
            return np.array(value, dtype)
    raise RedlabError(f"{variable.name} holds {dtype}, which {value!r:.40} is not")


def _require_layout(variable: MappedVariable, array: np.ndarray, is_fortran: bool) -> None:
    """Raise unless an array lies in memory as the region expects. A flat array fits any shape."""
    name = variable.name
    if not is_fortran:
        require_memory_order(name, array)
    if not (array.flags.c_contiguous or array.flags.f_contiguous):
        raise RedlabError(f"{name} is passed as a bare address, so its array must be contiguous")
    if array.ndim != len(variable.shape) or array.ndim < 2:
        return
    if is_fortran and not array.flags.f_contiguous:
        raise RedlabError(
            f"{name} must be in Fortran's order, but its array is in C's; use np.asfortranarray,"
            " or its .T if its axes are reversed"
        )
    # The slowest axis only decides where the array ends, which the checker sees for itself.
    inner = slice(0, -1) if is_fortran else slice(1, None)
    extents = zip(variable.shape[inner], array.shape[inner], strict=True)
    if any(declared not in (None, given) for declared, given in extents):
        raise RedlabError(f"{variable} cannot take an array of the shape {array.shape}")


def _lower_bounds(
    kernel: OpenMPKernel, variable: MappedVariable, values: Mapping[str, Any]
) -> list[int]:
    expressions = kernel.lower_bounds.get(variable.name, ())
    if len(expressions) != len(variable.shape):
        return [1] * len(variable.shape)
    bounds = []
    for expression in expressions:
        bound = evaluate(expression, values)
        if bound is None:
            raise RedlabError(
                f"{variable.name} is allocated with the lower bound {expression}, whose value is"
                " not known; give its variables by name in args"
            )
        bounds.append(bound)
    return bounds


def _descriptor(
    variable: MappedVariable, array: np.ndarray, clause: Map, lower_bounds: list[int]
) -> PointerTable:
    """Fortran's descriptor of an allocatable, a pointer or an assumed-shape array."""
    name = variable.name
    rank = len(variable.shape)
    stands_for_scalar = rank == 0 and array.size == 1
    if array.ndim != rank and not stands_for_scalar:
        raise RedlabError(f"{name} has rank {rank}, but its array has the shape {array.shape}")
    if not array.flags.f_contiguous:
        raise RedlabError(f"{name} must be contiguous in Fortran's order; use np.asfortranarray")
    code = _TYPE_CODES.get(array.dtype.str[1:], _OTHER_TYPE)
    # The base address, the element's size, the version, the rank, the type, and two bytes of flags
    content = struct.pack("<QqiBbBB", 0, array.itemsize, _DESCRIPTOR_VERSION, rank, code, 0, 0)
    stride = array.itemsize
    for lower_bound, extent in zip(lower_bounds, array.shape[:rank], strict=True):
        content += struct.pack("<qqq", lower_bound, extent, stride)
        stride *= extent
    memory = f"{name}_descriptor", np.zeros(len(content) // POINTER_BYTES, np.uint64)
    return PointerTable(
        memory, StructArgument(content, ((0, (name, in_direction(array, clause))),))
    )


def _extent(kernel: OpenMPKernel, given: NamedArray, axis: int) -> int:
    name, array = given
    variable = next(variable for variable in kernel.variables if variable.name == name)
    # C does not describe the first axis of `double (*a)[m]`.
    rank = len(variable.shape)
    has_rank = array.ndim == rank if kernel.is_fortran else array.ndim >= rank
    if not has_rank:
        raise RedlabError(
            f"{name} has rank {rank}, and its extents come from its array,"
            f" which has the shape {array.shape}"
        )
    return array.shape[axis if kernel.is_fortran else -1 - axis]
