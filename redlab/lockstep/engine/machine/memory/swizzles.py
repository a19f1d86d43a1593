"""The swizzles of shared memory, which tensor maps and matrix descriptors share (PTX ISA 5.5.7)."""

from redlab.lockstep.engine.dialect.jit import inlined

_UNIT_SHIFT = 4
_LINE_SHIFT = 7


@inlined
def swizzled(offset: int, span: int, phase: int) -> int:
    """Where a byte goes if the 16-byte units of each `span` of bytes trade places.

    Their order follows from the number of their 128-byte line, counted from line `phase`. A span
    of 16 bytes leaves all in place.
    """
    line = (offset >> _LINE_SHIFT) - phase
    return offset ^ ((line << _UNIT_SHIFT) & (span - 1))
