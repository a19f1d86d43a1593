"""What each arithmetic instruction means. Importing a module here adds its meanings to the table."""

from redlab.lockstep.engine.instructions import (
    approximations,
    bitwise,
    conversions,
    floating,
    integer,
    vector_conversions,
    vector_floats,
)
from redlab.lockstep.engine.instructions.table import MEANINGS, Meaning

__all__ = [
    "MEANINGS",
    "Meaning",
    "approximations",
    "bitwise",
    "conversions",
    "floating",
    "integer",
    "vector_conversions",
    "vector_floats",
]
