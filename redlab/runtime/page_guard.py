"""Keep from the host what the device is still working on, so that touching it is noticed.

Pages that pending work writes are shut, and those that it reads are made read-only. An access to one
faults, and whoever handles the fault tells the device.

A fault can be survived without giving up the page only in memory that a child process shares with
us. Elsewhere a page is shut only if the work covers all of it, since the rest may be anyone's. The
other bytes that the work writes show a pattern meanwhile, so that reading them gives no right answer.
"""

import itertools
import mmap
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from redlab.model.footprints import Offsets, Touch
from redlab.model.global_memory import Allocation
from redlab.model.unwritten import word_pattern

PAGE = mmap.PAGESIZE
OPEN, READ_ONLY, SHUT = range(3)
PROTECTIONS = (mmap.PROT_READ | mmap.PROT_WRITE, mmap.PROT_READ, 0)

# A kernel that scatters its writes would cost a mapping, or a write of the pattern, for each.
_MOST_RANGES = 2048
_RUN = re.compile(rb"\x00+|\x01+|\x02+")  # of pages at one level
_RAISED_TO = [bytes(max(level, old) for old in range(256)) for level in range(SHUT + 1)]


class HostPages(Protocol):
    """The host's memory."""

    is_ours: bool  # whether the device works on these very pages, and so needs them open

    def protect(self, address: int, size: int, level: int) -> None: ...

    def read(self, address: int, size: int) -> bytes: ...

    def write(self, address: int, content: bytes) -> None: ...


@dataclass
class _Cover:
    """What is kept from the host in one allocation."""

    first_page: int
    wanted: bytearray  # a level for each page
    applied: bytes
    edges: list[tuple[int, int]] = field(default_factory=list)  # the addresses and sizes to hide
    hidden: list[tuple[int, bytes]] = field(default_factory=list)  # what lies under the pattern


