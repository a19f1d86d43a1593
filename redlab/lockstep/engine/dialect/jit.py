"""The decorators that make a function part of the engine."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.callables import DialectFunction

F = TypeVar("F", bound=Callable[..., Any])


class _Callable(DialectFunction):
    def __call__(self, *args: Any) -> Any:
        """Call the function from a test, which compiles it and its callees.

        A pointer goes in as a ctypes object or an address, and comes out as an address.
        """
        is_object = (ctypes.Structure, ctypes.Array)
        return self._native(*(ctypes.addressof(a) if isinstance(a, is_object) else a for a in args))

    @functools.cached_property
    def _native(self) -> Any:
        from redlab.lockstep.engine.dialect.compiler.objects import object_code
        from redlab.lockstep.engine.dialect.native import NativeFunction

        return NativeFunction(object_code(self), self.signature)


def compiled(function: F) -> F:
    """Make a function part of the engine. It is compiled once, for the types that it declares."""
    return cast(F, _Callable(function, is_inlined=False))


def inlined(function: F) -> F:
    """Make a small function part of the engine, and copy its code into each caller."""
    return cast(F, _Callable(function, is_inlined=not IS_DEBUG))
