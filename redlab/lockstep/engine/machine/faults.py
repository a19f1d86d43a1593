"""Record faults, for Python to explain afterwards."""

import zlib
from dataclasses import dataclass

from redlab.lockstep.engine.codes import RUNNING, WARP_LANES
from redlab.lockstep.engine.dialect.heap import (
    append,
    empty_table,
    insert,
    reserve,
    reserve_entries,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    as_bytes,
    bounded,
    count_ones,
    pointer_to,
    set_bytes,
)
from redlab.lockstep.engine.dialect.structs import size_of
from redlab.lockstep.engine.machine.state import Fault, Launch, Warp

NOT_EXEMPT = 0

_FAULT_BYTES = size_of(Fault)
_as_fault = pointer_to(Fault)


@dataclass(frozen=True)
class Wording:
    """A finding's words. `message` may use {instruction}, and {place} if the fault has an address."""

    kind: str
    severity: str
    message: str
    help: str


WORDINGS: dict[int, Wording | None] = {}


def cause(name: str, wording: Wording | None = None) -> int:
    """Name a cause of faults, and return its number. Without a wording, explain/ must word it."""
    number = zlib.crc32(name.encode())  # the same in every process, whatever was imported first
    if number in WORDINGS:
        raise ValueError(f"there is a cause named {name!r} already")
    WORDINGS[number] = wording
    return number


@inlined
def is_running(launch: Launch) -> bool:
    return launch.status == RUNNING and not launch.heap.is_exhausted


@inlined
def thread_number(warp: Warp, lane: int) -> int:
    return warp.number * WARP_LANES + lane


@compiled
def report_in_full(
    launch: Launch,
    warp: Warp,
    lanes: int,
    cause: int,
    pc: int,
    other_pc: int,
    region: int,
    exemption: int,
    variant: int,
) -> Fault:
    """Count a fault of these lanes, and return it for the caller to add details.

    Faults that agree in all the arguments after `lanes` are one. Only the first keeps its details:
    for a repeat, the caller gets a spare fault, whose count is 0.
    """
    heap = launch.heap
    faults = launch.faults
    if not (reserve_entries(heap, launch.fault_index) and reserve(heap, faults, _FAULT_BYTES, 1)):
        return launch.spare_fault
    key = ((pc + 1) << 40) | (exemption << 32) | cause
    subkey = (variant << 44) ^ (region << 22) ^ other_pc
    number = insert(launch.fault_index, key, subkey).number
    is_first = number == faults.count
    if is_first:
        append(faults)
    fault = bounded(_as_fault(faults.items), faults.count)[number]
    # One access can meet the same fault in several words, and counts once.
    serial = (warp.number << 40) + (launch.steps + warp.steps) * WARP_LANES + lowest_lane(lanes)
    if is_first or fault.serial != serial:
        fault.count += count_ones(lanes)
    fault.serial = serial
    if not is_first:
        return launch.spare_fault
    fault.cause = cause
    fault.exemption = exemption
    fault.variant = variant
    fault.event = launch.next_event
    fault.pc = pc
    fault.other_pc = other_pc
    fault.region = region
    fault.thread = thread_number(warp, lowest_lane(lanes))
    fault.lanes = lanes
    return fault


@compiled
def report(launch: Launch, warp: Warp, lanes: int, cause: int, pc: int) -> Fault:
    """Count a fault at one instruction, and return it for the caller to add details."""
    return report_in_full(launch, warp, lanes, cause, pc, 0, 0, NOT_EXEMPT, 0)


@compiled
def report_address(
    launch: Launch, warp: Warp, lanes: int, cause: int, pc: int, region: int, generic: int
) -> Fault:
    """Count a fault at one instruction and a generic address, and return it."""
    fault = report_in_full(launch, warp, lanes, cause, pc, 0, region, NOT_EXEMPT, 0)
    fault.address = generic
    return fault


@compiled
def report_pair(
    launch: Launch, warp: Warp, lanes: int, cause: int, other: Warp, other_lane: int
) -> Fault:
    """Count a fault between waiting lanes and another thread, each at its pc, and return it."""
    pc = warp.pcs[lowest_lane(lanes)]
    other_pc = other.pcs[other_lane]
    fault = report_in_full(launch, warp, lanes, cause, pc, other_pc, 0, NOT_EXEMPT, 0)
    fault.other_thread = thread_number(other, other_lane)
    return fault


@compiled
def forget_faults(launch: Launch) -> None:
    """Begin a new list of faults, once Python has copied the old one."""
    set_bytes(as_bytes(launch.faults.items), 0, launch.faults.count * _FAULT_BYTES)
    launch.faults.count = min(launch.faults.count, 1)
    empty_table(launch.fault_index)
