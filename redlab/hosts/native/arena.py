"""Pinned and managed memory of a child process: a file in memory, which both of us map."""

import mmap
import os

import numpy as np

from redlab.hosts.native.status_codes import Lack
from redlab.ir.layout import round_up
from redlab.model.footprints import Offsets
from redlab.model.global_memory import Allocation, zeroed
from redlab.model.unwritten import PATTERN_WORD, is_all_set, paint_words
from redlab.runtime.page_guard import PAGE

# Nothing is mapped this near to an allocation, so an access out of its bounds hits no other.
MARGIN = 4 << 20
# Filling memory with the pattern makes it resident, and finding the host's writes reads all of it.
MOST_PATTERNED_BYTES = 256 << 20

_MOST_ALLOCATIONS = 30_000  # each takes two of the 65,530 mappings that Linux allows a process
_FEW_WORDS = 1 << 16  # among more, random data may hold the pattern's word by chance


class Arena:
    def __init__(self, file: int, start: int, size: int) -> None:
        """`start` is where the child has reserved `size` bytes of addresses, or 0 if it could not."""
        self.start = start
        self._size = size
        self._file = file
        self._pages: mmap.mmap | None = None
        self._next = MARGIN
        self._has_wrapped = False
        self._taken: dict[int, int] = {}  # the end of each live allocation, by its offset

    def holds(self, address: int) -> bool:
        return bool(self.start) and 0 <= address - self.start < self._size

    def allocate(self, size: int) -> Allocation:
        """Zeros, which the child has yet to map."""
        if len(self._taken) >= _MOST_ALLOCATIONS:
            raise Lack(
                f"the checker holds at most {_MOST_ALLOCATIONS:,} pinned and managed allocations"
            )
        pages = self._mapped()
        offset = self._room_for(round_up(max(size, 1), PAGE))
        data = np.ndarray(size, np.uint8, memoryview(pages), offset)
        return Allocation(self.start + offset, data, None, owns_pages=True, margin=MARGIN)

    def allocate_unwritten(self, size: int) -> Allocation:
        allocation = self.allocate(size)
        if size <= MOST_PATTERNED_BYTES:
            offset = allocation.address - self.start
            words = np.ndarray(-(-size // 4), np.uint32, memoryview(self._mapped()), offset)
            words[:] = PATTERN_WORD
            allocation.defined = zeroed(4 * words.size)[:size]
            allocation.host_side = _HostWrites(words)
        return allocation

    def free(self, allocation: Allocation) -> None:
        offset = allocation.address - self.start
        self._mapped().madvise(mmap.MADV_REMOVE, offset, self._taken.pop(offset) - offset)

    def close(self) -> None:
        """Give the memory back, even while reports still refer to arrays in it."""
        if self._pages:
            self._pages.madvise(mmap.MADV_REMOVE)
        os.close(self._file)

    def _mapped(self) -> mmap.mmap:
        try:
            if self._pages is None and self.start:
                os.ftruncate(self._file, self._size)
                self._pages = mmap.mmap(self._file, self._size)
        except OSError:
            self.start = 0
        if self._pages is None:
            raise Lack(
                "the checker cannot reserve addresses for pinned and managed memory",
                "lift the limits on virtual memory and file size (ulimit -v and -f)",
            )
        return self._pages

    def _room_for(self, size: int) -> int:
        """Addresses are used again only after all others have been, so a stale pointer faults."""
        if self._next + size + MARGIN > self._size:
            self._next = MARGIN
            self._has_wrapped = True
        if self._has_wrapped:
            for start, end in sorted(self._taken.items()):
                if start < self._next + size + 2 * MARGIN and self._next < end + 2 * MARGIN:
                    self._next = end + 2 * MARGIN
        offset = self._next
        self._taken[offset] = offset + size
        self._next += size + 2 * MARGIN
        return offset


class _HostWrites:
    """Finds what the host has written: the words that no longer hold the pattern."""

    def __init__(self, words: np.ndarray) -> None:
        self._words = words

    def pull(self, allocation: Allocation, start: int, end: int) -> None:
        if allocation.defined is None:
            return
        first = start // 4
        words = self._words[first : -(-end // 4)]
        is_pattern = words == PATTERN_WORD
        if words.size > _FEW_WORDS and is_pattern.any():
            has_neighbour = np.zeros_like(is_pattern)
            has_neighbour[1:] = is_pattern[:-1]
            has_neighbour[:-1] |= is_pattern[1:]
            is_pattern[:-1] &= has_neighbour[:-1]
        if words.size == self._words.size and not is_pattern.any():
            allocation.defined = None
            return
        defined = allocation.defined[4 * first : 4 * (first + words.size)]
        whole = defined.size // 4
        np.copyto(defined[: 4 * whole].view(np.uint32), 0xFFFFFFFF, where=~is_pattern[:whole])
        if whole < words.size and not is_pattern[-1]:
            defined[4 * whole :] = 0xFF

    def push(self, allocation: Allocation, starts: Offsets, ends: Offsets) -> None:
        """Keep the pattern wherever a kernel has stored undefined bytes."""
        span = slice(int(starts[0]), int(ends[-1]))
        if allocation.defined is not None and not is_all_set(allocation.defined[span]):
            paint_words(allocation.data[span], allocation.defined[span], span.start)
