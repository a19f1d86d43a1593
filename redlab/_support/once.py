"""A cache for results whose identity matters, such as classes and memory that is pointed into."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def once(function: F) -> F:
    """Cache a function's results, and give all threads the same result for the same arguments.

    With `functools.cache` alone, threads that miss together each get a result of their own.
    """
    cached = functools.cache(function)
    lock = threading.RLock()

    @functools.cache  # so that only a miss takes the lock
    @functools.wraps(function)
    def wrapper(*args: Any) -> Any:
        with lock:
            return cached(*args)

    return cast(F, wrapper)
