"""The engine's Worker and Launch for one run, as Python sets them up and reads them."""

import ctypes
from typing import Any

import numpy as np

from redlab.lockstep.engine import codes, entry
from redlab.lockstep.engine.dialect.structs import ctype, size_of
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.execution.loader import load_engine
from redlab.model.arrays import address_of

NEVER = 1 << 62


class Machine:
    def __init__(self, worker: Any, launch: Any, kept: object) -> None:
        """`worker` and `launch` are ctypes twins. The engine points into `kept`."""
        self.worker = worker
        self.launch = launch
        self._slots = np.zeros(min(launch.block_count, worker.device.max_resident), np.int64)
        self.has_lent_pages = False  # to a Journal, which then frees them
        self._kept = kept
        self._faults: dict[tuple[int, ...], Any] = {}
        self._engine = load_engine()
        worker.launch = ctypes.addressof(launch)
        worker.random = launch.seed
        launch.slots = address_of(self._slots)
        launch.slot_count = len(self._slots)
        launch.pause_at = launch.block_count
        launch.pause_after = NEVER
        launch.common_heap.limit = NEVER

    def drive(self, command: int, helper: "Machine | None" = None) -> None:
        other = ctypes.addressof(helper.worker) if helper else 0
        self._engine(ctypes.addressof(self.worker), command, other)

    def free(self) -> None:
        self.drive(entry.FREE)
        if not self.has_lent_pages:
            self.drive(entry.FREE_SAVED_PAGES)

    def resume(self) -> None:
        self.launch.status = codes.RUNNING
        self.drive(entry.RUN)

    def take_faults(self, source: "Machine") -> None:
        """Move a machine's new faults to the end of this one's list. It may be this machine."""
        launch = source.launch
        size = size_of(Fault)
        content = bytearray(ctypes.string_at(launch.faults.items, launch.faults.count * size))
        for number in range(1, launch.faults.count):
            fault = ctype(Fault).from_buffer(content, number * size)
            key = (
                fault.cause,
                fault.pc,
                fault.other_pc,
                fault.region,
                fault.exemption,
                fault.variant,
            )
            if (first := self._faults.setdefault(key, fault)) is not fault:
                first.count += fault.count
        self.launch.lost_threads |= launch.lost_threads
        if content:
            source.drive(entry.FORGET_FAULTS)

    @property
    def faults(self) -> list[Fault]:
        """The ctypes twins of those that it has taken."""
        return list(self._faults.values())
