"""Undo what a launch wrote to global memory, so that it can run again from the same start."""

import contextlib
import ctypes
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from redlab.lockstep.engine import entry
from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.machine.collectors import copy_array
from redlab.lockstep.engine.probes.originals import WORD_BYTES, Originals, SavedPage
from redlab.lockstep.execution.machines import Machine
from redlab.model.global_memory import host_bytes


class Journal:
    def __init__(self, machine: Machine | None = None, owner: object = None) -> None:
        """Take over the pages that a machine has saved. `owner` keeps the arrays' memory alive."""
        self._owner = owner
        self._pages: Any = np.zeros(0, ctype(SavedPage))
        self._free: Any = lambda: None
        if machine is not None:
            pool = attached(machine.launch, Originals).pages
            self._pages = copy_array(pool.items, pool.count, ctype(SavedPage))[
                1:
            ]  # item 0 is unused
            machine.has_lent_pages = True
            self._free = weakref.finalize(self, machine.drive, entry.FREE_SAVED_PAGES)

    def undo(self) -> None:
        # Arrays may overlap, so what was saved first is put back last.
        for start, size, members, copy, word in self._pages[::-1].tolist():
            repeated = b"" if copy else word.to_bytes(WORD_BYTES, "little", signed=True)
            content = ctypes.string_at(copy, size) if copy else repeated * (size // WORD_BYTES)
            _restore(start, members, content)
        self._pages = self._pages[:0]
        self._free()

    @contextlib.contextmanager
    def undone(self) -> Iterator[None]:
        """Within this block, memory is as the launch found it."""
        places = self._pages[["start", "size", "members"]].tolist()
        results = [ctypes.string_at(start, size) for start, size, _ in places]
        try:
            self.undo()
            yield
        finally:
            for (start, _, members), content in zip(places, results, strict=True):
                _restore(start, members, content)


def _restore(start: int, members: int, content: bytes) -> None:
    """`members` is 0, or for a strided view the address of a flag for each byte."""
    size = len(content)
    if not members:
        ctypes.memmove(start, content, size)
        return
    # The gaps of a strided view are not the launch's, and another thread may be using them.
    is_member = host_bytes(members, size) != 0
    np.copyto(host_bytes(start, size), np.frombuffer(content, np.uint8), where=is_member)
