"""Keep from the host what the device is still working on, so that touching it is noticed.

Pages that pending work writes are shut, and those that it reads are made read-only. An access to one
faults, and whoever handles the fault tells the device.

A fault can be survived without giving up the page only in memory that a child process shares with
us. Elsewhere a page is shut only if the work covers all of it, since the rest may be anyone's. The
other bytes that the work writes show a pattern meanwhile, so that reading them gives no right answer.
"""

import mmap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from redlab.model.footprints import Offsets, Touch
from redlab.model.global_memory import Allocation, Bytes
from redlab.model.unwritten import word_pattern

PAGE = mmap.PAGESIZE
OPEN, READ_ONLY, SHUT = range(3)
PROTECTIONS = (mmap.PROT_READ | mmap.PROT_WRITE, mmap.PROT_READ, 0)

# A kernel that scatters its writes would cost a mapping, or a write of the pattern, for each.
_MOST_RANGES = 256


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
    wanted: Bytes  # a level for each page
    applied: Bytes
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
        starts = allocation.address + touch.starts
        ends = allocation.address + touch.ends
        if allocation.margin:
            firsts = starts // PAGE
            lasts = -(-ends // PAGE)
        else:
            is_padded = allocation.owns_pages and touch.ends[-1] == allocation.size
            firsts = -(-starts // PAGE)
            lasts = ends // PAGE
            lasts[-1] += is_padded and ends[-1] % PAGE != 0
            if touch.is_write and len(cover.edges) + len(starts) <= _MOST_RANGES:
                cover.edges += _edges(starts, ends, firsts * PAGE, lasts * PAGE)
        level = SHUT if touch.is_write else READ_ONLY
        _raise(cover.wanted, firsts - cover.first_page, lasts - cover.first_page, level)

    def cover_only(self, allocation: Allocation, touches: Iterable[Touch]) -> None:
        """Replace what is kept from the host in an allocation. The guard must be open."""
        cover = self._covers[allocation]
        cover.wanted[:] = OPEN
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
                self._apply(cover, np.zeros_like(cover.wanted))
            else:
                first, last = (
                    each // PAGE - cover.first_page for each in (address, address + size - 1)
                )
                cover.wanted[first : last + 1] = OPEN
                self._apply(cover, cover.wanted)

    def level_at(self, allocation: Allocation, address: int) -> int:
        cover = self._covers.get(allocation)
        return int(cover.applied[address // PAGE - cover.first_page]) if cover else OPEN

    def open(self) -> None:
        """Let the device see memory as it is."""
        for allocation, cover in list(self._covers.items()):
            if self._pages.is_ours:
                self._apply(cover, np.zeros_like(cover.wanted))
            if self._pages.is_ours or cover.hidden:
                self._reveal(cover)
                self._changed.add(allocation)

    def shut(self) -> None:
        while self._changed:
            allocation = self._changed.pop()
            if cover := self._covers.get(allocation):
                self._hide(cover)
                self._apply(cover, cover.wanted)
                if not (cover.edges or cover.wanted.any()):
                    del self._covers[allocation]

    def _new_cover(self, allocation: Allocation) -> _Cover:
        first = allocation.address // PAGE
        count = -(-(allocation.address + allocation.size) // PAGE) - first
        self._covers[allocation] = _Cover(
            first, np.zeros(count, np.uint8), np.zeros(count, np.uint8)
        )
        return self._covers[allocation]

    def _apply(self, cover: _Cover, levels: Bytes) -> None:
        changed = np.flatnonzero(levels != cover.applied)
        if not changed.size:
            return
        low = int(changed[0])
        part = levels[low : int(changed[-1]) + 1]
        firsts = [0, *(np.flatnonzero(part[1:] != part[:-1]) + 1).tolist()]
        if len(firsts) > _MOST_RANGES:
            part[firsts[_MOST_RANGES - 1] :] = OPEN
            del firsts[_MOST_RANGES:]
        for first, end in zip(firsts, [*firsts[1:], len(part)], strict=True):
            address = (cover.first_page + low + first) * PAGE
            self._pages.protect(address, (end - first) * PAGE, int(part[first]))
        cover.applied[:] = levels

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


def _edges(starts: Offsets, ends: Offsets, lows: Offsets, highs: Offsets) -> list[tuple[int, int]]:
    """The parts of each run that lie outside its whole pages, which go from `lows` to `highs`."""
    edges = []
    for start, end, low, high in zip(
        *(a.tolist() for a in (starts, ends, lows, highs)), strict=True
    ):
        parts = [(start, end)] if high <= low else [(start, low), (high, end)]
        edges += [(first, last - first) for first, last in parts if last > first]
    return edges


def _raise(levels: Bytes, firsts: Offsets, lasts: Offsets, level: int) -> None:
    """Raise the pages from each of `firsts` up to its `lasts` to at least `level`."""
    if len(firsts) == 1:
        part = levels[firsts[0] : max(firsts[0], lasts[0])]
        np.maximum(part, level, out=part)
        return
    is_any = lasts > firsts
    opened = np.bincount(firsts[is_any], minlength=len(levels) + 1)
    closed = np.bincount(lasts[is_any], minlength=len(levels) + 1)
    is_inside = (opened - closed).cumsum()[:-1] > 0
    levels[is_inside] = np.maximum(levels[is_inside], level)
