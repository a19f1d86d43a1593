"""Show NumPy arrays and tensors to Triton as device pointers, and pack a launch's parameters."""

import inspect
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from triton._utils import canonicalize_dtype
from triton.backends import driver
from triton.runtime.jit import TensorWrapper

from redlab.compilers.c_language.c_values import named_array
from redlab.compilers.c_language.type_checks import require_elements, require_fit
from redlab.compilers.loaded import require_count
from redlab.errors import ArgumentTypeError, RedlabError
from redlab.model import tensors
from redlab.model.arrays import ALIGNMENT, Array, address_of, find_spans
from redlab.model.launch_arguments import POINTER_BYTES, Argument
from redlab.model.tensor_maps import ELEMENTS, MAP_BYTES, TensorLayout, TensorMap, as_struct
from redlab.model.tensors import as_array, as_dtype, is_tensor

SCRATCH = "(scratch)"  # the name of the memory that Triton adds to a launch
_NULL = bytes(POINTER_BYTES)
_FLOATS = {"bf16": "bfloat16", "fp16": "float16", "fp32": "float32", "fp64": "float64"}


def array_of(name: str, value: Any) -> Array | None:
    """The memory of an array, a tensor, or what `triton.reinterpret` made of one."""
    value = value.base if isinstance(value, TensorWrapper) else value
    if not (isinstance(value, np.ndarray) or is_tensor(value)):
        return None
    array = tensors.array_on_device(value)
    if array is None:
        array = as_array(value, f"argument {name}")
    named_array(name, array)
    return array


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """An argument, or the items of a tuple, each with its name."""
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from leaves(f"{name}[{index}]", item)
    else:
        yield name, value


@dataclass
class _Pointer:
    """All that Triton's binder asks of a tensor."""

    dtype: Any
    address: int = 0

    def data_ptr(self) -> int:
        return self.address


class Binder:
    """Triton's binder, given each array at the alignment that it will have in the checker."""

    def __init__(self, function: Any, params: Sequence[Any], binder: Callable[..., Any]) -> None:
        self._name = function.__name__
        self._signature = inspect.signature(function)
        self._constexprs = {param.name for param in params if param.is_constexpr}
        self._binder = binder

    def by_name(self, /, *args: Any, **keywords: Any) -> dict[str, Any]:
        return self._bind(args, keywords).arguments

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        bound = self._bind(args, keywords)
        pointers: list[tuple[_Pointer, Array]] = []
        for name in bound.arguments.keys() - self._constexprs:
            bound.arguments[name] = _with_pointers(name, bound.arguments[name], pointers)
        for span in find_spans([array for _, array in pointers]):
            for pointer, array in (pointers[index] for index in span.members):
                pointer.address = (address_of(array) - span.start) % ALIGNMENT
        options = {name: value for name, value in keywords.items() if name not in bound.arguments}
        return self._binder(*bound.args, **bound.kwargs, **options)

    def _bind(self, args: Sequence[Any], keywords: dict[str, Any]) -> inspect.BoundArguments:
        own = {name: keywords[name] for name in self._signature.parameters if name in keywords}
        try:
            bound = self._signature.bind(*args, **own)
        except TypeError as error:
            raise ArgumentTypeError(f"{self._name}: {error}") from None
        bound.apply_defaults()
        return bound


def _with_pointers(name: str, value: Any, pointers: list[tuple[_Pointer, Array]]) -> Any:
    if isinstance(value, tuple):
        items = [_with_pointers(f"{name}[{i}]", item, pointers) for i, item in enumerate(value)]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    array = array_of(name, value)
    if array is None:
        _require_passable(name, value)
        return value
    dtype = value.dtype if isinstance(value, TensorWrapper) else array.dtype
    try:
        canonicalize_dtype(dtype)
    except KeyError:
        raise ArgumentTypeError(f"argument {name} has dtype {dtype}, which Triton lacks") from None
    pointers.append((_Pointer(dtype), array))
    return pointers[-1][0]


def _require_passable(name: str, value: Any) -> None:
    """Refuse the usual wrong arguments. Triton refuses them too, but does not name the argument."""
    if isinstance(value, np.generic) and not isinstance(value, float):
        remedy = "Triton takes Python's numbers, so pass its .item()"
    elif isinstance(value, list):
        remedy = "pass a tuple or an array"
    elif isinstance(value, str):
        remedy = "declare the parameter as tl.constexpr"
    elif hasattr(value, "__cuda_array_interface__"):
        remedy = "pass a tensor or a NumPy array"
    else:
        return
    raise ArgumentTypeError(f"argument {name} cannot be a {type(value).__name__}: {remedy}")


