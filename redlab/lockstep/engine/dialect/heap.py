"""The engine's own memory: blocks that are freed together, growing arrays, and hash tables."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.dialect.debugging import ensure
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import (
    address,
    align_up,
    as_bytes,
    ask_for_huge_pages,
    calloc,
    copy_bytes,
    free,
    is_null,
    pointer_to,
    set_bytes,
    shift_right,
)
from redlab.lockstep.engine.dialect.structs import (
    CACHE_LINE_BYTES,
    Clock,
    Counted,
    Inline,
    Ptr,
    Struct,
    size_of,
)


class Header(Struct):
    """What lies before each allocated block, and links it into the heap's list."""

    previous: Header
    next: Header
    charged: int  # bytes
    start: int  # the address that calloc returned


class Heap(Struct):
    newest: Header
    charged: int
    limit: int
    is_exhausted: int


class Pool(Struct):
    """A growing array. Item 0 is unused, so that 0 can mean none."""

    items: int  # an address
    count: int
    capacity: int
    unused: int  # the head of a free list, for owners that keep one


class BumpArena(Struct):
    """Room for many small blocks that last as long as the heap."""

    next: int  # an address
    left: int  # bytes
    taken: int


class Entry(Struct):
    """An item of a Table. Its owner decides what `stamp` and `clocks` mean."""

    key: int  # never 0
    subkey: int
    number: int
    stamp: int
    clocks: Annotated[Ptr[Clock], Inline(3)]


class Table(Struct):
    """A hash table with linear probing. Entries are not removed one by one."""

    entries: Annotated[Ptr[Entry], Counted("capacity")]
    count: int
    capacity: int


_HEADER_BYTES = size_of(Header)
_ENTRY_BYTES = size_of(Entry)
_MAX_POOL_ITEMS = 1 << 31
_LARGEST_ARENA_STEP = 32 << 20
_HUGE_PAGE_BYTES = 2 << 20
_as_header = pointer_to(Header)
_as_entry = pointer_to(Entry)


@inlined
def scramble(value: int) -> int:
    """A hash of one integer."""
    value = (value ^ shift_right(value, 32)) * 0x2545F4914F6CDD1D
    value = (value ^ shift_right(value, 29)) * 0x5851F42D4C957F2D
    return value ^ shift_right(value, 32)


@compiled
def _allocate(heap: Heap, size: int, charged: int) -> int:
    fits = charged == 0 or heap.charged + charged <= heap.limit
    start = calloc(size + _HEADER_BYTES + CACHE_LINE_BYTES) if fits else 0
    if start == 0:
        heap.is_exhausted = 1
        return 0
    header = _as_header(align_up(start + _HEADER_BYTES, CACHE_LINE_BYTES) - _HEADER_BYTES)
    header.next = heap.newest
    header.charged = charged
    header.start = start
    if not is_null(heap.newest):
        heap.newest.previous = header
    heap.newest = header
    heap.charged += charged
    return address(header) + _HEADER_BYTES


@inlined
def allocate(heap: Heap, size: int) -> int:
    """Zeroed memory at the start of a cache line, or else 0, which marks the heap exhausted."""
    return _allocate(heap, size, size)


@inlined
def allocate_sparse(heap: Heap, size: int) -> int:
    """Zeroed memory that does not count towards the limit, for data kept beside a user's array.

    The system maps only the pages that get written, and those are no more than the array's own.
    """
    return _allocate(heap, size, 0)


@compiled
def release(heap: Heap, start: int) -> None:
    if start == 0:
        return
    header = _as_header(start - _HEADER_BYTES)
    if is_null(header.previous):
        ensure(address(header) == address(heap.newest), "the block is not this heap's")
        heap.newest = header.next
    else:
        header.previous.next = header.next
    if not is_null(header.next):
        header.next.previous = header.previous
    heap.charged -= header.charged
    free(header.start)


