"""Read what the engine's probes recorded, before a launch's memory is freed.

`run.result_of(function)` gives what each `@collects` function here returned.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.dialect.heap import Entry
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.machine.collectors import collects, copy_array
from redlab.lockstep.engine.probes.nonfinite_tags import UNIT_BYTES, Following
from redlab.lockstep.engine.probes.order_dependence import OrderDependence
from redlab.lockstep.engine.probes.profile import Profile
from redlab.lockstep.engine.probes.tallies import Tallies, Tally
from redlab.lockstep.engine.probes.touched_bytes import (
    IS_STRONG,
    IS_WRITE,
    PAGE_BYTES,
    WAYS,
    Footprint,
)
from redlab.lockstep.engine.probes.tracing import TracedEvent, Tracing

TALLY_NAMES = [name for name, _ in ctype(Tally)._fields_]

# A run of plain arithmetic is counted only at its two ends. The running sum of each of these
# columns belongs to the columns that it names.
_COUNTED_BY_RUNS = {
    "more_runs": ("issued", "executed"),
    "more_run_lanes": ("lanes", "active_lanes"),
}
_EVENT_FIELDS = list(TracedEvent.__annotations__)  # without the padding
_EVENT_DTYPE = np.dtype(ctype(TracedEvent))[_EVENT_FIELDS]


class TouchedRuns(NamedTuple):
    """The bytes of a buffer that one instruction was the last to access in one way."""

    buffer: int  # its address
    is_write: bool
    is_strong: bool
    pc: int
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


@collects
def tallies_by_pc(launch: Any, program: Any) -> NDArray[np.int64]:
    """The tallies, with a row for each pc of each table, and a column for each of TALLY_NAMES."""
    tallies = attached(launch, Tallies)
    columns = len(TALLY_NAMES)
    table = copy_array(tallies.tables, tallies.count * columns, np.int64).reshape(-1, columns)
    for change, names in _COUNTED_BY_RUNS.items():
        totals = table[:, TALLY_NAMES.index(change)].cumsum()
        for name in names:
            table[:, TALLY_NAMES.index(name)] += totals
    return table


@collects
def recorded_events(launch: Any, program: Any) -> tuple[NDArray[Any], int]:
    """The events of the trace, and how many more were dropped."""
    tracing = attached(launch, Tracing)
    events = copy_array(tracing.events.items, tracing.events.count, _EVENT_DTYPE)
    return events[1:], tracing.dropped  # a pool's item 0 is unused


@collects
def depends_on_order(launch: Any, program: Any) -> bool:
    """Whether another schedule could have other findings."""
    seen = attached(launch, OrderDependence)
    reads_strong_writes = seen.volatile_reads & seen.other_strong_writes
    updates_fresh_memory = seen.strong_initialisations & seen.updates
    return bool(seen.is_found or reads_strong_writes or updates_fresh_memory)


@collects
def atomic_queues(launch: Any, program: Any) -> NDArray[Any] | None:
    """The turns of atomics (`stamp`) at each sector (`key`) by each block (`subkey`), or None."""
    table = attached(launch, Profile).queues
    if not table.count:
        return None
    entries = _entries_of(table)
    return entries[["key", "subkey", "stamp"]][entries["key"] != 0]


@collects
def tagged_memory(launch: Any, program: Any) -> NDArray[np.int64] | None:
    """Where infinities and NaNs lie: sorted rows of a host address and its tag, or None."""
    table = attached(launch, Following).memory
    if not table.count:
        return None
    entries = _entries_of(table)
    tagged = np.sort(entries[entries["stamp"] != 0], order="key")
    return np.stack([tagged["key"] * UNIT_BYTES, tagged["stamp"]], axis=1)


@collects
def touched_runs(launch: Any, program: Any) -> list[TouchedRuns]:
    """The bytes of global memory that the launch read and wrote, if it was asked to record them."""
    table = attached(launch, Footprint).pages
    if not table.count:
        return []
    entries = _entries_of(table)
    allocated = entries[["key", "subkey", "stamp"]][entries["stamp"] != 0]
    pages = defaultdict(list)
    for buffer, page_and_way, address in sorted(allocated.tolist()):
        number, way = divmod(page_and_way, WAYS)
        pages[buffer, way].append((number, address))
    return [
        TouchedRuns(buffer, bool(way & IS_WRITE), bool(way & IS_STRONG), *runs)
        for (buffer, way), own_pages in pages.items()
        for runs in _runs_by_pc(own_pages)
    ]


def _entries_of(table: Any) -> NDArray[Any]:
    """A copy of all the entries of one of the engine's hash tables, free ones among them."""
    return copy_array(table.entries, table.capacity, ctype(Entry))


def _runs_by_pc(pages: list[tuple[int, int]]) -> list[tuple[int, NDArray[Any], NDArray[Any]]]:
    """Each pc with the starts and ends of its runs. `pages` has numbers and addresses, in order."""
    marks = np.stack([copy_array(address, PAGE_BYTES, np.uint32) for _, address in pages])
    is_first = np.ones(marks.shape, bool)  # of a run. No run crosses a page
    is_first[:, 1:] = marks[:, 1:] != marks[:, :-1]
    firsts = np.flatnonzero(is_first)
    page_starts = np.array([number * PAGE_BYTES for number, _ in pages])
    starts = page_starts[firsts // PAGE_BYTES] + firsts % PAGE_BYTES
    ends = starts + np.diff(firsts, append=marks.size)
    marks = marks.ravel()[firsts]
    return [(int(m) - 1, starts[marks == m], ends[marks == m]) for m in np.unique(marks) if m]
