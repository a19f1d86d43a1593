"""Kernels from PTX text, and their arguments: an array is a pointer, a scalar is converted."""

import functools
import math
import numbers
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from redlab._support.source_text import PathOrText, SourceText, read_source
from redlab.compilers.c_language.c_values import (
    is_pointer,
    pointer_to,
    require_native_order,
    struct_of,
)
from redlab.compilers.c_language.cpp_declarations import shape_of_array
from redlab.compilers.c_language.type_checks import fits_either_sign, require_elements, require_fit
from redlab.compilers.kernel import Kernel, make_kernel, parse_all, types_from
from redlab.errors import ArgumentTypeError, RedlabError
from redlab.model.declared_types import DeclaredTypes, range_of, target_of
from redlab.model.gpus import Gpu
from redlab.model.launch import Shape
from redlab.model.launch_arguments import POINTER_BYTES, Argument, PointerTable
from redlab.model.tensor_maps import MAP_BYTES, TensorMap, as_struct
from redlab.model.tensors import is_float
from redlab.ptx.names import readable_name
from redlab.ptx.syntax import Variable

PASSES_STRIDES = False


def load_ptx(source: PathOrText, entry: str | None = None) -> Kernel:
    """Load a kernel from PTX.

    Args:
        source: A path, or the text itself (a string with a newline or a brace).
        entry: The kernel's name, if there are several.
    """
    given = read_source(source, "<ptx>")
    kernel = make_kernel([given], entry)
    kernel.context.describe_types = functools.partial(
        _types, given, kernel.entry, kernel.context.texts
    )
    return kernel


def _types(source: SourceText, entry: str, texts: dict[str, list[str]]) -> DeclaredTypes:
    """The types that a debug build describes, or else the arrays' shapes from the C++ source."""
    types = types_from(source.text, (source,), entry)
    module = parse_all((source,))
    files = (
        lines for file, lines in texts.items() if file != source.name and not file.endswith(".py")
    )
    text = "\n".join(line for lines in files for line in lines)
    for variable in module.all_variables if text else ():
        if variable.name in types.variables or not variable.size:
            continue
        shape = shape_of_array(text, readable_name(variable.name).rpartition("::")[2])
        if shape and variable.size % math.prod(shape) == 0:
            element = f"V{variable.size // math.prod(shape)}"
            types.variables[variable.name] = np.dtype((element, shape))
    return types


def bind(
    kernel: Kernel, args: Sequence[object], shape: Shape, gpu: Gpu
) -> tuple[Kernel, list[Argument]]:
    kernel = kernel.for_gpu(gpu)
    return kernel, pack_arguments(kernel, args)


def python_function(kernel: Kernel) -> None:
    return None


def require_count(kernel_name: str, wanted: int, given: int, names: Sequence[str] = ()) -> None:
    if wanted != given:
        noun = "argument" if wanted == 1 else "arguments"
        listing = f": {', '.join(names)}" if names else ""
        raise RedlabError(f"{kernel_name} takes {wanted} {noun}, not {given}{listing}")


def pack_arguments(kernel: Kernel, args: Sequence[object]) -> list[Argument]:
    parameters = parameters_of(kernel)
    require_count(kernel.name, len(parameters), len(args))
    names = kernel.parameter_names
    packed = []
    for position, (parameter, value) in enumerate(zip(parameters, args, strict=True)):
        name = names[position] if len(names) == len(args) else f"arg{position}"
        declared = _declared_type(kernel, position, parameter, value)
        packed.append(pack_value(name, parameter, value, declared))
    return packed


def parameters_of(kernel: Kernel) -> list[Variable]:
    return [p for p in kernel.module.functions[kernel.entry].parameters if isinstance(p, Variable)]


def _declared_type(
    kernel: Kernel, position: int, parameter: Variable, value: Any
) -> np.dtype | None:
    """A parameter's declared type, looked up only where it can matter, as that may compile."""
    spelled = kernel.spelled_types.get(position)
    if spelled is not None and not isinstance(value, tuple) and _is_complete(spelled):
        return spelled
    is_same_in_any_type = (
        value is None
        or isinstance(value, bytes | TensorMap)
        or (parameter.type[0] == "f" and not parameter.is_array)
        or (parameter.type[0] in "us" and fits_either_sign(value, parameter.size))
    )
    return (
        spelled if is_same_in_any_type else kernel.context.types.parameters.get(position, spelled)
    )


def _is_complete(dtype: np.dtype) -> bool:
    """Whether all that a pointer leads to is known."""
    target = target_of(dtype)
    return target is None or (target.dtype is not None and _is_complete(target.dtype))


