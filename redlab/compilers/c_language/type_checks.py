"""Refuse a value that a parameter of a declared type would misread.

The `subject` of each check starts its message, as in "argument x points to".
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from redlab.errors import ArgumentTypeError
from redlab.model.arrays import Array, is_untyped
from redlab.model.declared_types import Scalar, range_of, scalars_of, target_of
from redlab.model.tensors import is_float


def has_same_meaning(given: np.dtype, declared: np.dtype) -> bool:
    """Whether a value of the given type may be passed for the declared type.

    The two may differ in signedness, and an integer may hold a narrow float's bits.
    """
    if given.itemsize != declared.itemsize:
        return False
    if given == declared:
        return True
    if is_float(given):
        return given.itemsize <= 2 and declared.kind in "iu"
    if is_float(declared):
        return given.itemsize <= 2 and given.kind in "iu"
    return given.kind in "iubmMSU" and declared.kind in "iub"


def fits_either_sign(value: Any, size: int) -> bool:
    """Whether the value is an integer that all integer types of this size hold, even a Boolean."""
    limit = 2 if size == 1 else 2 ** (8 * size - 1)
    return isinstance(value, int | np.integer) and 0 <= int(value) < limit


def require_fit(subject: str, value: Any, declared: np.dtype) -> None:
    """Raise unless an integer lies in the range of the declared integer or Boolean type."""
    values = range_of(declared)
    if int(value) in values:
        return
    wrapped = (int(value) - values.start) % (values.stop - values.start) + values.start
    bits = "" if declared.kind == "b" else f", or {wrapped} for the same low bits"
    raise ArgumentTypeError(
        f"{subject} {declared}, which {int(value)} does not fit;"
        f" pass a value from {values.start} to {values.stop - 1}{bits}"
    )


def integer_bits(subject: str, value: Any, declared: np.dtype) -> Array:
    """An integer that must fit the declared type, as an unsigned scalar of that size."""
    require_fit(subject, value, declared)
    size = declared.itemsize
    return np.array(int(value) % 2 ** (8 * size), f"u{size}")


def require_memory_order(name: str, array: Array) -> None:
    """Raise if an array is reversed or transposed, since a pointer carries no strides.

    Gaps between elements or rows are allowed, since they keep the elements in order.
    """
    if array.flags.c_contiguous:
        return
    # An axis that is broadcast, or has one element, has no order.
    strides = [s for s, size in zip(array.strides, array.shape, strict=True) if s and size > 1]
    copy = "pass a copy from np.ascontiguousarray or .contiguous()"
    if any(stride < 0 for stride in strides):
        raise ArgumentTypeError(
            f"argument {name} is a pointer, which carries no strides, but its array is reversed;"
            f" {copy}"
        )
    if any(outer < inner for outer, inner in itertools.pairwise(strides)):
        raise ArgumentTypeError(
            f"argument {name} is a pointer, which carries no strides, but its array is transposed;"
            f" {copy}, or its .T if the kernel takes columns first"
        )


def require_elements(subject: str, given: np.dtype, declared: np.dtype) -> None:
    """Raise unless an array of the given type may be read as values of the declared type."""
    declared = declared.base
    if given == declared or is_untyped(given) or is_untyped(declared):
        return
    if target_of(declared) and not has_same_meaning(given, declared):
        raise ArgumentTypeError(f"{subject} pointers, not {given}; pass a list of arrays")
    if problem := _mismatch(given, declared):
        raise ArgumentTypeError(f"{subject} {problem}")


@functools.lru_cache(maxsize=256)
def _mismatch(given: np.dtype, declared: np.dtype) -> str | None:
    """What is wrong with reading the given type as the declared one, or None if nothing is."""
    if given.fields is not None:
        return _record_mismatch(given, declared)
    if declared.fields is None:
        if has_same_meaning(given, declared) or _is_pair(given, declared):
            return None
        return f"{declared}, not {given}; {_conversion(declared)}"
    components = {scalar.dtype for scalar in _parts(declared)}
    # An array of numbers can only be raw storage for a struct of several types.
    if len(components) != 1:
        return None
    (component,) = components
    if is_untyped(component) or _fills_vector(_part_of(given), component, declared.itemsize):
        return None
    is_complex = given.kind == "c" and component in (np.float32, np.float64)
    wanted = np.dtype(f"c{2 * component.itemsize}") if is_complex else component
    return f"structs of {component}, not {given}; {_conversion(wanted)}"


def _is_pair(given: np.dtype, declared: np.dtype) -> bool:
    """Whether one of the two types is a usual way to hold two values of the other.

    A complex number is two floats, and matrix instructions take two 16-bit values in a uint32.
    """
    if given.kind == "c":
        return _part_of(given) == declared
    is_half_word = given.itemsize == 2 and (given.kind == "u" or is_float(given))
    return is_half_word and declared == np.uint32


def _conversion(dtype: np.dtype) -> str:
    return f"convert the array with .astype({dtype.name!r}), or .view it if its bits are meant"


def _fills_vector(given: np.dtype, component: np.dtype, size: int) -> bool:
    """Whether an array of numbers may be read as vectors of `size` bytes, such as float4.

    A vector type, or a struct like one, also serves to move other data several values at a time.
    """
    if has_same_meaning(given, component):
        return True
    packs_components = given.kind == "u" or (given.kind == "i" and given.itemsize == size == 4)
    if packs_components:
        return True
    is_vector_of_words = component.itemsize == 4 and size in (8, 16)  # such as float2 and int4
    is_widest_of_integers = size == 16 and component.kind in "iu"  # int4 moves data of any type
    return is_vector_of_words and (given.itemsize <= 4 or is_widest_of_integers)


def _record_mismatch(given: np.dtype, declared: np.dtype) -> str | None:
    """What is wrong with reading NumPy records as the declared type, or None if nothing is.

    A record may hold several values of the declared type, or be a part of one.
    """
    members = list(_parts(declared))
    if all(is_untyped(member.dtype) for member in members) or not given.itemsize:
        return None
    cure = "give the dtype the same members, with align=True"
    size = max(given.itemsize, declared.itemsize)
    if size != math.lcm(given.itemsize, declared.itemsize):
        return f"values of {declared.itemsize} bytes, not records of {given.itemsize}; {cure}"
    by_byte = {
        member.offset + byte: member
        for member in _typed_parts(declared, size)
        for byte in range(member.dtype.itemsize)
    }
    for field in _typed_parts(given, size):
        for byte in range(field.offset, field.offset + field.dtype.itemsize):
            member = by_byte.get(byte)
            if member is None:
                continue
            if member.offset != field.offset or not has_same_meaning(field.dtype, member.dtype):
                return (
                    f"{member.dtype} at byte {member.offset}, not the record's {field.dtype}"
                    f" {field.name.lstrip('.')} at byte {field.offset}; {cure}"
                )
    return None


def _typed_parts(dtype: np.dtype, size: int) -> Iterator[Scalar]:
    """The scalars of as many values as fill `size` bytes, without those that are plain bytes."""
    for start in range(0, size, dtype.itemsize):
        yield from (part for part in _parts(dtype, start) if not is_untyped(part.dtype))


def _parts(dtype: np.dtype, start: int = 0) -> Iterator[Scalar]:
    """The scalars of a type, with each complex number as two floats."""
    for scalar in scalars_of(dtype, "", start):
        part = _part_of(scalar.dtype)
        yield Scalar(scalar.name, part, scalar.offset)
        if scalar.dtype.kind == "c":
            yield Scalar(scalar.name, part, scalar.offset + part.itemsize)


def _part_of(dtype: np.dtype) -> np.dtype:
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype
