"""Act on the signals that ask a process to end."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextlib.contextmanager
def on_termination(handler: Callable[[int, Any], object]) -> Iterator[None]:
    """Handle SIGTERM and SIGHUP, unless the program handles them or, under `nohup`, ignores them."""
    may_handle = threading.current_thread() is threading.main_thread()
    fatal = [n for n in _ENDING if may_handle and signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
