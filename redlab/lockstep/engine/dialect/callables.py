"""The two things that compiled code can call: functions in the dialect, and primitives."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_type_hints

from redlab.lockstep.engine.dialect.value_kinds import Kind, Value, kind_of


@dataclass(frozen=True)
class DialectSignature:
    result: Kind
    parameters: dict[str, Kind]

    @property
    def kinds(self) -> list[Kind]:
        return list(self.parameters.values())


def signature_of(function: Callable[..., Any]) -> DialectSignature:
    hints = get_type_hints(function, include_extras=True)
    result = kind_of(hints.pop("return"))
    return DialectSignature(result, {name: kind_of(hint) for name, hint in hints.items()})


class DialectFunction:
    """A function whose Python source is translated, for the one signature that it declares."""

    def __init__(self, source: Callable[..., Any], is_inlined: bool) -> None:
        self.source = source
        self.is_inlined = is_inlined
        self.__name__ = source.__name__
        self.__module__ = source.__module__

    @functools.cached_property
    def signature(self) -> DialectSignature:
        return signature_of(self.source)


@dataclass(frozen=True, eq=False)
class Primitive:
    """An operation that writes its own LLVM instructions at each call."""

    emit: Callable[[Any, Sequence[Value]], Value]  # it takes a CodeBuilder and the arguments

    def __call__(self, *args: Any) -> Any:
        raise TypeError("a primitive exists only in compiled code")
