"""Notice when a function changes the variables that it captures, such as a list of its calls."""

import collections
import functools
import itertools
import types
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from redlab._support.user_modules import is_users

_MOST_OBJECTS = 5000
_MOST_ITEMS = 64  # of one container
_MOST_COUNTERS = 8
_PLAIN = (bool, int, float, str, bytes, type(None), itertools.count)
_CONTAINERS = (list, tuple, set, dict, collections.deque)


def captured_state(*functions: Any) -> list[str]:
    """A summary of what can be reached from these functions through the user's own code.

    It has plain values and the lengths of containers. Arrays too large to be counters are left out,
    since a function that reuses one as scratch space does not mean to keep anything in it.
    """
    summary = []
    seen: dict[int, Any] = {}  # it holds each object, so that no other gets its id
    pending = collections.deque(functions)
    while pending and len(seen) < _MOST_OBJECTS:
        value = pending.popleft()
        if isinstance(value, _PLAIN):
            summary.append(hex(value) if type(value) is int else repr(value))
        elif type(value) is np.ndarray and value.size <= _MOST_COUNTERS:
            summary.append(value.tobytes().hex())
        elif id(value) not in seen:
            seen[id(value)] = value
            if isinstance(value, _CONTAINERS):
                summary.append(f"{len(value)} items")
            pending.extend(_parts(value, is_given=any(value is each for each in functions)))
    return summary


def _parts(value: Any, *, is_given: bool) -> Iterable[Any]:
    if isinstance(value, _CONTAINERS):
        items = value.values() if isinstance(value, dict) else value
        return list(itertools.islice(items, _MOST_ITEMS))
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if isinstance(value, types.MethodType):
        return value.__func__, value.__self__
    if isinstance(value, types.BuiltinMethodType):
        return (value.__self__,)
    if isinstance(value, types.FunctionType):
        return _captured(value) if is_users(Path(value.__code__.co_filename)) else ()
    if is_given or isinstance(value, types.SimpleNamespace) or _has_users_methods(type(value)):
        return *getattr(value, "__dict__", {}).values(), *vars(type(value)).values()
    return ()


def _has_users_methods(kind: type) -> bool:
    methods = (each for each in vars(kind).values() if isinstance(each, types.FunctionType))
    files = [method.__code__.co_filename for method in methods]
    return any(not file.startswith("<frozen") and is_users(Path(file)) for file in files[:1])


def _captured(function: types.FunctionType) -> Iterator[Any]:
    yield from (function.__defaults__, function.__kwdefaults__, vars(function))
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # the variable has no value yet
            yield None
    yield from (function.__globals__.get(name) for name in _names(function.__code__))


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)
