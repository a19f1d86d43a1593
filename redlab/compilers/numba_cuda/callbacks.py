"""Run the setup and teardown callbacks of the code that a kernel links, as loading it would."""

import contextlib
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from cuda.core import ObjectCode

from redlab.compilers.kernel import Kernel
from redlab.errors import RedlabError
from redlab.findings import Finding, Site

Callback = Callable[[Any], object]


class _NeedsDriver(RedlabError):
    pass


class _Module:
    """What a callback gets: the kernel's object code, which no driver has loaded."""

    __class__ = ObjectCode  # so that isinstance accepts it

    def __init__(self, ptx: str) -> None:
        self._code = ObjectCode.from_ptx(ptx.encode())
        self.driver_uses = 0

    def __getattr__(self, name: str) -> Any:
        if name in ("handle", "get_kernel"):
            self.driver_uses += 1
            raise _NeedsDriver(f"the checker loads no module, so it has no {name} to give")
        return getattr(self._code, name)


_lock = threading.RLock()
# For each overload that is set up: a finding for each callback that could not do its work, and the
# call that tears the overload down
_loaded: weakref.WeakKeyDictionary[Any, tuple[list[Finding], Callable[[], object]]]
_loaded = weakref.WeakKeyDictionary()


def set_up(overload: Any, kernel: Kernel) -> None:
    """Run the setup callbacks, once. Each that cannot do its work becomes an omission."""
    setups = overload.library._setup_functions
    teardowns = overload.library._teardown_functions
    if not (setups or teardowns):
        return
    with _lock:
        if overload not in _loaded:
            module = _Module(kernel.ptx)
            unfinished = _run(setups, module)
            teardown = weakref.finalize(overload, _run, teardowns, module)
            _loaded[overload] = [_finding(f, overload.py_func) for f in unfinished], teardown
        kernel.context.omissions = tuple(_loaded[overload][0])


def tear_down_all() -> None:
    """Run every teardown callback, as when a context is reset and so unloads its modules."""
    with _lock:
        while _loaded:
            _, (_, teardown) = _loaded.popitem()
            teardown()


def _run(callbacks: Sequence[Callback], module: _Module) -> list[Callback]:
    """Run callbacks. Returns those that needed a driver, even if they caught the refusal."""
    unfinished = []
    for callback in callbacks:
        uses = module.driver_uses
        with contextlib.suppress(_NeedsDriver):
            callback(module)
        if module.driver_uses > uses:
            unfinished.append(callback)
    return unfinished


def _finding(callback: Callback, kernel: Callable[..., Any]) -> Finding:
    code = getattr(callback, "__code__", kernel.__code__)
    name = getattr(callback, "__name__", type(callback).__name__)
    return Finding(
        "unsupported",
        "warning",
        f"the setup callback {name} needs the module loaded on a GPU, so the kernel ran without it",
        (Site(code.co_filename, code.co_firstlineno),),
        "what it would have stored in the module's variables is missing; pass that as an argument",
    )
