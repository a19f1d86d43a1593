"""How one module adds code and state to another without being imported by it.

An *event* is a function with no body: calling it calls each of its handlers. An *attachment* is a
struct that is embedded in another module's. Both are resolved when the engine is compiled, so they
cost no more than if they had been written in place.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar, cast

from redlab.lockstep.engine.dialect.jit import signature_of
from redlab.lockstep.engine.dialect.pointers import get_member
from redlab.lockstep.engine.dialect.primitives import generated
from redlab.lockstep.engine.dialect.structs import Struct, embed

F = TypeVar("F", bound=Callable[..., None])
Owner = TypeVar("Owner", bound=Struct)
Part = TypeVar("Part", bound=Struct)

_HANDLERS: dict[Any, list[Any]] = {}
_LISTENERS: list[str] = []  # the names of the modules that have handlers, in calling order


def event(declaration: F) -> F:
    """Turn a function with no body into one that calls each of its handlers."""
    signature = signature_of(declaration)

    @generated(None, *signature.args, keeps_bounds=True)
    def announce(context: Any, builder: Any, _: Any, args: Any) -> None:
        for handler in handlers_of(announce):
            code = handler.result()
            if code.signature != signature:
                raise TypeError(f"{handler.__name__} must take what {declaration.__name__} does")
            context.add_linking_libs([code.library])
            context.call_internal(builder, code.fndesc, code.signature, args)

    _HANDLERS[announce] = []
    return cast(F, announce)


def handles(announced: F) -> Callable[[F], F]:
    """Subscribe a function to an event. Its module must be given to `call_handlers_of`."""

    def register(handler: F) -> F:
        _HANDLERS[announced].append(handler)
        return handler

    return register


def call_handlers_of(*modules: ModuleType) -> None:
    """Set the order of calls: module by module as given here, and within a module as defined."""
    _LISTENERS.extend(module.__name__ for module in modules)


def handlers_of(announced: Any) -> list[Any]:
    """An event's handlers, in the order of their calls."""
    for handler in _HANDLERS[announced]:
        if handler.__module__ not in _LISTENERS:
            raise TypeError(f"{handler.__module__} handles an event, but listeners.py omits it")
    return sorted(_HANDLERS[announced], key=lambda handler: _LISTENERS.index(handler.__module__))


def attach(owner: type[Owner], part: type[Part]) -> Callable[[Owner], Part]:
    """Give each `owner` a `part`, zeroed when the owner is made, and return the part's getter."""
    embed(owner, part)

    @generated(part, owner, keeps_bounds=True)
    def part_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return get_member(context, builder, signature.args[0], args[0], part.__name__)

    return cast(Callable[[Owner], Part], part_of)


def attached(owner: Any, part: type[Struct]) -> Any:
    """The `part` that is attached to an owner's ctypes twin, for Python to read or set."""
    return getattr(owner, part.__name__)
