"""How one module adds code and state to another without being imported by it.

An *event* is a function with no body: calling it calls each of its handlers. An *attachment* is a
struct that is embedded in another module's. Both are resolved when the engine is compiled, so they
cost no more than if they had been written in place.
"""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, TypeVar, cast

from redlab.lockstep.engine.dialect.callables import Primitive, signature_of
from redlab.lockstep.engine.dialect.pointers import get_member
from redlab.lockstep.engine.dialect.structs import Struct, embed
from redlab.lockstep.engine.dialect.value_kinds import Value

F = TypeVar("F", bound=Callable[..., None])
Owner = TypeVar("Owner", bound=Struct)
Part = TypeVar("Part", bound=Struct)

_HANDLERS: dict[Any, list[Any]] = {}
_LISTENERS: list[str] = []  # the names of the modules that have handlers, in calling order


def event(declaration: F) -> F:
    """Turn a function with no body into one that calls each of its handlers."""

    def call_handlers(builder: Any, given: Sequence[Value]) -> Value:
        kinds = signature_of(declaration).kinds
        args = [builder.converted(*pair) for pair in zip(given, kinds, strict=True)]
        for handler in handlers_of(announce):
            if handler.signature.kinds != kinds:
                raise TypeError(f"{handler.__name__} must take what {declaration.__name__} does")
            builder.call_dialect(handler, args)
        return Value(None, None)

    announce = Primitive(call_handlers)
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
    part_of = Primitive(lambda builder, given: get_member(builder, given[0], part.__name__))
    return cast(Callable[[Owner], Part], part_of)


def attached(owner: Any, part: type[Struct]) -> Any:
    """The `part` that is attached to an owner's ctypes twin, for Python to read or set."""
    return getattr(owner, part.__name__)
