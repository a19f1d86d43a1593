"""How long atomics on global memory queue in L2, with the retries that a sample cannot show.

The sample's warps run one after another, so a compare-and-swap succeeds at once. On a GPU each
success spoils all attempts that are under way, so one address takes one update in a round trip.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redlab.ir import operations as ops
from redlab.ir.functions import BasicBlock, IrKernel, operations_of
from redlab.ir.layout import Space
from redlab.ir.operands import Constant, Operand
from redlab.lockstep.engine.probes.profile import BY_ADDRESS, BY_SECTOR, MERGED
from redlab.lockstep.engine.probes.tallies import SECTOR_BYTES
from redlab.timing.extents import extents_of, footprint
from redlab.timing.instruction_costs import Cost, is_aggregated
from redlab.timing.known_values import uniform_addresses
from redlab.timing.sampling import Floats, Sample

_SLICE_BYTES = 512  # so many in a row belong to one slice of L2, which takes a turn a cycle
_LOCK_TRIPS = 4  # taking a lock, reading what it guards, a fence, and giving it back
_ACCUMULATING = ("add", "sub", "mul", "mad", "fma")
_ORDERINGS = {"lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "ltu", "leu", "gtu", "geu"}


@dataclass(frozen=True)
class RetryLoop:
    """A loop in which a thread repeats an atomic on one address until it succeeds."""

    header: int  # pcs
    latch: int
    trips: int  # to L2, from one success to the next


@dataclass(frozen=True)
class Contention:
    """Of the launch"""

    cycles: float = 0  # that atomics take in L2, summed over all sectors
    hottest_cycles: float = 0  # at the busiest sector or slice
    # At the busiest address of a retry loop
    serial_trips: float = 0  # to L2, that must follow one another
    rivals: float = 0  # the attempts that each such trip queues behind


@functools.lru_cache(maxsize=8)
def retry_loops(kernel: IrKernel) -> dict[int, RetryLoop]:
    """By the pc of the atomic: the loops in which each success makes the other threads fail."""
    loops = {}
    seen: set[BasicBlock] = set()
    latches = [block for function in kernel.functions for block in function.blocks if block.loop]
    for latch in sorted(latches, key=lambda block: len(block.loop)):  # inner loops first
        for block in set(latch.loop) - seen:
            for pc, atomic in enumerate(block.operations, block.pc):
                if isinstance(atomic, ops.Atomic) and (trips := _trips(atomic, latch.loop)):
                    loops[pc] = RetryLoop(latch.loop[0].pc, latch.pc, trips)
        seen.update(latch.loop)
    return loops


def _trips(atomic: ops.Atomic, loop: Sequence[BasicBlock]) -> int:
    """The trips between two successes of an atomic in a loop, or 0 if they need not take turns."""
    if atomic.kind is ops.AtomicKind.COMBINE or not atomic.decides:
        return 0
    body = operations_of(loop)
    after = body.index(atomic) + 1
    found: set[Operand] = {atomic.result}  # what holds the old value, or a part of it
    for operation in body[after:] + body[: after - 1]:
        if isinstance(operation, ops.Load) and operation.base is atomic.base:
            found.update(operation.results)
        if not isinstance(operation, ops.Compute):
            continue
        opcode = operation.arithmetic.opcode
        if found.isdisjoint(operation.operands) or opcode in _ACCUMULATING:
            if not operation.guard:
                found.discard(operation.result)
        elif opcode in ("min", "max") or _ORDERINGS & set(operation.source.modifiers):
            return 0  # a running extreme soon stops changing
        else:
            found.add(operation.result)
    if atomic.kind is ops.AtomicKind.COMPARE_AND_SWAP and atomic.operands[0] in found:
        return 1
    written = {row for each in body for row in each.operands_in(each.RESULTS)}
    is_probing = atomic.base in written  # as in a hash table
    is_polling = len(atomic.operands) == 2 and atomic.operands[0] is atomic.operands[1]
    return 0 if is_probing or is_polling else _LOCK_TRIPS


@functools.lru_cache(maxsize=8)
def turn_rules(kernel: IrKernel) -> NDArray[np.uint8]:
    """By pc: how the engine is to count an atomic's turns."""
    rules = np.full(len(kernel.operations), BY_SECTOR, np.uint8)
    atomics = [pc for pc, each in enumerate(kernel.operations) if is_aggregated(each)]
    uniform = uniform_addresses(kernel.operations) if atomics else set()
    for pc in atomics:
        if pc in uniform or _counts_in_shared(kernel.operations[pc]):
            rules[pc] = MERGED
    rules[list(retry_loops(kernel))] = BY_ADDRESS
    return rules


