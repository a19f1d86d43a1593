"""The *class* of an access to one word, and what two classes say about a race (PTX ISA 8.7).

A class is a set of the flags in codes.py: those of the instruction, and the bytes of the word that
it touches. Parameters call it `kind`, since `class` is a keyword.
"""

from redlab.lockstep.engine.codes import (
    BYTES,
    NONCOHERENT,
    READ_ONLY_PROXY,
    SIZE,
    SIZE_SHIFT,
    STRONG,
    WRITES,
)
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.machine.program import AccessForm


@inlined
def class_of(form: AccessForm) -> int:
    """The class of an instruction's accesses, without the bytes."""
    return form.flags | (NONCOHERENT if form.proxy == READ_ONLY_PROXY else 0)


@inlined
def width_of(form: AccessForm) -> int:
    """How many bytes each lane accesses."""
    return form.size * form.count


@inlined
def scalar_size(kind: int) -> int:
    """How many bytes a strong access reads or writes in one piece."""
    return 1 << ((kind & SIZE) >> SIZE_SHIFT)


@inlined
def overlaps(old: int, new: int) -> bool:
    return (old & new & BYTES) != 0


@inlined
def either_writes(old: int, new: int) -> bool:
    return ((old | new) & WRITES) != 0


@inlined
def both_are_strong(old: int, new: int) -> bool:
    return (old & new & STRONG) != 0


@inlined
def are_atomic(old: int, new: int) -> bool:
    """Whether neither access can see the other half done: both are strong, and of one size."""
    return both_are_strong(old, new) and (old & SIZE) == (new & SIZE)