@compiled
def release_all(heap: Heap) -> None:
    while not is_null(heap.newest):
        release(heap, address(heap.newest) + _HEADER_BYTES)


@compiled
def _extend(heap: Heap, arena: BumpArena, size: int) -> bool:
    step = size + min(arena.taken // 4, _LARGEST_ARENA_STEP)
    arena.next = allocate(heap, step)
    arena.left = step if arena.next else 0
    huge_start = align_up(arena.next, _HUGE_PAGE_BYTES)
    huge_size = (arena.next + arena.left - huge_start) & -_HUGE_PAGE_BYTES
    if huge_size > 0:
        ask_for_huge_pages(huge_start, huge_size)
    return arena.next != 0


@inlined
def take(heap: Heap, arena: BumpArena, size: int) -> int:
    """Zeroed memory from an arena, or else 0."""
    if arena.left < size and not _extend(heap, arena, size):
        return 0
    arena.next += size
    arena.left -= size
    arena.taken += size
    return arena.next - size


@compiled
def _grow(heap: Heap, pool: Pool, item_bytes: int, more: int) -> bool:
    capacity = 2 * (pool.count + more) + 2
    size = capacity * item_bytes if capacity < _MAX_POOL_ITEMS else heap.limit + 1
    items = allocate(heap, size)
    if items == 0:
        return False
    copy_bytes(as_bytes(items), as_bytes(pool.items), pool.count * item_bytes)
    release(heap, pool.items)
    pool.items = items
    pool.capacity = capacity
    pool.count = max(pool.count, 1)
    return True


@inlined
def reserve(heap: Heap, pool: Pool, item_bytes: int, more: int) -> bool:
    """Make room for more items. Pointers into the pool do not survive this."""
    return pool.count + more < pool.capacity or _grow(heap, pool, item_bytes, more)


@inlined
def append(pool: Pool) -> int:
    """The number of a new item, for which room was reserved."""
    ensure(pool.count < pool.capacity, "no room was reserved")
    pool.count += 1
    return pool.count - 1


@compiled
def _probe(table: Table, key: int, subkey: int) -> Entry:
    """The entry with this key and subkey, or else the free one where it belongs."""
    index = scramble(key + scramble(subkey))
    while True:
        entry = table.entries[index & (table.capacity - 1)]
        if entry.key == 0 or (entry.key == key and entry.subkey == subkey):
            return entry
        index += 1


@compiled
def find(table: Table, key: int, subkey: int) -> Entry:
    """The entry with this key and subkey, or null."""
    if table.count:
        entry = _probe(table, key, subkey)
        if entry.key:
            return entry
    return _as_entry(0)


@compiled
def reserve_entries(heap: Heap, table: Table) -> bool:
    """Make room for two insertions. Pointers into the table do not survive this."""
    if 2 * (table.count + 2) <= table.capacity:
        return True
    old = table.entries
    old_capacity = table.capacity
    capacity = max(2 * old_capacity, 16)
    entries = allocate(heap, capacity * _ENTRY_BYTES)
    if entries == 0:
        return False
    table.entries = _as_entry(entries)
    table.capacity = capacity
    for index in range(old_capacity):
        if old[index].key:
            copy_bytes(_probe(table, old[index].key, old[index].subkey), old[index], _ENTRY_BYTES)
    release(heap, address(old))
    return True


@compiled
def insert(table: Table, key: int, subkey: int) -> Entry:
    """Find an entry, or add one. Entries are numbered from 1 as they are added."""
    ensure(key != 0, "a key must not be 0")
    entry = _probe(table, key, subkey)
    if entry.key == 0:
        table.count += 1
        ensure(2 * table.count <= table.capacity, "no room was reserved")
        entry.key = key
        entry.subkey = subkey
        entry.number = table.count
    return entry


@inlined
def empty_table(table: Table) -> None:
    set_bytes(table.entries, 0, table.capacity * _ENTRY_BYTES)
    table.count = 0
