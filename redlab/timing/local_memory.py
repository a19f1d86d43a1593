"""What spills and other local memory cost.

The checker runs PTX, which has no spills. The assembler reports their size but not their place, so
each is taken to run as often as the kernel's average instruction.
"""

from dataclasses import dataclass

from redlab.lockstep.engine.probes.profile import LINE_BYTES
from redlab.lockstep.engine.probes.tallies import BANK_BYTES
from redlab.model.gpus import WARP_LANES
from redlab.timing.resident_blocks import BlockPlacement
from redlab.timing.reuse import caches_of


@dataclass(frozen=True)
class LocalTraffic:
    """Of the average block. An access is a warp's, of a word for each lane."""

    spills: float  # accesses that the PTX does not have
    missed_loads: float  # the accesses, spills or not, that go to L2
    missed_stores: float
    uncached: float  # the share of those that goes on to memory

    @property
    def read_bytes(self) -> float:
        return LINE_BYTES * self.missed_loads

    @property
    def written_bytes(self) -> float:
        return LINE_BYTES * self.missed_stores


def local_traffic(
    placement: BlockPlacement, blocks: int, runs: float, loads: float, stores: float
) -> LocalTraffic:
    """`runs` is how often a block issues the average instruction, and the rest are the PTX's."""
    spill_loads = runs * placement.spill_load_bytes / BANK_BYTES
    spill_stores = runs * placement.spill_store_bytes / BANK_BYTES
    block_bytes = (placement.frame_bytes or 0) * WARP_LANES * placement.block_warps

    beyond_l1, beyond_l2 = (
        1 - cache.sure_bytes / max(block_bytes * cache.blocks, cache.sure_bytes)
        for cache in caches_of(placement, blocks)
    )
    return LocalTraffic(
        spills=spill_loads + spill_stores,
        missed_loads=beyond_l1 * (loads + spill_loads),
        missed_stores=beyond_l1 * (stores + spill_stores),
        uncached=beyond_l2,
    )
