"""Pinned, mapped and managed arrays that tell the device when the host touches them.

NumPy gives a subclass no say in `np.array(a)`, `plain[...] = a` or the buffer protocol. Those are
left to runtime/page_guard.py, which sees only whole pages.
"""

import contextvars
import functools
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from redlab._support.once import once
from redlab.hosts.emulated import DEVICE
from redlab.model.arrays import Array, address_of
from redlab.model.footprints import Offsets, element_addresses, runs_of
from redlab.model.unwritten import BYTE

# The memory manager is told only a size, so this has the type of the array that is being made.
next_dtype: contextvars.ContextVar[np.dtype] = contextvars.ContextVar("next_dtype", default=BYTE)

_READING_METHODS = (
    "argmax argmin argpartition argsort astype copy dot flatten nonzero repeat round tobytes tofile"
    " tolist __bool__ __complex__ __copy__ __deepcopy__ __float__ __index__ __int__"
).split()
_WRITING_METHODS = "fill partition sort".split()
_WRITING_FUNCTIONS = {np.copyto, np.place, np.putmask}  # they write their first argument
# These functions read no elements, or only some, so they do not count as reading the array.
_UNSEEN_FUNCTIONS = {
    *(np.shape, np.ndim, np.size, np.result_type, np.can_cast, np.iscomplexobj, np.isrealobj),
    *(np.empty_like, np.zeros_like, np.ones_like, np.full_like),
    *(np.shares_memory, np.may_share_memory, np.take, np.put, np.fill_diagonal),
}


def _plain(value: Any) -> Any:
    return np.ndarray.view(value, np.ndarray) if isinstance(value, Watched) else value


def _watched_in(value: Any) -> Iterator[Array]:
    if isinstance(value, Watched):
        yield _plain(value)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _watched_in(item)


def _note(value: Any, is_write: bool = False) -> None:
    """Tell the device that the host touches all of each watched array in `value`."""
    for array in _watched_in(value):
        if array.size:
            DEVICE.host_accesses(address_of(array), functools.partial(runs_of, array), is_write)


def _note_items(array: Array, key: Any, is_write: bool) -> None:
    """Tell the device that the host touches `array[key]`."""

    def runs() -> tuple[Offsets, Offsets]:
        parts = key if isinstance(key, tuple) else (key,)
        has_ellipsis = any(part is ... for part in parts)
        # An ellipsis makes even one element a view.
        picked = array[key if has_ellipsis or _names_fields(key) else (*parts, ...)]
        if np.may_share_memory(picked, array):
            return runs_of(picked)
        starts = np.unique(element_addresses(array)[key])
        return starts, starts + array.itemsize

    if array.size:
        DEVICE.host_accesses(address_of(array), runs, is_write)


def _names_fields(key: Any) -> bool:
    parts = key if isinstance(key, list) else [key]
    return any(isinstance(part, str) for part in parts)


def _is_view(result: Any, array: Array) -> bool:
    if isinstance(result, list | tuple):
        return any(_is_view(item, array) for item in result)
    return isinstance(result, np.ndarray) and np.may_share_memory(_plain(result), array)


class Watched(np.ndarray):
    """A NumPy array that tells the device of the host's reads and writes."""

    def __getitem__(self, key: Any) -> Any:
        result = super().__getitem__(key)
        if not _is_view(result, _plain(self)):
            _note_items(_plain(self), key, is_write=False)
        return result

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        _note(value if isinstance(value, Watched) else None)
        _note_items(_plain(self), key, is_write=True)

    def item(self, *index: Any) -> Any:
        result = _plain(self).item(*index)
        key = index[0] if len(index) == 1 else index
        if not isinstance(key, tuple):
            key = np.unravel_index(key % self.size, self.shape)
        _note_items(_plain(self), key, is_write=False)
        return result

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        outputs = options.get("out", ())
        if method != "at":  # that touches only some elements
            _note(inputs)
        _note(outputs, is_write=True)
        options = {name: _plain(value) for name, value in options.items()}
        if outputs:
            options["out"] = tuple(map(_plain, outputs))
        result = getattr(ufunc, method)(*map(_plain, inputs), **options)
        return outputs[0] if len(outputs) == 1 else result

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        result = super().__array_function__(function, types, args, options)
        if function in _UNSEEN_FUNCTIONS:
            return result
        written = 1 if function in _WRITING_FUNCTIONS else 0
        _note([args[:written], options.get("out")], is_write=True)
        for array in _watched_in([args[written:], *(v for k, v in options.items() if k != "out")]):
            if not _is_view(result, array):
                _note(array.view(Watched))
        return result

    def __str__(self) -> str:
        _note(self)
        return str(_plain(self))

    def __repr__(self) -> str:
        _note(self)
        return repr(_plain(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        _note(self)
        return _plain(self).__reduce_ex__(protocol)


def _noting(name: str, is_write: bool) -> Callable[..., Any]:
    def method(self: Watched, *args: Any, **options: Any) -> Any:
        plain = _plain(self)
        result = getattr(plain, name)(*args, **options)
        if result is plain:  # as from astype(copy=False)
            return self
        _note(self, is_write)
        return result

    return method


for _name in (*_READING_METHODS, *_WRITING_METHODS):
    setattr(Watched, _name, _noting(_name, is_write=_name in _WRITING_METHODS))


def _unguarded(method: Callable[..., Any]) -> Callable[..., Any]:
    """An access that is noted exactly needs no help from the guard, and gets the memory as it is."""

    @functools.wraps(method)
    def opened(*args: Any, **options: Any) -> Any:
        with DEVICE.unguarded():
            return method(*args, **options)

    return opened


for _name, _method in list(vars(Watched).items()):
    if isinstance(_method, FunctionType):
        setattr(Watched, _name, _unguarded(_method))


def host_array_replacements(cuda: Any, api: Any, devicearray: Any) -> list[tuple[Any, str, Any]]:
    """The patches that make host arrays watched, for these modules of numba-cuda or of a copy of it."""
    make_pinned = api.pinned_array
    prepare_layout = api.prepare_shape_strides_dtype

    def note_dtype(*args: Any, **options: Any) -> Any:
        shape, strides, dtype = prepare_layout(*args, **options)
        next_dtype.set(dtype)
        return shape, strides, dtype

    @functools.wraps(make_pinned)
    def pinned_array(*args: Any, **options: Any) -> Array:
        return make_pinned(*args, **options).view(Watched)

    return [
        (api, "prepare_shape_strides_dtype", note_dtype),
        (api, "pinned_array", pinned_array),
        (cuda, "pinned_array", pinned_array),
        (devicearray, "MappedNDArray", _watched_kind(devicearray.MappedNDArray)),
        (devicearray, "ManagedNDArray", _watched_kind(devicearray.ManagedNDArray)),
    ]


@once
def _watched_kind(kind: type) -> type:
    return type(kind.__name__, (Watched, kind), {})
