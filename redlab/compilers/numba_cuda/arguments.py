"""Flatten Python arguments into PTX parameters, the way numba-cuda's launch does."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numba.cuda import types
from numba.cuda.args import ArgHint

from redlab.compilers.c_language.c_values import named_array
from redlab.compilers.c_language.type_checks import require_elements, require_fit
from redlab.errors import ArgumentTypeError, RedlabError
from redlab.model.declared_types import range_of, signless_type
from redlab.model.launch_arguments import Argument

# Turns an array or record argument into the NumPy array that the kernel works on.
Placer = Callable[[Any], Any]


def in_place(value: Any) -> Any:
    """The placer for `check`, under which a kernel works on the caller's own memory."""
    value = value.value if isinstance(value, ArgHint) else value
    if not isinstance(value, np.void):
        return value
    # A record scalar is a view of its array, but NumPy hands its bytes out read-only.
    address = np.frombuffer(value, np.uint8).ctypes.data
    content = memoryview((ctypes.c_uint8 * value.nbytes).from_address(address))
    record = np.ndarray((), value.dtype, content)
    record.flags.writeable = value.flags.writeable
    return record


def flatten(
    names: Sequence[str],
    kinds: Sequence[Any],
    values: Sequence[Any],
    extensions: Sequence[Any],
    place: Placer = in_place,
    afterwards: list[Callable[[], object]] | None = None,
) -> list[Argument]:
    def parts(name: str, kind: Any, value: Any) -> Iterator[Argument]:
        for extension in reversed(extensions):
            retrievers = [] if afterwards is None else afterwards
            kind, value = extension.prepare_args(kind, value, stream=0, retr=retrievers)
        if isinstance(kind, types.Array):
            array = place(value)
            pointer = named_array(name, array)
            _require_array_type(name, kind, pointer[1])
            # meminfo, parent, size, itemsize, data, shape, strides
            yield from map(_integer, (0, 0, array.size, array.itemsize))
            yield pointer
            yield from map(_integer, (*array.shape, *array.strides))
        elif isinstance(kind, types.Record):
            yield named_array(name, place(value))
        elif isinstance(kind, types.BaseTuple):
            for index, (item_kind, item) in enumerate(zip(kind, value, strict=True)):
                yield from parts(f"{name}[{index}]", item_kind, item)
        elif isinstance(kind, types.EnumMember):
            yield from parts(name, kind.dtype, value.value)
        else:
            yield from _scalar(name, kind, value, place)

    return [part for each in zip(names, kinds, values, strict=True) for part in parts(*each)]


def _require_array_type(name: str, kind: Any, array: Any) -> None:
    """Raise unless an array has the type, rank and order that the kernel was compiled for.

    Numba itself does not look at the arguments of a kernel that has one explicit signature.
    """
    if isinstance(kind.dtype, types.Number | types.Boolean) and kind.dtype.name in np.sctypeDict:
        require_elements(f"argument {name} holds", array.dtype, np.dtype(kind.dtype.name))
    has_layout = {"C": array.flags.c_contiguous, "F": array.flags.f_contiguous}
    if array.ndim != kind.ndim or not has_layout.get(kind.layout, True):
        raise ArgumentTypeError(
            f"argument {name} must be {kind}, not an array of shape {array.shape} and strides"
            f" {array.strides}; pass a copy with that rank and order"
        )


def require_integer(name: str, kind: Any, value: Any, place: Placer) -> None:
    """Raise unless an integer fits its parameter.

    Under `checking()` a program may also pass a bit pattern of the right width, such as 0xFFFFFFFF
    for an int32, as Numba's own tests do.
    """
    size = kind.bitwidth // 8
    exact = np.dtype(f"{'i' if kind.signed else 'u'}{size}")
    is_program = place is not in_place
    is_bit_pattern = is_program and int(value) in range_of(signless_type(size))
    if not is_bit_pattern:
        require_fit(f"argument {name} is", value, exact)


def _integer(value: Any) -> bytes:
    return (int(value) % (1 << 64)).to_bytes(8, "little")


def _scalar(name: str, kind: Any, value: Any, place: Placer) -> list[bytes]:
    drops_fraction = isinstance(kind, types.Integer) and isinstance(value, float | np.floating)
    is_complex = isinstance(value, complex | np.complexfloating)
    if drops_fraction or (is_complex and not isinstance(kind, types.Complex)):
        raise ArgumentTypeError(f"argument {name} must be {kind}, not {type(value).__name__}")
    if isinstance(kind, types.Integer):
        require_integer(name, kind, value, place)
    if isinstance(kind, types.Integer | types.Boolean | types.CPointer):
        return [_integer(value)]
    if isinstance(kind, types.NPDatetime | types.NPTimedelta):
        return [_integer(value.view(np.int64))]
    if isinstance(kind, types.Float):
        return [np.array(value, kind.name).tobytes()]
    if isinstance(kind, types.Complex):
        return [
            np.array(part, kind.underlying_float.name).tobytes()
            for part in (value.real, value.imag)
        ]
    raise RedlabError(f"argument {name} ({type(value).__name__}) cannot be passed to a kernel")
