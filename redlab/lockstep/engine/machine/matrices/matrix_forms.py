"""What is fixed about each kind of matrix operation. ir/matrix_operations.py has the meanings."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.dialect.structs import Counted, Inline, Ptr, Struct

INTEGER = -1  # in place of a float format


class Pair(Struct):
    """An entry of a table: a row and the bytes into it, or a lane and a half of its register."""

    outer: int
    inner: int


class PlacementForm(Struct):
    places: Annotated[Ptr[Pair], Counted("place_count")]
    place_count: int
    align: int
    row_lanes: int
    element_bits: int
    row_length: int
    stride_align: int


class FragmentForm(Struct):
    registers: int
    shift: int  # of a register's first element
    step: int
    end: int  # the bits of a register
    mask: int
    sign: int  # an integer's sign bit, or 0
    format: int
    slots: Annotated[Ptr[int], Counted("slot_count")]  # where each element is worked on
    slot_count: int


class Dot(Struct):
    """The slots at which a row of A and a column of B start."""

    a: int
    b: int


class MultiplyForm(Struct):
    a: Annotated[FragmentForm, Inline()]
    b: Annotated[FragmentForm, Inline()]
    c: Annotated[FragmentForm, Inline()]
    d: Annotated[FragmentForm, Inline()]  # its slots are those of C's elements
    dots: Annotated[Ptr[Dot], Counted("dot_count")]  # one for each element of D
    dot_count: int
    depth: int
    mode: int  # as in instructions/table.py


MOST_SLOTS = (16 + 8) * 256 + 16 * 8  # for m16n8k256
