"""Find the descriptors of an array reduction in a recorded run, by following their addresses.

Thread 0 shuffles an element of its own array, and stores what it receives in another. Whatever
points to the first is its own descriptor, and whatever is made to point to the second is the new one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from redlab.findings import Report
from redlab.findings.trace import Event
from redlab.studies.shared.recorded_steps import events_of

_UNRECORDED = -1  # a byte that is set, to a value that the trace lacks

LocalBytes = dict[int, int | None]  # by address; None or missing where undefined


@dataclass(frozen=True)
class Exchange:
    """Thread 0's first exchange of arrays with another lane. The numbers are addresses."""

    events: Sequence[Event]  # all of thread 0's accesses to its local memory
    described: int  # the index of the event that points the new descriptor at the received array
    own_array: int
    own_descriptor: int
    received_array: int
    new_descriptor: int

    def next_access(self, kind: str, addresses: range) -> int:
        """The index of the next access to these bytes after `described`, or else the run's length."""
        later = range(self.described + 1, len(self.events))
        found = (i for i in later if self.events[i].kind == kind)
        return next((i for i in found if address_in(self.events[i]) in addresses), len(self.events))


def address_in(event: Event) -> int:
    """The address that an event's first lane accesses."""
    memory = event.memories[0]
    return memory.start + event.offsets[0] if memory else 0


def first_exchange(report: Report) -> Exchange | None:
    """None if thread 0 shuffles nothing, or points no descriptor at what it receives."""
    before: list[Event] = []
    after: list[Event] = []
    side = before
    for event in events_of(report):
        if (event.block, event.warp, event.lanes[:1]) != ((0, 0, 0), 0, (0,)):
            continue
        if event.kind == "shuffle":
            side = after
        elif event.variable in ("frame", "the stack") and 0 not in event.outside:
            side.append(event)
    reads = [event for event in reversed(before) if event.kind == "read"]
    writes = [event for event in after if event.kind == "write"]
    if not (reads and writes):
        return None
    own_array = address_in(reads[0])
    received_array = address_in(writes[0])
    own = next((event for event in reads if event.values[0] == own_array), None)
    new = next((event for event in writes if event.values[0] == received_array), None)
    if own is None or new is None:
        return None
    described = len(before) + after.index(new)
    return Exchange(
        before + after, described, own_array, address_in(own), received_array, address_in(new)
    )


def bytes_written(events: Iterable[Event]) -> LocalBytes:
    """What these accesses leave in memory."""
    memory: LocalBytes = {}
    for event in events:
        if event.kind == "write":
            value = event.values[0]
            for index in range(event.width):
                byte = None if value is None else _UNRECORDED
                if isinstance(value, int) and index < event.value_bytes:
                    byte = (value >> 8 * index) & 0xFF
                memory[address_in(event) + index] = byte
    return memory


def read_bytes(memory: LocalBytes, address: int, count: int) -> list[int | None]:
    return [memory.get(address + index) for index in range(count)]


def read_integer(memory: LocalBytes, address: int, count: int) -> int | str:
    """A signed integer, or else "unset" or, where the trace lacks its value, "set"."""
    content = read_bytes(memory, address, count)
    if None in content:
        return "unset"
    if _UNRECORDED in content:
        return "set"
    return int.from_bytes(bytes(byte or 0 for byte in content), "little", signed=True)
