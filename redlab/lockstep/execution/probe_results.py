"""Read what the engine's probes recorded, before a launch's memory is freed.

`run.result_of(function)` gives what each `@collects` function here returned.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.dialect.heap import Entry
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.machine.collectors import collects, copy_array
from redlab.lockstep.engine.probes.nonfinite_tags import UNIT_BYTES, Following
from redlab.lockstep.engine.probes.order_dependence import OrderDependence
from redlab.lockstep.engine.probes.overlap import Overlap
from redlab.lockstep.engine.probes.profile import Profile
from redlab.lockstep.engine.probes.tallies import Tallies, Tally
from redlab.lockstep.engine.probes.touched_bytes import Footprint, TouchedRun
from redlab.lockstep.engine.probes.tracing import TracedEvent, Tracing

TALLY_NAMES = [name for name, _ in ctype(Tally)._fields_]

# A run of plain arithmetic is counted only at its two ends. The running sum of each of these
# columns belongs to the columns that it names.
_COUNTED_BY_RUNS = {
    "more_runs": ("issued",),
    "more_run_lanes": ("lanes", "active_lanes"),
}
_OF_WHOLE_WARP = {"executed": 1, "lanes": WARP_LANES, "active_lanes": WARP_LANES}
_RUN_FIELDS = len(ctype(TouchedRun)._fields_)  # buffer, way, pc, start and end
_EVENT_FIELDS = list(TracedEvent.__annotations__)  # without the padding
_EVENT_DTYPE = np.dtype(ctype(TracedEvent))[_EVENT_FIELDS]


class TouchedRuns(NamedTuple):
    """The bytes of a buffer that one instruction was the last to access in one way."""

    buffer: int  # its address
    way: int  # the flags of probes/touched_bytes.py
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
    for name, each in _OF_WHOLE_WARP.items():
        table[:, TALLY_NAMES.index(name)] += each * table[:, TALLY_NAMES.index("issued")]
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
    """The turns of atomics, as `Profile.queues` has them, or None."""
    table = attached(launch, Profile).queues
    if not table.count:
        return None
    entries = _entries_of(table)
    return entries[["key", "subkey", "stamp"]][entries["key"] != 0]


@collects
def logged_touches(launch: Any, program: Any) -> tuple[int, int]:
    """How many touches the profile's log holds, and how often it was halved."""
    profile = attached(launch, Profile)
    return profile.touch_count, profile.thinning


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
    pool = attached(launch, Footprint).runs
    if pool.count < 2:
        return []
    runs = copy_array(pool.items, pool.count * _RUN_FIELDS, np.int64).reshape(-1, _RUN_FIELDS)[1:]
    runs = runs[np.lexsort(runs.T[3::-1])]
    starts_group = np.ones(len(runs), bool)
    starts_group[1:] = (runs[1:, :3] != runs[:-1, :3]).any(axis=1)
    # The engine ends each run at the end of its page.
    is_first = starts_group.copy()
    is_first[1:] |= runs[1:, 3] != runs[:-1, 4]
    ends = runs[:, 4][np.append(is_first[1:], True)]
    runs = runs[is_first]
    starts = runs[:, 3].copy()
    bounds = [*np.flatnonzero(starts_group[is_first]).tolist(), len(runs)]
    groups = []
    for first, last in itertools.pairwise(bounds):
        buffer, way, pc = runs[first, :3].tolist()
        groups.append(TouchedRuns(buffer, way, pc, starts[first:last], ends[first:last]))
    return groups


@collects
def waits_before_release(launch: Any, program: Any) -> bool:
    """Whether the launch before this one has surely ended once this one lets the next start."""
    return bool(attached(launch, Overlap).waits_first)


def _entries_of(table: Any) -> NDArray[Any]:
    """A copy of all the entries of one of the engine's hash tables, free ones among them."""
    return copy_array(table.entries, table.capacity, ctype(Entry))