def _counts_in_shared(atomic: ops.Operation) -> bool:
    """Whether it adds 1 in shared memory, for which the hardware counts the lanes itself."""
    assert isinstance(atomic, ops.Atomic)
    amount = atomic.operands[0]
    return atomic.space is Space.SHARED and isinstance(amount, Constant) and amount.value == 1


def contention_of(
    kernel: IrKernel, costs: Sequence[Cost], sample: Sample, running: int
) -> Contention:
    """`running` blocks are on the GPU at once."""
    counts = sample.counts
    queues = counts.queues
    if not queues.size:
        return Contention()
    pcs = queues["pc"]
    turns = _sector_turns(queues)
    cycles = turns * np.array([cost.l2_cycles for cost in costs])[pcs]
    total = float(cycles @ sample.block_weights[queues["block"]])
    hottest = max(_busiest(sample, cycles, SECTOR_BYTES), _busiest(sample, turns, _SLICE_BYTES))

    trips = np.zeros(len(costs))  # by pc, for each turn in the sample
    at_once = np.zeros(len(costs))  # the threads that retry at one time, likewise
    for pc, loop in retry_loops(kernel).items():
        lanes = sample.weights @ counts.lanes
        if lanes[pc]:
            successes = (lanes[loop.header] - lanes[loop.latch]) / lanes[pc]
            entries = counts.most_issued[:, loop.header] - counts.most_issued[:, loop.latch]
            trips[pc] = successes * loop.trips
            at_once[pc] = successes / max(entries.max(), 1) * running / sample.total_blocks
    if not trips.any():
        return Contention(total, hottest)
    serial_trips = _busiest(sample, queues["turns"] * trips[pcs], 1)
    # Those that have succeeded wait for the rest of their warp and block.
    rivals = _busiest(sample, queues["turns"] * at_once[pcs], 1) / 2
    return Contention(total, hottest, serial_trips, rivals)


def _sector_turns(queues: NDArray[Any]) -> Floats:
    """Each queue's part of its sector's turns, where a turn serves all the sector's addresses."""
    keys = np.stack([queues["block"], queues["pc"], queues["address"] // SECTOR_BYTES])
    sectors = np.unique(keys, axis=1, return_inverse=True)[1]
    return queues["turns"] / np.bincount(sectors)[sectors]


def _busiest(sample: Sample, loads: Floats, unit: int) -> float:
    """The whole grid's load on its busiest `unit` bytes. `loads` has one for each sampled queue.

    A place that a good part of the sample used is taken to be used by as many of the grid. The rest
    of the load is spread evenly over its extent.
    """
    queues = sample.counts.queues
    weights = sample.block_weights[queues["block"]]
    busiest = 0.0
    for pcs in extents_of(sample):
        chosen = np.isin(queues["pc"], pcs) & (weights * loads > 0)
        if not chosen.any():
            continue
        blocks = queues["block"][chosen]
        places = np.unique(queues["address"][chosen] // unit, return_inverse=True)[1]
        users = np.bincount(np.unique(np.stack([places, blocks]), axis=1)[0])
        is_common = users > max(np.unique(blocks).size / 2, 1)
        scaled = np.bincount(places, (weights * loads)[chosen])
        seen = np.bincount(places, loads[chosen])
        size = footprint(sample, np.unique(queues["pc"][chosen]))
        spread = scaled[~is_common].sum() / max(size / max(unit, 4), np.sum(~is_common), 1)
        busiest = max(busiest, np.where(is_common, scaled, seen).max(), spread)
    return float(busiest)
