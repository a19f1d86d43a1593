"""NumPy's rules for a reduction's arguments and result, on top of the tuned kernels."""

import operator
from typing import Any

import numpy as np

from redlab.errors import ArgumentTypeError, RedlabError
from redlab.kernels import launcher, reductions, tuning
from redlab.kernels.device_arrays import DeviceView
from redlab.model.launch import parse_block
from redlab.model.typed_input import parse_name


class _BadValue(RedlabError, ValueError):
    """An error for which NumPy raises a ValueError."""


class _BadAxis(RedlabError, np.exceptions.AxisError):
    pass


def reduce_on_device(x: Any, op: Any, axis: Any, block: Any, out: Any) -> Any:
    """`redlab.reduce`, on the device that Numba sees now."""
    threads = tuning.DEFAULT_BLOCK if block is None else parse_block(block)
    if not (isinstance(op, str) and op in reductions.COMBINERS):  # parsing is slow
        op = parse_name(op, "operator", reductions.COMBINERS)
    interface = getattr(x, "__cuda_array_interface__", None)
    source: Any = _host_array(x) if interface is None else DeviceView.of(x, interface)
    _require_dtype(source.dtype, op)
    axes = _parse_axes(axis, len(source.shape), op)
    shape = tuple(size for index, size in enumerate(source.shape) if index not in axes)
    dtype = reductions.result_type(op, source.dtype)
    target = None if out is None else _parse_out(out, shape, dtype)

    if 0 in source.shape:
        result = _reduce_nothing(reductions.NUMPY_REDUCTIONS[op], source, axes, op)
        if target is None:
            return result
        launcher.copy_into(target, np.ravel(result))
        return out
    if interface is None:
        source = launcher.copy_to_device(source)
    if target is None:
        result = np.empty(shape, dtype)
        launcher.reduce_to_host(result, source, op, axes, threads)
        return result[()]
    launcher.reduce_into(target, source, op, axes, threads)
    return out


def _host_array(x: Any) -> np.ndarray:
    """`x` as a contiguous array in native byte order, ready to copy to the device."""
    if isinstance(x, np.ma.MaskedArray):
        raise ArgumentTypeError("cannot reduce a masked array")
    try:
        array = np.asarray(x)
    except ValueError as error:
        raise _BadValue(f"cannot make an array of x: {error}") from None
    order: Any = "F" if array.flags.f_contiguous else "C"
    return np.asarray(array, array.dtype.newbyteorder("="), order=order)


def _require_dtype(dtype: np.dtype, op: str) -> None:
    if dtype.kind not in "biuf" or dtype.itemsize > 8 or not dtype.isnative:
        raise ArgumentTypeError(
            f"cannot reduce {dtype}: only bool, integers, and float16, 32 and 64"
        )
    if dtype.kind == "f" and op in ("and", "or", "xor"):
        raise ArgumentTypeError(f"bitwise {op} needs integers or bool, not {dtype}")


def _parse_axes(axis: Any, rank: int, op: str) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(rank))
    is_several = isinstance(axis, tuple | list)
    if is_several and op.startswith("arg"):
        raise ArgumentTypeError(f"{op} takes one axis or None, not {axis}")
    try:
        given = [operator.index(item) for item in (axis if is_several else [axis])]
    except TypeError:
        raise ArgumentTypeError(
            f"axis must be an integer, a tuple of them or None, not {axis!r}"
        ) from None
    if rank == 0 and not is_several and given[0] in (0, -1):
        return ()  # NumPy allows these two axes for a scalar
    for item in given:
        if not -rank <= item < rank:
            raise _BadAxis(item, rank)
    axes = tuple(sorted({item % rank for item in given}))
    if len(axes) < len(given):
        raise _BadValue(f"axis {axis} names an axis twice")
    return axes


def _parse_out(out: Any, shape: tuple[int, ...], dtype: np.dtype) -> Any:
    interface = getattr(out, "__cuda_array_interface__", None)
    if interface is None or interface.get("mask") is not None:
        problem = "is no device array" if interface is None else "has a mask"
    else:
        view = DeviceView.of(out, interface)
        if view.shape not in (shape, shape or (1,)) or view.dtype != dtype:
            problem = f"has {view.dtype}, shape {view.shape}"
        elif not view.is_c_contiguous:
            problem = f"has strides {view.strides}"
        elif not view.is_writable:
            problem = "is read-only"
        elif view.pointer % dtype.itemsize:
            problem = "is not aligned"
        else:
            return view
    raise _BadValue(
        f"out must be a writable, C-contiguous device array of {dtype}, shape {shape};"
        f" this one {problem}"
    )


def _reduce_nothing(reference: Any, source: Any, axes: tuple[int, ...], op: str) -> Any:
    """The result for an empty input, which needs no launch: the identity, or an error."""
    axis: tuple[int, ...] | int | None = axes
    if op.startswith("arg"):  # these take one axis, or None for all
        axis = axes[0] if len(axes) == 1 else None
    try:
        return reference(np.empty(source.shape, source.dtype), axis=axis)
    except ValueError:
        raise _BadValue(f"{op} of an empty sequence has no value") from None
