"""Type a launch's arguments and flatten them into PTX parameters, as numba-cuda-mlir's launch does."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numba.cuda import args as numba_hints
from numba_cuda_mlir.array_storage import ArrayStorageLayout
from numba_cuda_mlir.numba_cuda import args as hints
from numba_cuda_mlir.numba_cuda import types
from numba_cuda_mlir.numba_cuda.typing.typeof import typeof

from redlab.compilers.c_language.c_values import named_array
from redlab.compilers.numba_cuda.arguments import Placer, require_integer
from redlab.errors import ArgumentTypeError
from redlab.model.launch_arguments import Argument
from redlab.model.tensors import as_array


def prepare(
    name: str,
    value: Any,
    extensions: Sequence[Any],
    place: Placer,
    afterwards: list[Callable[[], object]],
) -> tuple[Any, Any]:
    """An argument's type, and its value with each array where the kernel will find it."""
    if extensions:
        kind = _type_of(name, value)
        for extension in reversed(extensions):
            kind, value = extension.prepare_args(kind, value, stream=None, retr=afterwards)
    return _placed(name, value, place)


def _placed(name: str, value: Any, place: Placer) -> tuple[Any, Any]:
    if isinstance(value, tuple):
        pairs = [_placed(f"{name}[{index}]", item, place) for index, item in enumerate(value)]
        kind = types.BaseTuple.from_types([kind for kind, _ in pairs], type(value))
        return kind, tuple(item for _, item in pairs)
    is_input = isinstance(value, hints.In)
    value = value.value if isinstance(value, hints.ArgHint) else value
    if not hasattr(value, "__cuda_array_interface__"):
        value = as_array(value, f"argument {name}")
    if isinstance(value, np.ndarray):
        named_array(name, value)
    kind = _type_of(name, value)
    if not isinstance(kind, types.Array | types.Record):
        return kind, value
    array = place(numba_hints.In(value) if is_input else value)
    named_array(name, array)
    return (typeof(array) if isinstance(kind, types.Array) else kind), array


def _type_of(name: str, value: Any) -> Any:
    try:
        return typeof(value)
    except Exception as error:
        raise ArgumentTypeError(
            f"argument {name} ({type(value).__name__}) cannot be passed to a kernel: {error}"
        ) from None


def flatten(
    names: Sequence[str], kinds: Sequence[Any], values: Sequence[Any], place: Placer
) -> list[Argument]:
    """The PTX parameters. `kinds` are the compiled signature's types, where `*args` is one tuple."""
    if kinds and isinstance(kinds[-1], types.StarArgTuple | types.StarArgUniTuple):
        kinds = (*kinds[:-1], *kinds[-1])
    return [
        part for each in zip(names, kinds, values, strict=True) for part in _parts(*each, place)
    ]


def _parts(name: str, kind: Any, value: Any, place: Placer) -> Iterator[Argument]:
    try:
        if isinstance(kind, types.Array):
            yield from _memref(name, kind, value)
        elif isinstance(kind, types.Record):
            yield named_array(name, value)
        elif isinstance(kind, types.BaseTuple):
            for index, pair in enumerate(zip(kind, value, strict=True)):
                yield from _parts(f"{name}[{index}]", *pair, place)
        elif isinstance(kind, types.EnumMember):
            yield from _parts(name, kind.dtype, value.value, place)
        elif not isinstance(kind, types.NoneType):
            yield _scalar(name, kind, value, place)
    except ArgumentTypeError:
        raise
    except (TypeError, ValueError):
        given = typeof(value) if isinstance(value, np.ndarray) else type(value).__name__
        raise ArgumentTypeError(f"argument {name} must be {kind}, not {given}") from None


def _memref(name: str, kind: Any, array: Any) -> list[Argument]:
    """An array's descriptor: two pointers, an offset, the sizes, and the strides in storage units."""
    pointer = named_array(name, array)
    unit = ArrayStorageLayout(kind).unit_bytes
    if array.ndim != kind.ndim or any(stride % unit for stride in array.strides):
        raise ValueError
    fields = (0, *array.shape, *(stride // unit for stride in array.strides))
    return [pointer, pointer, *(np.int64(field).tobytes() for field in fields)]


def _scalar(name: str, kind: Any, value: Any, place: Placer) -> bytes:
    if isinstance(kind, types.NPDatetime | types.NPTimedelta):
        return value.tobytes()
    if isinstance(kind, types.Integer | types.Boolean | types.CPointer):
        if not isinstance(value, int | np.integer | np.bool_):
            raise TypeError
        if isinstance(kind, types.Integer):
            require_integer(name, kind, value, place)
        return (int(value) % 2**64).to_bytes(8, "little")
    return np.array(value, kind.name).tobytes()
