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
    elements: int  # of each
    shift: int  # of a register's first element
    step: int
    width: int  # of an element, in bits
    mask: int
    sign: int  # an integer's sign bit, or 0
    format: int
    constants: Annotated[Ptr[int], Inline(4)]  # for `widen_small_floats`
    is_negated: int
    slot: int  # its first on the bench; see matrix_products.py


class Dot(Struct):
    """What one element of D is made of: two lists of terms, and a slot of C."""

    a: int
    b: int
    start: int


class Square(Struct):
    """Eight columns of D, as `multiply_columns` takes them. Each number is that of a first item."""

    left: int  # a list of terms
    right: int
    starts: Annotated[Ptr[int], Inline(8)]  # slots
    results: Annotated[Ptr[int], Inline(8)]


class MultiplyForm(Struct):
    a: Annotated[FragmentForm, Inline()]
    b: Annotated[FragmentForm, Inline()]
    c: Annotated[FragmentForm, Inline()]
    d: Annotated[FragmentForm, Inline()]
    slot_count: int
    terms: Ptr[int]  # lists of `depth` slots: one for each row of A, then for each column of B
    list_count: int
    dots: Annotated[Ptr[Dot], Counted("dot_count")]  # for D's slots
    dot_count: int
    squares: Annotated[Ptr[Square], Counted("square_count")]  # none if D cannot be made so
    square_count: int
    depth: int
    mode: int  # as in instructions/table.py


class RowTouch(Struct):
    """A `RegisterTouch` of ir/warpgroup_operations.py."""

    row: int
    writes: int
    source: int  # a row, or NO_ROW
    is_movable: int
    distance: int
