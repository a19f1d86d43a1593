"""Reserved addresses that memory is mapped into, as a growing buffer does it: in order, from the start."""

from dataclasses import dataclass

from redlab.hosts.native import program_pointers
from redlab.hosts.native.api.allocation import require_room
from redlab.hosts.native.call_table import serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Handled
from redlab.hosts.native.status_codes import CallRefusal, Lack, Status, require
from redlab.model.global_memory import WINDOW_BYTES, Allocation
from redlab.runtime.host_findings import calling_line

_GRANULE = 2 << 20


@dataclass(eq=False)
class Physical(Handled):
    NOUN = "handle of memory"

    size: int
    properties: bytes
    has_been_mapped: bool = False


@dataclass(eq=False)
class Reservation(Handled):
    NOUN = "range of addresses"

    whole: Allocation
    mapped: int = 0  # bytes, from its start
    accessible: Allocation | None = None  # the first of those, which kernels and copies may use


@serves("cuMemGetAllocationGranularity")
def granularity(context: Context, target: int) -> None:
    context.process.put("Q", target, _GRANULE)


@serves("cuMemAddressReserve")
def reserve(context: Context, target: int, size: int) -> None:
    _require_granules(size)
    require(
        size < WINDOW_BYTES // 2, "there is no room for so many addresses", Status.OUT_OF_MEMORY
    )
    whole = program_pointers.name_after_line(context.memory.new_allocation(size, calling_line()))
    context.process.put("Q", target, context.keep(Reservation(whole)).whole.address)


@serves("cuMemAddressFree")
def free_addresses(context: Context, address: int) -> None:
    reservation = _reservation_at(context, address)
    require(not reservation.mapped, "memory is still mapped there")
    context.drop(reservation)


@serves("cuMemCreate")
def create(context: Context, target: int, size: int, properties: int) -> None:
    _require_granules(size)
    require_room(context, size)
    context.hand_out(target, Physical(size, context.process.read(properties, 32)))


@serves("cuMemGetAllocationPropertiesFromHandle")
def properties_of(context: Context, target: int, memory: Physical) -> None:
    context.process.write(target, memory.properties)


@serves("cuMemRelease")
def release(context: Context, memory: Physical) -> None:
    context.drop(memory)


@serves("cuMemMap")
def map_memory(context: Context, address: int, size: int, offset: int, memory: Physical) -> None:
    reservation = _reservation_at(context, address)
    start = address - reservation.whole.address
    require(size <= memory.size and start + size <= reservation.whole.size, "the size is too large")
    if start != reservation.mapped or memory.has_been_mapped:
        raise Lack(
            "the checker maps memory only once, and in order from the start of its addresses"
        )
    memory.has_been_mapped = True
    reservation.mapped += size


@serves("cuMemSetAccess")
def allow_access(context: Context, address: int, size: int) -> None:
    reservation = _reservation_at(context, address)
    end = address - reservation.whole.address + size
    require(end <= reservation.mapped, "not all of that is mapped")
    _resize(
        context, reservation, max(end, reservation.accessible.size if reservation.accessible else 0)
    )


@serves("cuMemUnmap")
def unmap(context: Context, address: int, size: int) -> None:
    reservation = _reservation_at(context, address)
    start = address - reservation.whole.address
    if start < reservation.mapped:  # unmapping the first of several pieces takes the later ones too
        reservation.mapped = start
        _resize(context, reservation, start)


def _resize(context: Context, reservation: Reservation, size: int) -> None:
    whole = reservation.whole
    assert whole.defined is not None
    allocation = reservation.accessible or Allocation(
        whole.address, whole.data[:0], None, whole.made_at
    )
    if allocation.size > size:
        context.device.host_frees(allocation)
        whole.defined[size : allocation.size] = 0
    context.memory.free(allocation, calling_line())
    allocation.data = whole.data[:size]
    allocation.defined = whole.defined[:size]
    allocation.origin = whole.origin
    allocation.version += 1
    reservation.accessible = context.memory.add(allocation) if size else None
    context.forget_repeats()  # what they found out of bounds may be within them now


def _require_granules(size: int) -> None:
    require(size and size % _GRANULE == 0, f"its size must be a multiple of {_GRANULE:,}")


def _reservation_at(context: Context, address: int) -> Reservation:
    for reservation in context.kept(Reservation):
        if 0 <= address - reservation.whole.address < reservation.whole.size:
            return reservation
    raise CallRefusal(Status.INVALID_VALUE, f"{address:#x} is in no reserved range")
