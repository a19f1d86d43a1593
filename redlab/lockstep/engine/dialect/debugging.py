"""Assertions for compiled code."""

from typing import Any

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.primitives import primitive


@primitive(None, bool, str)
def ensure(builder: Any, condition: Any, message: str) -> None:
    """In a debug build, raise an AssertionError with this literal unless the condition holds."""
    if IS_DEBUG:
        builder.fail_unless(condition, AssertionError, message)
