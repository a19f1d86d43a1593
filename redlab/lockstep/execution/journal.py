"""Undo what a launch wrote to global memory, so that it can run again from the same start."""

import contextlib
import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.machine.collectors import copy_array
from redlab.lockstep.engine.probes.originals import WORD_BYTES, Originals, SavedPage
from redlab.model.global_memory import host_bytes


class _Page(NamedTuple):
    start: int
    size: int
    members: int  # for a strided view, the address of a flag for each byte; else 0
    content: bytes  # or the one word that it repeats

    def current(self) -> "_Page":
        return self._replace(content=ctypes.string_at(self.start, self.size))

    def restore(self) -> None:
        content = self.content * (self.size // len(self.content))
        if not self.members:
            ctypes.memmove(self.start, content, self.size)
            return
        # The gaps of a strided view are not the launch's, and another thread may be using them.
        is_member = host_bytes(self.members, self.size) != 0
        np.copyto(
            host_bytes(self.start, self.size), np.frombuffer(content, np.uint8), where=is_member
        )


class Journal:
    def __init__(self, launch: Any = None, owner: object = None) -> None:
        """Copy the saved pages out of the engine's Launch. `owner` keeps the arrays' memory alive."""
        self._owner = owner
        self._pages = [] if launch is None else _saved_pages(launch)

    def undo(self) -> None:
        # Arrays may overlap, so what was saved first is put back last.
        while self._pages:
            self._pages.pop().restore()

    @contextlib.contextmanager
    def undone(self) -> Iterator[None]:
        """Within this block, memory is as the launch found it."""
        results = [page.current() for page in self._pages]
        try:
            self.undo()
            yield
        finally:
            for page in results:
                page.restore()


def _saved_pages(launch: Any) -> list[_Page]:
    pool = attached(launch, Originals).pages
    pages = []
    saved = copy_array(pool.items, pool.count, ctype(SavedPage))[1:]  # a pool's item 0 is unused
    for start, size, members, copy, word in saved.tolist():
        content = (
            ctypes.string_at(copy, size)
            if copy
            else word.to_bytes(WORD_BYTES, "little", signed=True)
        )
        pages.append(_Page(start, size, members, content))
    return pages
