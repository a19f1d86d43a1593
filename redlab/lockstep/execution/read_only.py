"""Tell the race detector which of a launch's arrays nothing will write to.

This is a guess. If a write reaches such an array after a read, the launch is undone, and runs again
with every read recorded.
"""

from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.races.detector import Shadow
from redlab.lockstep.execution.memory_map import MemoryMap
from redlab.lockstep.lower import LoweredKernel
from redlab.model.arrays import Array


def mark_read_only_arrays(program: LoweredKernel, memory: MemoryMap, rows: Array) -> None:
    """Mark each buffer that no write's address is derived from. `rows` has the launch's values.

    Arrays that overlap share a buffer, so a write to one of them counts for all.
    """
    for buffer, owner in memory.owners.items():
        if owner.is_constant:
            _mark(buffer)
    if program.kernel.written_roots is None:
        return
    roots = [int(rows[root.number]) for root in program.kernel.written_roots]
    is_written: dict[int, bool] = {}
    for area in memory.areas:
        if area.array is None and not area.is_lasting:
            continue
        # Part of an allocation has an address of its own, besides that of the whole.
        ranges = [(area.start, area.size)]
        if (allocation := memory.owners.get(area.buffer)) is not None:
            ranges.append((allocation.address, allocation.size))
        has_root = any(start <= root <= start + size for root in roots for start, size in ranges)
        is_written[area.buffer] = is_written.get(area.buffer, False) or has_root
    for buffer, has_root in is_written.items():
        if buffer and not has_root:
            _mark(buffer)


def _mark(buffer: int) -> None:
    attached(ctype(Buffer).from_address(buffer), Shadow).is_only_read = 1
