"""Small faulty functions, for test_debug_build.py to run in a debug build."""

from typing import Annotated

import numpy as np
import pytest

from redlab.lockstep.engine.dialect.debugging import ensure
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import fill
from redlab.lockstep.engine.dialect.primitives import set_bytes
from redlab.lockstep.engine.dialect.structs import Counted, Inline, Ptr, Struct, ctype


class Sample(Struct):
    items: Annotated[Ptr[int], Inline(4)]
    neighbour: int
    more: Annotated[Ptr[int], Counted("count")]
    count: int


@compiled
def put(items: Ptr[int], index: int) -> None:
    items[index] = 7


@compiled
def touch(sample: Sample, way: int, index: int) -> None:
    """Write to a sample at an index: in its own array, in its counted one, as bytes or as a row."""
    ensure(way < 4, "there are four ways")
    if way == 0:
        put(sample.items + 1, index)
    elif way == 1:
        put(sample.more, index)
    elif way == 2:
        set_bytes(sample.items, 1, 8 * index)
    else:
        fill(sample.more + index, 7, 1)


@pytest.mark.parametrize(
    ("way", "last", "beyond"), [(0, 2, 3), (0, -1, -2), (1, 39, 40), (2, 4, 5), (3, 8, 9)]
)
def test_an_overrun_raises_and_leaves_the_next_field_alone(way, last, beyond):
    more = np.zeros(41, np.int64)
    sample = ctype(Sample)(more=more.ctypes.data, count=40)
    touch(sample, way, last)
    with pytest.raises(IndexError, match=r"debug_probes\.(put|touch): .* out of bounds"):
        touch(sample, way, beyond)
    assert (sample.neighbour, more[40]) == (0, 0)


def test_a_null_pointer_raises():
    with pytest.raises(IndexError, match="the Sample whose items is used is null"):
        touch(0, 0, 0)
    with pytest.raises(IndexError, match="null"):
        touch(ctype(Sample)(count=9), 1, 1)


def test_an_assertion_raises():
    with pytest.raises(AssertionError, match="touch: there are four ways"):
        touch(ctype(Sample)(), 4, 0)
