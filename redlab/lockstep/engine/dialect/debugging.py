"""Assertions and printing for compiled code."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.misc import StringLiteral, VarArg, unliteral
from numba.core.typing import templates
from numba.extending import lower_builtin

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.pointers import BYTE_POINTER, INT64, Pointer, bare, fail_unless
from redlab.lockstep.engine.dialect.primitives import call


def ensure(condition: bool, message: str) -> None:
    """In a debug build, raise an AssertionError with this literal unless the condition holds."""
    raise TypeError("ensure exists only in compiled code")


def show(*values: object) -> None:
    """What `print` means in compiled code. Python's own needs the GIL, and would hang."""
    print(*values)  # for plain functions of a module that has compiled ones


@templates.infer_global(ensure)
@templates.infer_global(show)
class _Typing(templates.AbstractTemplate):
    prefer_literal = True

    def generic(self, args: Any, keywords: Any) -> Any:
        kinds = (a if isinstance(a, StringLiteral) else unliteral(a) for a in args)
        return templates.signature(types.void, *kinds)


@lower_builtin(ensure, types.boolean, StringLiteral)
def _ensure(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if IS_DEBUG:
        fail_unless(context, builder, args[0], AssertionError, signature.args[1].literal_value)
    return context.get_dummy_value()


@lower_builtin(show, VarArg(types.Any))
def _show(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    formats = []
    values = []
    for kind, value in zip(signature.args, args, strict=True):
        if isinstance(kind, StringLiteral):
            formats.append(kind.literal_value.replace("%", "%%"))
        elif isinstance(kind, Pointer):
            formats.append("%#llx")
            values.append(builder.ptrtoint(bare(builder, value), INT64))
        else:
            is_float = isinstance(kind, types.Float)
            formats.append("%g" if is_float else "%lld")
            values.append(
                context.cast(builder, value, kind, types.float64 if is_float else types.int64)
            )
    cgutils.printf(builder, " ".join(formats) + "\n", *values)
    call(builder, "fflush", ir.IntType(32), BYTE_POINTER(None))
    return context.get_dummy_value()
