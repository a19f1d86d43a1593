"""Answer a running engine: where an address leads, the calls of malloc and free, and whether to go on.

A launch starts out knowing only its arguments. It asks about other memory when it first goes
there, so its cost does not depend on what else the device holds.
"""

from collections.abc import Callable
from typing import Any

from redlab.ir.layout import round_up
from redlab.lockstep.engine import codes
from redlab.lockstep.execution.memory_map import MemoryMap
from redlab.lockstep.execution.questions import Callback
from redlab.model.footprints import Attachment
from redlab.model.global_memory import Allocation, View
from redlab.model.gpus import Gpu

_MALLOC_UNIT = 16  # bytes


class HostCalls:
    def __init__(
        self,
        device: Any,
        memory_map: MemoryMap,
        attachment: Attachment,
        gpu: Gpu,
        look: Callable[[], None],
    ) -> None:
        """Start answering for the engine's `device`, which may ask as long as this object lives.

        `look` is called now and then, and stops the launch by raising.
        """
        self._device = device
        self._map = memory_map
        self._attachment = attachment
        self._memory = attachment.memory
        self._look = look
        self._room = (self._memory.heap_limit or gpu.heap_bytes) - self._memory.heap_bytes
        # The changes wait for `commit`, since a run that is undone must leave none.
        self._made: dict[int, Allocation] = {}
        self._freed: dict[int, Allocation] = {}
        answers = {
            codes.ASK_REGION: self._locate,
            codes.ASK_MALLOC: self._malloc,
            codes.ASK_FREE: self._free,
            codes.ASK_TO_GO_ON: self._may_go_on,
        }
        self.callback = Callback(device, answers)

    def commit(self) -> None:
        for allocation in self._made.values():
            self._memory.add(allocation)
        for allocation in self._freed.values():
            self._memory.free(allocation)

    def _may_go_on(self, _: int) -> int:
        self._look()
        return 1

    def _locate(self, address: int) -> int:
        if view := self._memory.near(address):
            return self._map.add_view(view)
        if not self._memory.was_allocated(address):
            return 0
        self._attachment.uses_freed.append(address)
        return self._map.add_freed(address)

    def _malloc(self, size: int) -> int:
        self._attachment.uses_heap = True
        if round_up(size, _MALLOC_UNIT) > self._room:
            return 0
        self._room -= round_up(size, _MALLOC_UNIT)
        allocation = self._memory.new_allocation(size)
        allocation.name = "heap"
        allocation.heap_bytes = round_up(size, _MALLOC_UNIT)
        self._made[allocation.address] = allocation
        self._map.add_view(View(allocation, allocation.address, 0, size))
        return allocation.address

    def _free(self, address: int) -> int:
        self._attachment.uses_heap = True
        if address == 0:
            return codes.FREED
        view = self._memory.near(address)
        allocation = self._made.get(address) or (view and view.allocation)
        if address in self._freed or (not allocation and self._memory.was_freed(address)):
            return codes.ALREADY_FREED
        if not allocation or allocation.heap_bytes is None or allocation.address != address:
            return codes.NOT_FROM_MALLOC
        self._room += allocation.heap_bytes
        self._freed[address] = allocation
        self._map.add_freed(address, self._device.asking_pc)
        return codes.FREED