class PageGuard:
    def __init__(self, pages: HostPages) -> None:
        self._pages = pages
        self._covers: dict[Allocation, _Cover] = {}
        self._changed: set[Allocation] = set()

    @property
    def is_in_use(self) -> bool:
        return bool(self._covers)

    @property
    def covered(self) -> list[Allocation]:
        return list(self._covers)

    def cover(self, touch: Touch) -> None:
        """From the next `shut` on, keep these bytes from the host."""
        allocation = touch.allocation
        cover = self._covers.get(allocation) or self._new_cover(allocation)
        self._changed.add(allocation)
        level = SHUT if touch.is_write else READ_ONLY
        if len(touch.starts) > _MOST_RANGES:
            starts, ends = (allocation.address + each for each in (touch.starts, touch.ends))
            firsts, lasts = _pages_of(allocation, starts, ends)
            _raise_many(cover.wanted, firsts - cover.first_page, lasts - cover.first_page, level)
            return
        for offset, limit in zip(touch.starts.tolist(), touch.ends.tolist(), strict=True):
            start = allocation.address + offset
            end = allocation.address + limit
            is_padded = allocation.owns_pages and limit == allocation.size
            first, last = _pages_of(allocation, start, end + is_padded * (-end % PAGE))
            pages = slice(first - cover.first_page, max(first, last) - cover.first_page)
            cover.wanted[pages] = cover.wanted[pages].translate(_RAISED_TO[level])
            if touch.is_write and not allocation.margin and len(cover.edges) < _MOST_RANGES:
                parts = (
                    [(start, first * PAGE), (last * PAGE, end)] if last > first else [(start, end)]
                )
                cover.edges += [(low, high - low) for low, high in parts if high > low]

    def cover_only(self, allocation: Allocation, touches: Iterable[Touch]) -> None:
        """Replace what is kept from the host in an allocation. The guard must be open."""
        cover = self._covers[allocation]
        cover.wanted = bytearray(len(cover.wanted))
        cover.edges.clear()
        self._changed.add(allocation)
        for touch in touches:
            self.cover(touch)

    def give_up(self, allocation: Allocation, address: int | None = None, size: int = 1) -> None:
        """Open the pages of these bytes, or else the whole allocation, at once."""
        if cover := self._covers.get(allocation):
            if address is None:
                self._reveal(cover)
                del self._covers[allocation]
                self._apply(cover, bytes(len(cover.wanted)))
            else:
                first, last = (
                    each // PAGE - cover.first_page for each in (address, address + size - 1)
                )
                cover.wanted[first : last + 1] = bytes(last + 1 - first)
                self._apply(cover, cover.wanted)

    def level_at(self, allocation: Allocation, address: int) -> int:
        cover = self._covers.get(allocation)
        return cover.applied[address // PAGE - cover.first_page] if cover else OPEN

    def open(self) -> None:
        """Let the device see memory as it is."""
        for allocation, cover in list(self._covers.items()):
            if self._pages.is_ours:
                self._apply(cover, bytes(len(cover.wanted)))
            if self._pages.is_ours or cover.hidden:
                self._reveal(cover)
                self._changed.add(allocation)

    def shut(self) -> None:
        while self._changed:
            allocation = self._changed.pop()
            if cover := self._covers.get(allocation):
                self._hide(cover)
                self._apply(cover, cover.wanted)
                if not cover.edges and cover.wanted.count(OPEN) == len(cover.wanted):
                    del self._covers[allocation]

    def _new_cover(self, allocation: Allocation) -> _Cover:
        first = allocation.address // PAGE
        count = -(-(allocation.address + allocation.size) // PAGE) - first
        self._covers[allocation] = _Cover(first, bytearray(count), bytes(count))
        return self._covers[allocation]

    def _apply(self, cover: _Cover, levels: bytes | bytearray) -> None:
        if levels == cover.applied:
            return
        runs = [run.span() for run in itertools.islice(_RUN.finditer(levels), _MOST_RANGES + 1)]
        if len(runs) > _MOST_RANGES:  # the rest stays open
            first = runs[-1][0]
            runs[-1] = first, len(levels)
            levels = levels[:first] + bytes(len(levels) - first)
        for first, end in runs:
            if levels[first:end] != cover.applied[first:end]:
                self._pages.protect(
                    (cover.first_page + first) * PAGE, (end - first) * PAGE, levels[first]
                )
        cover.applied = bytes(levels)

    def _hide(self, cover: _Cover) -> None:
        if cover.hidden:
            return
        for address, size in dict.fromkeys(cover.edges):
            cover.hidden.append((address, self._pages.read(address, size)))
            self._pages.write(address, word_pattern(address, size).tobytes())

    def _reveal(self, cover: _Cover) -> None:
        while cover.hidden:
            address, content = cover.hidden.pop()
            # If the host has written there, its bytes stay, and the device finds them changed.
            now = np.frombuffer(self._pages.read(address, len(content)), np.uint8)
            is_pattern = now == word_pattern(address, len(content))
            merged = np.where(is_pattern, np.frombuffer(content, np.uint8), now)
            self._pages.write(address, merged.tobytes())


def _pages_of(allocation: Allocation, start: Any, end: Any) -> tuple[Any, Any]:
    """The first page to shut for the bytes from `start` to `end`, and the one after the last."""
    if allocation.margin:
        return start // PAGE, -(-end // PAGE)
    return -(-start // PAGE), end // PAGE


def _raise_many(levels: bytearray, firsts: Offsets, lasts: Offsets, level: int) -> None:
    """Raise the pages from each of `firsts` up to its `lasts` to at least `level`."""
    is_any = lasts > firsts
    opened = np.bincount(firsts[is_any], minlength=len(levels) + 1)
    closed = np.bincount(lasts[is_any], minlength=len(levels) + 1)
    is_inside = (opened - closed).cumsum()[:-1] > 0
    levels[:] = np.maximum(
        np.frombuffer(bytes(levels), np.uint8), is_inside * np.uint8(level)
    ).tobytes()
