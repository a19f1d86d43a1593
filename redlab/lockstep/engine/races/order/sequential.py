"""The order of `fence.sc` (PTX ISA 8.9.3), as far as the run forces it.

Fence A comes before fence B if A happens before a strong access, that access comes before another
in communication order (8.9.7), and the other happens before B. So besides its own past, a clock
carries two more parts along happens-before:

- FENCED: the pasts of the fences that are behind it. A strong access leaves them at its location.
- AWAITED: what it picked up at locations. Its next `fence.sc` makes that part of its past.

Between blocks both fences need device scope. Within a block any scope will do, so there are two
more such parts, which never leave the block. A last part, LIMITED, has pasts that count only for
some memory: those of the proxy fences behind the clock, for shared and for global memory; one that
orders only a block's accesses to its own shared memory; and one that orders any shared memory. MAPS
is what has been released to the proxy of tensor maps. The root of a clock is laid out as

    (BODY = (PAST, FENCED, AWAITED, MAPS), a body FENCED in the block, one AWAITED there, LIMITED)
"""

from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.races.clocks import Clocks, branch, child, join

_PAST, _FENCED, _AWAITED, _LIMITED = range(4)
_BODY = _PAST
_MAPS = _LIMITED
_SHARED_PROXY, _GLOBAL_PROXY, _OWN_SHARED, _ANY_SHARED = range(4)  # the parts of LIMITED


@inlined
def _part(clocks: Clocks, clock: int, part: int) -> int:
    return child(clocks, child(clocks, clock, _BODY), part)


@inlined
def _limited(clocks: Clocks, clock: int, part: int) -> int:
    return child(clocks, child(clocks, clock, _LIMITED), part)


@inlined
def past_of(clocks: Clocks, clock: int) -> int:
    """The part of a clock that orders all memory. A part lies two levels below the root."""
    return _part(clocks, clock, _PAST)


@inlined
def any_shared_past_of(clocks: Clocks, clock: int) -> int:
    """The part of a clock that orders only shared memory."""
    return _limited(clocks, clock, _ANY_SHARED)


@inlined
def own_shared_past_of(clocks: Clocks, clock: int) -> int:
    """The part of a clock that orders only each block's accesses to its own shared memory."""
    return _limited(clocks, clock, _OWN_SHARED)


@inlined
def _of_limited_parts(clocks: Clocks, first: int, second: int, third: int, fourth: int) -> int:
    """A clock that has nothing but these four parts of LIMITED."""
    return branch(clocks, 0, 0, 0, branch(clocks, first, second, third, fourth))


@inlined
def _only(clocks: Clocks, first: int) -> int:
    """A node with one child, in first place. So a part becomes a body, and a body a clock."""
    return branch(clocks, first, 0, 0, 0)


@compiled
def for_other_blocks(clocks: Clocks, clock: int) -> int:
    """The clock, without the two parts that never leave a block."""
    if child(clocks, clock, _FENCED) == 0 and child(clocks, clock, _AWAITED) == 0:
        return clock
    return branch(clocks, child(clocks, clock, _BODY), 0, 0, child(clocks, clock, _LIMITED))


@compiled
def after_fence(clocks: Clocks, clock: int, is_device_scope: bool) -> int:
    """The clock of a `fence.sc`, with its own past marked as fenced."""
    body = child(clocks, clock, _BODY)
    if is_device_scope:
        past = child(clocks, body, _PAST)
        body = branch(clocks, past, past, child(clocks, body, _AWAITED), child(clocks, body, _MAPS))
    return branch(
        clocks, body, body, child(clocks, clock, _AWAITED), child(clocks, clock, _LIMITED)
    )


@compiled
def left_by_access(clocks: Clocks, clock: int) -> int:
    """What a strong access with this clock leaves at its location, for another to join."""
    body = branch(clocks, 0, 0, _part(clocks, clock, _FENCED), 0)
    return branch(clocks, body, 0, child(clocks, clock, _FENCED), 0)


@compiled
def gained_by_fence(clocks: Clocks, clock: int, is_device_scope: bool) -> int:
    """What a `fence.sc` with this clock adds to it."""
    gained = _only(clocks, child(clocks, clock, _AWAITED))
    if not is_device_scope:
        return gained
    for source in (clock, gained):
        gained = join(clocks, gained, _only(clocks, _only(clocks, _part(clocks, source, _AWAITED))))
    return gained


@compiled
def gained_by_proxy_fence(clocks: Clocks, clock: int, is_shared: bool, is_global: bool) -> int:
    """What a `fence.proxy.async` for these state spaces adds to its clock."""
    past = _part(clocks, clock, _PAST)
    gained = _of_limited_parts(clocks, past if is_shared else 0, past if is_global else 0, 0, 0)
    if is_shared:
        for part in (_OWN_SHARED, _ANY_SHARED):
            limited = _of_limited_parts(clocks, _limited(clocks, clock, part), 0, 0, 0)
            gained = join(clocks, gained, limited)
    return gained


@compiled
def fenced_for_proxy(clocks: Clocks, clock: int, is_global: bool) -> int:
    """A clock of what lies behind this one's proxy fences for one state space."""
    part = _limited(clocks, clock, _GLOBAL_PROXY if is_global else _SHARED_PROXY)
    return _only(clocks, _only(clocks, part))


@compiled
def gained_by_map_fence(clocks: Clocks, clock: int, is_block_scope: bool) -> int:
    """What a release to the proxy of tensor maps adds to its clock."""
    body = branch(clocks, 0, 0, 0, past_of(clocks, clock))
    return branch(clocks, 0, body, 0, 0) if is_block_scope else _only(clocks, body)


@compiled
def released_to_maps(clocks: Clocks, clock: int) -> int:
    """A clock of what lies behind this one's releases to the proxy of tensor maps."""
    far = _part(clocks, clock, _MAPS)
    near = child(clocks, child(clocks, clock, _FENCED), _MAPS)
    return join(clocks, _only(clocks, _only(clocks, far)), _only(clocks, _only(clocks, near)))


@compiled
def for_shared_memory(clocks: Clocks, clock: int, is_own_only: bool) -> int:
    """The clock, ordering nothing but shared memory, or only each block's accesses to its own."""
    past = past_of(clocks, clock)
    kept = _of_limited_parts(
        clocks,
        _limited(clocks, clock, _SHARED_PROXY),
        0,
        _limited(clocks, clock, _OWN_SHARED),
        _limited(clocks, clock, _ANY_SHARED),
    )
    added = _of_limited_parts(clocks, 0, 0, past if is_own_only else 0, 0 if is_own_only else past)
    return join(clocks, kept, added)
