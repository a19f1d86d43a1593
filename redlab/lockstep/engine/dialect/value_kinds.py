"""The types of the dialect, which the code calls *kinds*, and their forms in LLVM."""

import ctypes
from dataclasses import dataclass
from typing import Any, NamedTuple

from llvmlite import ir

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.structs import ctype_named, describe

BIT = ir.IntType(1)
INT32 = ir.IntType(32)
INT64 = ir.IntType(64)
FLOAT = ir.FloatType()
DOUBLE = ir.DoubleType()
BYTE_POINTER = ir.IntType(8).as_pointer()
WITH_BOUNDS = ir.LiteralStructType([BYTE_POINTER, INT64, INT64])


class Float32:
    """The annotation of a float32. Arithmetic on two of them gives another."""


@dataclass(frozen=True)
class Pointer:
    target: str  # the name of a struct or a scalar

    @property
    def item_size(self) -> int:
        return ctypes.sizeof(ctype_named(self.target))

    def __str__(self) -> str:
        return f"{self.target}*"


# A Pointer, or one of bool, int, Float32, float and None. A literal string has the kind str.
Kind = Any

_PLAIN = {bool: BIT, int: INT64, Float32: FLOAT, float: DOUBLE, None: ir.VoidType()}


class Value(NamedTuple):
    kind: Kind
    llvm: Any


def kind_of(hint: Any) -> Kind:
    """The kind that an annotation stands for."""
    if hint is type(None):
        return None
    if hint in _PLAIN or isinstance(hint, Pointer):
        return hint
    field = describe(hint)
    return Pointer(field.target) if field.is_pointer else int


def llvm_type(kind: Kind) -> Any:
    if isinstance(kind, Pointer):
        return WITH_BOUNDS if IS_DEBUG else BYTE_POINTER
    return _PLAIN[kind]


def name_of(kind: Kind) -> str:
    return getattr(kind, "__name__", str(kind))
