"""NumPy's reductions, on a GPU or in the checker."""

import contextlib
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from redlab.compilers.nvidia import needing
from redlab.dropin import checking
from redlab.errors import ArgumentTypeError, RedlabError
from redlab.lockstep.settings import parse_block
from redlab.parameters import parse_name

BACKENDS = ("auto", "gpu", "lockstep")


class _BadValue(RedlabError, ValueError):
    """Where NumPy raises a ValueError."""


class _BadAxis(RedlabError, np.exceptions.AxisError):
    pass


def reduce(
    x: Any,
    op: str = "sum",
    axis: int | Sequence[int] | None = None,
    *,
    block: int | Sequence[int] | None = None,
    backend: str = "auto",
    out: Any = None,
) -> Any:
    """Reduce a NumPy array, or anything with `__cuda_array_interface__`, as NumPy would.

    op: sum, prod, min, max, argmin, argmax, any, all, or the bitwise and, or, xor.
    backend: "gpu", "lockstep" (the checker), or "auto" for a GPU if there is one.
    out: a contiguous device array to leave the result in, without waiting for it. Without one,
        the result is a NumPy array or scalar.
    """
    with needing("numba-cuda"):
        from numba import cuda

        from redlab.kernels import dispatch, reductions, tuning

    threads = tuning.DEFAULT_BLOCK if block is None else parse_block(block)
    op = parse_name(op, "operator", reductions.COMBINERS)
    with _device(backend):
        is_on_device = hasattr(x, "__cuda_array_interface__")
        source = _device_view(x) if is_on_device else _host_array(x)
        _require_dtype(source.dtype, op)
        axes = _parse_axes(axis, len(source.shape), op)
        shape = tuple(size for index, size in enumerate(source.shape) if index not in axes)
        dtype = reductions.result_type(op, source.dtype)
        if out is not None:
            _require_out(out, shape, dtype)

        if 0 in source.shape:
            result = _reduce_nothing(reductions.NUMPY_REDUCTIONS[op], source, axes, op)
            if out is None:
                return result
            cuda.as_cuda_array(out).reshape(math.prod(shape)).copy_to_device(np.ravel(result))
            return out
        view: Any = source if is_on_device else dispatch.DeviceView.of(cuda.to_device(source))
        target = cuda.device_array(math.prod(shape), dtype) if out is None else out
        dispatch.reduce_into(target, view, op, axes, threads)
        return target.copy_to_host().reshape(shape)[()] if out is None else out


def has_gpu() -> bool:
    """Inside `checking()` the emulated one counts."""
    from numba import cuda

    return bool(cuda.is_available() and len(cuda.gpus))


@contextlib.contextmanager
def _device(backend: str) -> Iterator[None]:
    from redlab.dropin.session import is_checking

    backend = parse_name(backend, "backend", BACKENDS)
    if is_checking() or (backend != "lockstep" and has_gpu()):
        yield
    elif backend == "gpu":
        raise RedlabError('no GPU was found; use backend="lockstep" or "auto"')
    else:
        with checking(max_steps=2**62) as reports:
            yield
        for report in reports:
            report.require_clean()


def _device_view(x: Any) -> Any:
    from redlab.kernels.dispatch import DeviceView

    if x.__cuda_array_interface__.get("mask") is not None:
        raise ArgumentTypeError("cannot reduce a masked array")
    return DeviceView.of(x)


def _host_array(x: Any) -> np.ndarray:
    """In one piece and in native byte order, ready to copy to the device."""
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
        return ()
    for item in given:
        if not -rank <= item < rank:
            raise _BadAxis(item, rank)
    axes = tuple(sorted({item % rank for item in given}))
    if len(axes) < len(given):
        raise _BadValue(f"axis {axis} names an axis twice")
    return axes


def _require_out(out: Any, shape: tuple[int, ...], dtype: np.dtype) -> None:
    interface = getattr(out, "__cuda_array_interface__", None)
    if (
        interface is None
        or tuple(interface["shape"]) not in (shape, shape or (1,))
        or np.dtype(interface["typestr"]) != dtype
        or interface.get("strides") is not None
        or interface["data"][1]
    ):
        raise _BadValue(
            f"out must be a writable, C-contiguous device array of {dtype}, shape {shape}"
        )


def _reduce_nothing(reference: Any, source: Any, axes: tuple[int, ...], op: str) -> Any:
    """With no elements there is nothing to launch: the result is the identity, or an error."""
    axis = axes if not op.startswith("arg") else axes[0] if len(axes) == 1 else None
    try:
        return reference(np.empty(source.shape, source.dtype), axis=axis)
    except ValueError:
        raise _BadValue(f"{op} of an empty sequence has no value") from None