def pack_value(name: str, parameter: Variable, value: Any, declared: np.dtype | None) -> Argument:
    """Turn a value into a parameter. `declared` is its type in the source, where that is known."""
    if isinstance(value, TensorMap):
        return _tensor_map(name, parameter, value)
    if parameter.is_array:
        return _struct(name, parameter, value, declared)
    if declared is None or declared.type is np.void:
        return _untyped(name, parameter, value)
    if target_of(declared):
        return _pointer(name, value, declared)
    holds_address = declared.kind in "iu" and 2**63 in range_of(declared)
    if holds_address and (value is None or is_pointer(value)):
        return _untyped(name, parameter, value)  # as a uintptr_t does
    if is_float(declared):
        if isinstance(value, int) and abs(value) > sys.float_info.max:
            raise ArgumentTypeError(
                f"argument {name} is {declared}, which its integer does not fit"
            )
        if _is_real(value):
            return _float(value, declared)
    elif isinstance(value, numbers.Integral | np.bool_):
        require_fit(f"argument {name} is", value, declared)
        return _integer(value, parameter.size)
    elif _is_narrow_float(value) and value.itemsize == declared.itemsize:
        return value.tobytes()  # its bits
    cure = "pass a number" if is_float(declared) else "pass an integer"
    raise _mismatch(name, declared.name, value, cure)


def _tensor_map(name: str, parameter: Variable, value: TensorMap) -> Argument:
    """Pass a map by value, or else as a pointer to a copy in global memory."""
    content = as_struct(name, value)
    if parameter.size == MAP_BYTES:
        return content
    if parameter.size != POINTER_BYTES or parameter.type[0] == "f":
        raise ArgumentTypeError(
            f"argument {name} has {parameter.size} bytes, so it is no tensor map and no pointer to one"
        )
    return PointerTable((f"{name}.map", np.zeros(MAP_BYTES, np.uint8)), content)


def _pointer(name: str, value: Any, declared: np.dtype) -> Argument:
    if is_pointer(value):
        return pointer_to(name, value, declared)
    if value is None or (isinstance(value, numbers.Integral) and value == 0):
        return bytes(POINTER_BYTES)
    raise _mismatch(name, "a pointer", value, "pass an array, a list for a table, or None")


def _untyped(name: str, parameter: Variable, value: Any) -> Argument:
    """Pack a value for bare PTX, which tells neither pointers from integers nor signed from
    unsigned.
    """
    kind = parameter.type
    size = parameter.size
    takes_bits = size == 8 and kind[0] != "f"
    if is_pointer(value):
        if takes_bits:
            return pointer_to(name, value)
    elif value is None and takes_bits:
        return bytes(8)
    elif isinstance(value, numbers.Integral | np.bool_) and kind[0] != "f":
        if not -(2 ** (8 * size - 1)) <= int(value) < 2 ** (8 * size):
            raise RedlabError(f"argument {name} is {value}, which does not fit .{kind}")
        return _integer(value, size)
    elif _is_narrow_float(value) and value.itemsize == size and kind[0] != "f":
        return value.tobytes()
    elif _is_real(value) and kind[0] in "fb" and size in (2, 4, 8):
        return _float(value, np.dtype(f"f{size}"))
    raise _mismatch(name, f".{kind}", value)


def _struct(name: str, parameter: Variable, value: Any, declared: np.dtype | None) -> Argument:
    """Pack a struct that is passed by value. CUDA's narrow floats are such, and take any real
    number.
    """
    if isinstance(value, tuple):
        return struct_of(name, value, parameter.size, parameter.align, declared)
    is_narrow_float = declared is not None and is_float(declared)
    if is_narrow_float and _is_real(value) and not isinstance(value, np.integer):
        return _float(value, declared)
    content = value.tobytes() if isinstance(value, np.generic) else value
    if not (isinstance(content, bytes) and len(content) == parameter.size):
        wanted = f"a struct of {parameter.size} bytes"
        raise _mismatch(name, wanted, value, "pass a tuple of its members")
    if isinstance(value, np.generic):
        require_native_order(name, value.dtype)
        if declared is not None:
            require_elements(f"argument {name} holds", value.dtype, declared)
    return content


def _integer(value: Any, size: int) -> bytes:
    return (int(value) % 2 ** (8 * size)).to_bytes(size, "little")


def _float(value: Any, dtype: np.dtype | None) -> bytes:
    with np.errstate(over="ignore"):
        return np.array(value if isinstance(value, np.floating) else float(value), dtype).tobytes()


def _is_narrow_float(value: Any) -> bool:
    """Whether it is one of the floats of ml_dtypes, which Python does not count as real numbers."""
    is_scalar = isinstance(value, np.generic) and not isinstance(value, numbers.Real)
    return is_scalar and is_float(value.dtype)


def _is_real(value: Any) -> bool:
    return isinstance(value, numbers.Real) or _is_narrow_float(value)


def _mismatch(name: str, wanted: str, value: Any, cure: str = "") -> RedlabError:
    given = "an array" if isinstance(value, np.ndarray) else type(value).__name__
    return ArgumentTypeError(f"argument {name} must be {wanted}, not {given}{cure and '; '}{cure}")
