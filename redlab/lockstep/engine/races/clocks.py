"""Vector clocks as immutable four-way trees that share their equal parts.

A clock maps a key to a time: what the key names happened before, if it happened below that time.
Passing a clock on copies one number, and a join visits only what differs, so a chain of n
releases costs n log n where copied clocks would cost n squared. Node 0 is the empty clock.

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
ROOT_LEVELS = 2  # above the keys, for the parts that order/sequential.py describes

_CHILDREN = 4
_DIGIT_BITS = 2
_NODE_BYTES = 16
_REMEMBERED_JOINS = 1 << 12
_JOINS_BYTES = 16 * _REMEMBERED_JOINS  # two integers each
_GROWTH = 3  # the next collection comes when the nodes that survived one have grown by this factor


class Clocks(Struct):
    """The nodes of all clocks of a launch."""

    heap: Heap
    depth: int  # the level of a root
    nodes: Annotated[Pool, Inline()]
    in_use: int
    allowed: int  # in use, before the next collection
    joins: Ptr[int]  # recent ones: the two operands as one number, and then the result


@inlined
def thread_key(warp_number: int, slot: int) -> int:
    """The key of one lane's accesses, or with WHOLE_WARP or WHOLE_BLOCK of a whole group's."""
    return 2 * (warp_number * KEYS_PER_WARP + slot)


@inlined
def sequence_key(sequence: int) -> int:
    """The key of the writes of one sequence. It is odd, and those of threads are even."""
    return 2 * sequence + 1


@inlined
def depth_for(warps: int) -> int:
    """How many levels the clocks of a launch with this many warps need."""
    largest_key = max(thread_key(warps, 0), sequence_key(MAX_SEQUENCES - 1))
    bits = 64 - leading_zeros(largest_key)
    return (bits + _DIGIT_BITS - 1) // _DIGIT_BITS + ROOT_LEVELS


@inlined
def _node(clocks: Clocks, number: int) -> Ptr[U32]:
    ensure(0 <= number < clocks.nodes.count, "no such clock node")
    return bounded(as_words(clocks.nodes.items) + _CHILDREN * number, _CHILDREN)


@inlined
def _digit(key: int, level: int) -> int:
    """Which child a key lies under, in a node at this level. Leaves are at level 0."""
    return (key >> (_DIGIT_BITS * (level - 1))) % _CHILDREN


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
def time_below(clocks: Clocks, node: int, level: int, key: int) -> int:
    """The time of a key in the subtree under a node at this level, or 0."""
    while node and level:
        node = _node(clocks, node)[_digit(key, level)]
        level -= 1
    return node


@inlined
def time_in(clocks: Clocks, clock: int, key: int) -> int:
    return time_below(clocks, clock, clocks.depth, key)


@inlined
def _holds(node: Ptr[U32], first: int, second: int, third: int, fourth: int) -> bool:
    return node[0] == first and node[1] == second and node[2] == third and node[3] == fourth


@compiled
def _join(clocks: Clocks, a: int, b: int, level: int) -> int:
    if a == b or a == 0 or b == 0 or level == 0:
        return max(a, b)
    pair = (a << 32) | b
    memo = clocks.joins + 2 * (scramble(pair) % _REMEMBERED_JOINS)
    if memo[0] == pair:
        return memo[1]
    first = _join(clocks, _node(clocks, a)[0], _node(clocks, b)[0], level - 1)
    second = _join(clocks, _node(clocks, a)[1], _node(clocks, b)[1], level - 1)
    third = _join(clocks, _node(clocks, a)[2], _node(clocks, b)[2], level - 1)
    fourth = _join(clocks, _node(clocks, a)[3], _node(clocks, b)[3], level - 1)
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
    return a if is_null(clocks.joins) else _join(clocks, a, b, clocks.depth)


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
    raised = _raised(clocks, child(clocks, clock, digit), key, time, level - 1)
    if copy:
        for index in range(_CHILDREN):
            _node(clocks, copy)[index] = raised if index == digit else child(clocks, clock, index)
    return copy


@compiled
def with_time(clocks: Clocks, clock: int, key: int, time: int) -> int:
    """The clock, with at least this time for one key."""
    if time_in(clocks, clock, key) >= time:
        return clock
    return _raised(clocks, clock, key, time, clocks.depth)


@compiled
def new_marks(clocks: Clocks) -> Ptr[U8]:
    return as_bytes(allocate(clocks.heap, clocks.nodes.count))


@compiled
def mark(clocks: Clocks, marks: Ptr[U8], clock: int, level: int) -> int:
    """Mark a clock's nodes as in use, and return how many were not yet."""
    if clock == 0 or level == 0 or marks[clock]:
        return 0
    marks[clock] = 1
    marked = 1
    for index in range(_CHILDREN):
        marked += mark(clocks, marks, _node(clocks, clock)[index], level - 1)
    return marked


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
