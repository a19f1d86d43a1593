"""Replace attributes of other packages for a while, and put them back."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

_MISSING = object()


@contextlib.contextmanager
def replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    original = vars(owner).get(name, _MISSING)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if original is _MISSING:
            delattr(owner, name)
        else:
            setattr(owner, name, original)


class SharedPatches:
    """A set of replacements that holds inside `with patches():`.

    Such blocks may be nested, and entered from several threads. The last one out restores.
    """

    def __init__(
        self,
        replacements: Callable[[], list[tuple[Any, str, Any]]],
        around: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext,
    ) -> None:
        """`around` gives a context for other changes, which is open as long as the replacements hold."""
        self._around = around
        self._replacements = replacements
        self._lock = threading.RLock()
        self._users = 0
        self._undo = contextlib.ExitStack()

    @property
    def is_active(self) -> bool:
        return self._users > 0

    @contextlib.contextmanager
    def __call__(self) -> Iterator[None]:
        try:
            with self._lock:
                self._users += 1
                if self._users == 1:
                    self._undo.enter_context(self._around())
                    for patch in self._replacements():
                        self._undo.enter_context(replaced(*patch))
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._undo.close()
