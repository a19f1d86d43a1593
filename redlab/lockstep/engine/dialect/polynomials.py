"""Polynomials as straight code, since a loop within a lane keeps a row from vectorising."""

from collections.abc import Sequence
from typing import Any

from redlab.lockstep.engine.dialect.primitives import primitive
from redlab.lockstep.engine.dialect.value_kinds import DOUBLE


def polynomial(coefficients: Sequence[float]) -> Any:
    """A function of one float, for compiled code. The constant term comes first."""

    def by_horner(builder: Any, x: Any) -> Any:
        value = DOUBLE(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            value = builder.fadd(builder.fmul(value, x), DOUBLE(coefficient))
        return value

    return primitive(float, float)(by_horner)
