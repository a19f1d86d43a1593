"""Vector clocks as immutable four-way trees that share their equal parts.

A clock maps a key to a time: what the key names happened before, if it happened below that time.
Passing a clock on copies one number, and a join visits only what differs, so a chain of n
releases costs n log n where copied clocks would cost n squared. Node 0 is the empty clock.

Keys are split into ranges, each with a tree of its own height, so that small keys have short paths.
Nodes are freed by mark and sweep. The roots are the fields that have the type Clock.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.debugging import ensure
from redlab.lockstep.engine.dialect.heap import (
    Heap,
    Pool,
    allocate,
    append,
    release,
    reserve,
    scramble,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_bytes,
    as_integers,
    as_words,
    bounded,
    is_null,
    leading_zeros,
    set_bytes,
)
from redlab.lockstep.engine.dialect.structs import U8, U32, Inline, Ptr, Struct

# A warp has a key for each lane, one for all of them, and one for its block if it is the first.
WHOLE_WARP = WARP_LANES
WHOLE_BLOCK = WARP_LANES + 1
KEYS_PER_WARP = WARP_LANES + 2
MAX_SEQUENCES = 1 << 31

_CHILDREN = 4
_DIGIT_BITS = 2
# Under a part lies one tree for the keys of threads, and three for ever larger sequences.
_THREADS, _EARLY, _LATER, _LATEST = range(_CHILDREN)
_EARLY_HEIGHT = 3
_LATER_HEIGHT = 9
_LATEST_HEIGHT = 16
_PART_LEVEL = 25  # above the highest of them
_RANGE_SHIFT = _DIGIT_BITS * (_PART_LEVEL - 1)
_ROOT_LEVEL = _PART_LEVEL + 2  # order/sequential.py describes the parts
_NODE_BYTES = 16
_REMEMBERED_JOINS = 1 << 12
_JOINS_BYTES = 16 * _REMEMBERED_JOINS  # two integers each
_GROWTH = 3  # the next collection comes when the nodes that survived one have grown by this factor


class Clocks(Struct):
    """The nodes of all clocks of a launch."""

    heap: Heap
    heights: Annotated[Ptr[int], Inline(_CHILDREN)]  # of the trees under a part
    nodes: Annotated[Pool, Inline()]
    in_use: int
    allowed: int  # in use, before the next collection
    joins: Ptr[int]  # recent ones: the two operands as one number, and then the result


@inlined
def thread_key(warp_number: int, slot: int) -> int:
    """The key of one lane's accesses, or with WHOLE_WARP or WHOLE_BLOCK of a whole group's."""
    return warp_number * KEYS_PER_WARP + slot


@inlined
def sequence_key(sequence: int) -> int:
    """The key of the writes of one sequence."""
    if sequence < 1 << (_DIGIT_BITS * _EARLY_HEIGHT):
        return (_EARLY << _RANGE_SHIFT) | sequence
    is_latest = sequence >= 1 << (_DIGIT_BITS * _LATER_HEIGHT)
    return ((_LATEST if is_latest else _LATER) << _RANGE_SHIFT) | sequence


@compiled
def set_heights(clocks: Clocks, warps: int) -> None:
    """Make the trees high enough for a launch with this many warps."""
    bits = 64 - leading_zeros(thread_key(warps, 0))
    clocks.heights[_THREADS] = (bits + _DIGIT_BITS - 1) // _DIGIT_BITS
    clocks.heights[_EARLY] = _EARLY_HEIGHT
    clocks.heights[_LATER] = _LATER_HEIGHT
    clocks.heights[_LATEST] = _LATEST_HEIGHT


@inlined
def _node(clocks: Clocks, number: int) -> Ptr[U32]:
    ensure(0 <= number < clocks.nodes.count, "no such clock node")
    return bounded(as_words(clocks.nodes.items) + _CHILDREN * number, _CHILDREN)


@inlined
def _digit(key: int, level: int) -> int:
    """Which child a key lies under, in a node at this level. Leaves are at level 0."""
    return (key >> (_DIGIT_BITS * (level - 1))) % _CHILDREN


@inlined
def _level_under(clocks: Clocks, level: int, index: int) -> int:
    """The level of one child of a node."""
    return clocks.heights[index] if level == _PART_LEVEL else level - 1


@compiled
def _new_node(clocks: Clocks, first: int, second: int, third: int, fourth: int) -> int:
    pool = clocks.nodes
    number = pool.unused
    if number:
        pool.unused = _node(clocks, number)[0]
    elif reserve(clocks.heap, pool, _NODE_BYTES, 1):
        number = append(pool)
    else:
        return 0
    node = _node(clocks, number)
    node[0] = first
    node[1] = second
    node[2] = third
    node[3] = fourth
    clocks.in_use += 1
    return number


@inlined
def child(clocks: Clocks, node: int, index: int) -> int:
    return _node(clocks, node)[index] if node else 0


@inlined
def branch(clocks: Clocks, first: int, second: int, third: int, fourth: int) -> int:
    """A node with these children."""
    is_empty = (first | second | third | fourth) == 0
    return 0 if is_empty else _new_node(clocks, first, second, third, fourth)


@compiled
def _time_below(clocks: Clocks, node: int, level: int, key: int) -> int:
    """The time of a key in the subtree under a node at this level, or 0."""
    while node and level:
        digit = _digit(key, level)
        node = _node(clocks, node)[digit]
        level = _level_under(clocks, level, digit)
    return node


@inlined
def time_in(clocks: Clocks, clock: int, key: int) -> int:
    return _time_below(clocks, clock, _ROOT_LEVEL, key)


@inlined
def time_in_part(clocks: Clocks, part: int, key: int) -> int:
    return _time_below(clocks, part, _PART_LEVEL, key)


@inlined
def _holds(node: Ptr[U32], first: int, second: int, third: int, fourth: int) -> bool:
    return node[0] == first and node[1] == second and node[2] == third and node[3] == fourth


@inlined
def _join_children(clocks: Clocks, a: int, b: int, level: int, index: int) -> int:
    """Join one child of two nodes. Most need no call."""
    mine = _node(clocks, a)[index]
    theirs = _node(clocks, b)[index]
    if mine == theirs or mine == 0 or theirs == 0 or level == 1:
        return max(mine, theirs)
    return _join(clocks, mine, theirs, _level_under(clocks, level, index))


@compiled
def _join(clocks: Clocks, a: int, b: int, level: int) -> int:
    """Join two different nodes."""
    pair = (max(a, b) << 32) | min(a, b)
    memo = clocks.joins + 2 * (scramble(pair) % _REMEMBERED_JOINS)
    if memo[0] == pair:
        return memo[1]
    first = _join_children(clocks, a, b, level, 0)
    second = _join_children(clocks, a, b, level, 1)
    third = _join_children(clocks, a, b, level, 2)
    fourth = _join_children(clocks, a, b, level, 3)
    # Of two equal nodes the same one always wins, so clocks that meet come to share their parts.
    # Otherwise each later join would walk both again, and a chain would take quadratic time.
    if _holds(_node(clocks, min(a, b)), first, second, third, fourth):
        joined = min(a, b)
    elif _holds(_node(clocks, max(a, b)), first, second, third, fourth):
        joined = max(a, b)
    else:
        joined = _new_node(clocks, first, second, third, fourth)
    memo[0] = pair
    memo[1] = joined
    return joined


@compiled
def _join_roots(clocks: Clocks, a: int, b: int) -> int:
    if is_null(clocks.joins):
        clocks.joins = as_integers(allocate(clocks.heap, _JOINS_BYTES))
    return a if is_null(clocks.joins) else _join(clocks, a, b, _ROOT_LEVEL)


@inlined
def join(clocks: Clocks, a: int, b: int) -> int:
    """The clock that has the later of the two times for each key."""
    is_trivial = a == b or a == 0 or b == 0
    return max(a, b) if is_trivial else _join_roots(clocks, a, b)


@compiled
def _raised(clocks: Clocks, clock: int, key: int, time: int, level: int) -> int:
    """A copy of a subtree, in which one key has this time."""
    if level == 0:
        return time
    copy = _new_node(clocks, 0, 0, 0, 0)
    digit = _digit(key, level)
    lower = _level_under(clocks, level, digit)
    raised = _raised(clocks, child(clocks, clock, digit), key, time, lower)
    if copy:
        for index in range(_CHILDREN):
            _node(clocks, copy)[index] = raised if index == digit else child(clocks, clock, index)
    return copy


@compiled
def with_time(clocks: Clocks, clock: int, key: int, time: int) -> int:
    """The clock, with at least this time for one key."""
    if time_in(clocks, clock, key) >= time:
        return clock
    return _raised(clocks, clock, key, time, _ROOT_LEVEL)


@compiled
def new_marks(clocks: Clocks) -> Ptr[U8]:
    return as_bytes(allocate(clocks.heap, clocks.nodes.count))


@compiled
def _mark(clocks: Clocks, marks: Ptr[U8], node: int, level: int) -> int:
    marks[node] = 1
    marked = 1
    for index in range(_CHILDREN if level > 1 else 0):
        lower = _node(clocks, node)[index]
        if lower and not marks[lower]:
            marked += _mark(clocks, marks, lower, _level_under(clocks, level, index))
    return marked


@inlined
def mark(clocks: Clocks, marks: Ptr[U8], clock: int) -> int:
    """Mark a clock's nodes as in use, and return how many were not yet."""
    return _mark(clocks, marks, clock, _ROOT_LEVEL) if clock and not marks[clock] else 0


@compiled
def sweep(clocks: Clocks, marks: Ptr[U8]) -> None:
    """Free the nodes that are not marked, and the marks."""
    pool = clocks.nodes
    pool.unused = 0
    clocks.in_use = 0
    for number in range(pool.count - 1, 0, -1):
        if marks[number]:
            clocks.in_use += 1
        else:
            _node(clocks, number)[0] = pool.unused
            pool.unused = number
    release(clocks.heap, address(marks))
    clocks.allowed = max(clocks.allowed, _GROWTH * clocks.in_use)
    if not is_null(clocks.joins):
        set_bytes(clocks.joins, 0, _JOINS_BYTES)
