"""Whether the running thread may have waited for another in a way that leaves no trace.

Locks and `queue.SimpleQueue` are written in C, and a loop that polls a flag calls nothing at all.
So a race that such a wait would rule out is not certain if the thread's code has one within reach.
"""

import ast
import functools
import inspect
import linecache
import queue
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from redlab._support.user_modules import is_users

_UNSEEN_TYPES = (type(threading.Lock()), type(threading.RLock()), queue.SimpleQueue)
_MOST_STEPS = 4  # from a variable to a lock, as through an object, its class and a method
_MOST_ITEMS = 64  # of one list or dictionary


def may_have_waited_unseen() -> bool:
    frames = list(_users_frames())
    if any(_is_coroutine(frame.f_code) or _polls(frame.f_code) for frame in frames):
        return True
    reached = [
        value
        for frame in frames
        for value in (*frame.f_locals.values(), *_named_globals(frame.f_code, frame.f_globals))
    ]
    for _ in range(_MOST_STEPS):
        if any(map(_is_unseen_wait, reached)):
            return True
        reached = list({id(part): part for value in reached for part in _parts(value)}.values())
    return False


def _users_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        if _is_users_file(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


@functools.cache
def _is_users_file(file: str | None) -> bool:
    return file is not None and not file.startswith("<frozen") and is_users(Path(file))


def _is_unseen_wait(value: Any) -> bool:
    if type(value) is FunctionType:
        return _is_users_file(value.__code__.co_filename) and _polls(value.__code__)
    return type(value) in _UNSEEN_TYPES


def _named_globals(code: CodeType, names: dict[str, Any]) -> list[Any]:
    return [names[name] for name in code.co_names if name in names]


def _parts(value: Any) -> Iterable[Any]:
    """What the user's code can get at through this value. Libraries keep their locks to themselves."""
    kind = type(value)
    if kind in (list, tuple):
        return value[:_MOST_ITEMS]
    if kind is dict:
        return list(value.values())[:_MOST_ITEMS]
    if kind is FunctionType:
        if not _is_users_file(value.__code__.co_filename):
            return ()
        return _named_globals(value.__code__, value.__globals__)
    if kind is ModuleType:
        return list(vars(value).values()) if _is_users_file(vars(value).get("__file__")) else ()
    owner = value if issubclass(kind, type) else kind
    if not _is_users_class(owner):
        return ()
    return [*getattr(value, "__dict__", {}).values(), *vars(owner).values()]


def _is_users_class(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return kind.__module__ in ("__main__", "types") or _is_users_file(file)


def _is_coroutine(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_COROUTINE)


def _polls(code: CodeType) -> bool:
    loops = _polling_lines(code.co_filename)
    return any(line in loops for _, _, line in code.co_lines())


def _polling_lines(file: str) -> frozenset[int]:
    return _polling_lines_in("".join(linecache.getlines(file)))


@functools.lru_cache(maxsize=64)
def _polling_lines_in(source: str) -> frozenset[int]:
    """The lines of the `while` loops that do nothing, or sleep."""
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # a notebook's cell with magics
        return frozenset()
    return frozenset(node.lineno for node in nodes if isinstance(node, ast.While) and _idles(node))


def _idles(loop: ast.While) -> bool:
    calls = (ast.unparse(node.func) for node in ast.walk(loop) if isinstance(node, ast.Call))
    is_empty = all(isinstance(statement, ast.Pass | ast.Continue) for statement in loop.body)
    return is_empty or any(name.endswith("sleep") for name in calls)