def parameters(compiled: Any, values: Sequence[Any], blocks: int) -> list[Argument]:
    """The PTX parameters. `values` has an item for each parameter in Python, constexpr or not."""
    signature = compiled.src.signature
    metadata = compiled.metadata
    require_count(compiled.name, len(signature), len(values))
    packed: list[Argument] = []
    tensor_maps = iter(metadata.tensordesc_meta or ())
    for (parameter, kinds), value in zip(signature.items(), values, strict=True):
        for name, kind, item in _typed_leaves(str(parameter), kinds, value):
            if kind.startswith("tensordesc"):
                packed += _descriptor(name, kind, item, next(tensor_maps, None))
            elif kind != "constexpr":
                packed.append(_parameter(name, kind, item))
    # Triton gives every kernel two more pointers, to scratch memory.
    for size in (metadata.global_scratch_size, metadata.profile_scratch_size):
        packed.append((SCRATCH, np.zeros(size * blocks, np.uint8)) if size else _NULL)
    return packed


def _typed_leaves(name: str, kind: Any, value: Any) -> Iterator[tuple[str, str, Any]]:
    if isinstance(kind, tuple):
        for index, pair in enumerate(zip(kind, value, strict=True)):
            yield from _typed_leaves(f"{name}[{index}]", *pair)
    else:
        yield name, kind, value


def _descriptor(name: str, kind: str, descriptor: Any, form: Any) -> list[Argument]:
    """The parameters for a tensor descriptor. `form` is what the compiler asks of its tensor map."""
    if form:
        sizes = [_parameter(name, "i32", size) for size in descriptor.shape]
        strides = [_parameter(name, "i64", stride) for stride in descriptor.strides]
        return [_tensor_map(name, descriptor, form), *sizes, *strides]
    # A GPU without tensor maps gets plain pointers.
    if not hasattr(driver, "expand_signature"):
        raise RedlabError(f"argument {name} is a tensor descriptor, which needs Triton 3.8 here")
    kinds = driver.expand_signature([kind], None, "")
    values = driver.decompose_descriptor(descriptor)
    return [_parameter(name, *pair) for pair in zip(kinds, values, strict=True)]


def _tensor_map(name: str, descriptor: Any, form: Mapping[str, Any]) -> Argument:
    if form.get("is_im2col"):  # the checker runs no instruction that reads one
        return bytes(MAP_BYTES)
    array = array_of(name, descriptor.base)
    if array is None:
        raise ArgumentTypeError(f"the descriptor {name} must have a tensor as its base")
    rounds = getattr(descriptor, "round_f32_to_tf32", False)
    sizes = [int(size) for size in reversed(descriptor.shape)]
    sizes[0] *= 2 if form["fp4_padded"] else 1
    layout = TensorLayout(
        ELEMENTS.index("tf32") if rounds else form["elem_type"],
        tuple(sizes),
        tuple(form["elem_size"] * int(stride) for stride in reversed(descriptor.strides[:-1])),
        tuple(reversed(form["block_size"])),
        (1,) * len(sizes),
        form["swizzle"],
        descriptor.padding == "nan",
    )
    return as_struct(name, TensorMap(array, layout))


def _dtype_of(kind: str) -> np.dtype | None:
    """NumPy's type for one of Triton's, or None if it is no integer and no float of 16 bits or more."""
    if re.fullmatch(r"[iu](8|16|32|64)", kind):
        return np.dtype(f"{kind[0]}{int(kind[1:]) // 8}")
    return as_dtype(_FLOATS[kind]) if kind in _FLOATS else None


def _require_pointee(name: str, kind: str, value: Any, array: Array) -> None:
    """Raise if an annotation gives a pointer another type than its array has.

    After `triton.reinterpret` the difference is meant.
    """
    declared = _dtype_of(kind.removeprefix("*").removeprefix("k"))
    if declared is not None and not isinstance(value, TensorWrapper):
        require_elements(f"argument {name} points to", array.dtype, declared)


def _parameter(name: str, kind: str, value: Any) -> Argument:
    if kind.startswith("*"):
        array = array_of(name, value)
        if array is None and value not in (None, 0):
            raise ArgumentTypeError(
                f"argument {name} must be an array or a tensor, not {type(value).__name__}"
            )
        if array is None:
            return _NULL
        _require_pointee(name, kind, value, array)
        return name, array
    declared = _dtype_of(kind)
    if declared is not None and declared.kind in "iu" and isinstance(value, int):
        require_fit(f"argument {name} is", value, declared)
    try:
        with np.errstate(over="ignore"):
            if kind == "bf16":  # Triton's launcher truncates
                return np.float32(value).tobytes()[2:]
            if kind in _FLOATS:
                return np.array(float(value), _FLOATS[kind]).tobytes()
        return (operator.index(value) % 2**64).to_bytes(8, "little")
    except (TypeError, ValueError):
        raise ArgumentTypeError(
            f"argument {name} must be {kind}, not {type(value).__name__}"
        ) from None
