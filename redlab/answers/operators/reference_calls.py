"""How a user's reference function is called: with NumPy or PyTorch, and with or without an axis."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from redlab.answers.host_functions import as_numbers
from redlab.answers.operators.operator import random_for
from redlab.errors import RedlabError
from redlab.model.arrays import Array

Function = Callable[[Array], Any]

_AXIS_NAMES = ("axis", "dim")
_SAMPLE = (3, 5)  # lines, and elements in each


def on_vectors(function: Callable[..., Any]) -> Function:
    """The function for a one-dimensional input. It gets an axis only if it must have one."""
    parameters = _parameters(function)
    if parameters is None:
        return functools.partial(_with_axis_if_needed, function)
    needed = [n for n in _AXIS_NAMES if n in parameters and _is_required(parameters[n])]
    return functools.partial(_call, function, **dict.fromkeys(needed[:1], -1))


def on_matrices(
    function: Callable[..., Any], axis: int, shapes: Iterable[tuple[int, int]] = ()
) -> Function:
    """The function for a matrix that is reduced along an axis, 0 or 1.

    One with a parameter `axis` or `dim` gets the axis. Any other gets the matrix, unless it turns
    out to be written for one line. `shapes` are for a function that takes only some.

    Raises:
        RedlabError: It reduces the other axis.
    """
    parameters = _parameters(function)
    if name := next((name for name in _AXIS_NAMES if name in (parameters or ())), None):
        return functools.partial(_call, function, **{name: axis})
    whole = functools.partial(_call, function)
    by_line = functools.partial(_by_line, whole, axis)
    with_axis = functools.partial(_call, function, axis=axis)
    for shape in (_SAMPLE if axis else _SAMPLE[::-1], *shapes):
        x = random_for(*shape).uniform(1, 4, shape)
        if parameters is None and _result(with_axis, x) is not None:
            return with_axis
        together = _result(whole, x)
        apart = _result(by_line, x)
        if apart is not None and _is_for_one_line(whole, x, axis, together, apart):
            return by_line
        if together is not None:
            _require_axis(together, shape, axis)
            break
    return whole


def _is_for_one_line(
    whole: Function, x: Array, axis: int, together: Array | None, apart: Array
) -> bool:
    """Whether the function, given a matrix, fails or takes it for one long vector."""
    if together is None:
        return True
    flat = _result(whole, x.ravel())
    is_flattened = flat is not None and flat.shape == together.shape and np.allclose(flat, together)
    is_same = apart.shape == together.shape and np.allclose(apart, together)
    return is_flattened and not is_same and x.shape[1 - axis] > 1


def _require_axis(result: Array, shape: tuple[int, int], axis: int) -> None:
    lines = shape[1 - axis]
    if result.size % lines and result.size % shape[axis] == 0:
        raise RedlabError(
            f"op gives {result.size} values for a matrix of shape {shape}, but axis={axis} has a"
            f" result for each of its {lines} {'rows' if axis else 'columns'}"
        )


def _by_line(function: Function, axis: int, x: Array) -> Any:
    """Call it on each line. A matrix of thousands has only a few that differ."""
    lines = np.ascontiguousarray(x if axis else x.T)
    numbers: dict[bytes, int] = {}
    choice = [numbers.setdefault(line.tobytes(), len(numbers)) for line in lines]
    results = [function(np.frombuffer(line, x.dtype).copy()) for line in numbers]

    def stacked(parts: Iterable[Any]) -> Array:
        flat: list[Any] = list(map(as_numbers, parts))
        rows = np.stack(flat)[choice]
        return rows if axis else rows.T

    if isinstance(results[0], tuple):
        return tuple(map(stacked, zip(*results, strict=True)))
    return stacked(results)


def _result(function: Function, x: Array) -> Array | None:
    try:
        with np.errstate(all="ignore"):
            return as_numbers(function(x.copy()))
    except Exception:  # the sample may lie outside its domain
        return None


def _call(function: Callable[..., Any], x: Array, /, **keywords: Any) -> Any:
    """Call it on the array, or on a tensor if it is written for PyTorch."""
    try:
        return function(x, **keywords)
    except (TypeError, AttributeError) as error:
        if (torch := sys.modules.get("torch")) is None:
            raise
        try:
            return function(torch.from_numpy(np.ascontiguousarray(x)), **keywords)
        except Exception:
            raise error from None


def _with_axis_if_needed(function: Callable[..., Any], x: Array) -> Any:
    try:
        return _call(function, x)
    except TypeError:  # as from torch.softmax
        return _call(function, x, axis=-1)


def _parameters(function: Callable[..., Any]) -> Any:
    """Its parameters by name, or None for compiled code that does not tell."""
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):
        return None


def _is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is inspect.Parameter.empty
