"""The dialect's heap, pools, tables and structs, called directly."""

import ctypes
import random

import pytest

from redlab.lockstep.engine.dialect import heap as heaps
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.structs import Struct, ctype, size_of
from redlab.lockstep.engine.machine.state import Launch


@pytest.fixture
def heap():
    heap = ctype(heaps.Heap)(limit=1 << 24)
    yield heap
    heaps.release_all(heap)
    assert (heap.charged, heap.newest) == (0, 0)


def test_blocks_are_zeroed_and_may_be_released_in_any_order(heap):
    blocks = [heaps.allocate(heap, size) for size in (10, 200, 3000)]
    assert ctypes.string_at(blocks[2], 3000) == bytes(3000)
    assert [block % 64 for block in blocks] == [0, 0, 0]
    heaps.release(heap, blocks[1])
    assert heap.charged == 3010
    heaps.release(heap, blocks[2])
    assert (heap.charged, heap.is_exhausted) == (10, 0)


def test_the_limit_spares_sparse_blocks(heap):
    assert heaps.allocate_sparse(heap, 1 << 26) and not heap.is_exhausted
    assert heaps.allocate(heap, 1 << 26) == 0 and heap.is_exhausted


def test_a_pool_keeps_its_items_as_it_grows(heap):
    pool = ctype(heaps.Pool)()
    for number in range(1, 300):
        assert heaps.reserve(heap, pool, 1, 1) and heaps.append(pool) == number
        ctypes.memset(pool.items + number, number % 256, 1)
    assert ctypes.string_at(pool.items, 300) == bytes(number % 256 for number in range(300))


def test_a_table_acts_as_a_dictionary(heap):
    table = ctype(heaps.Table)()
    rng = random.Random(0)
    known = {}
    for _ in range(2000):
        key = rng.randrange(1, 60), rng.randrange(-9, 9)
        assert bool(heaps.find(table, *key)) == (key in known)
        assert heaps.reserve_entries(heap, table)
        entry = ctype(heaps.Entry).from_address(heaps.insert(table, *key))
        assert entry.number == known.setdefault(key, len(known) + 1)


def test_nothing_can_be_attached_once_a_struct_is_laid_out():
    size_of(Launch)
    with pytest.raises(TypeError, match="laid out already"):
        attach(Launch, type("Late", (Struct,), {}))
