"""Let the reads of a compare-and-swap loop pass the screen, as members of its group of atomics.

A strong load of the same size does not race with the swaps. A plain *seed* does, but that race is
excused and only counted (see checks/exemptions.py). So for each word the screen also keeps the cell
of its latest swap, and one for its seeds, and counts the lanes that the exact detector would.

That count is sure only while the screen knows all order. Wherever it may not, the line is a suspect.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.exemptions import CAS_SEED
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.heap import take
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import highest_lane, lowest_lane
from redlab.lockstep.engine.dialect.primitives import as_integers, has_bit, is_null, trailing_zeros
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import report_in_full
from redlab.lockstep.engine.machine.program import AccessForm
from redlab.lockstep.engine.machine.state import Warp, Worker
from redlab.lockstep.engine.races.classes import class_of, scalar_size, width_of
from redlab.lockstep.engine.races.detector import INTEGER_BYTES, Detector, detector_of
from redlab.lockstep.engine.races.screen.access_summaries import AccessSummary, offset_of
from redlab.lockstep.engine.races.screen.cell_pages import PAGE_BYTES
from redlab.lockstep.engine.races.screen.cells import (
    ATOMIC,
    LANE_SHIFT,
    is_ordered,
    updated,
)
from redlab.lockstep.engine.races.screen.counts import count_page_of
from redlab.lockstep.engine.races.screen.exact_lines import suspect, suspicions_of
from redlab.lockstep.engine.races.search import RACE
from redlab.lockstep.engine.races.seed_counts import has_unswapped_seeds

_LATEST_SWAP, _SEEDS, _CELLS_OF_WORD = range(3)
_OBSERVED = ATOMIC  # in the cell of a swap: some read may have taken order from it
_NEVER_JOINS = codes.WRITES | codes.TRUSTS | codes.NARROW_SCOPES


@inlined
def counts_seeds(races: Detector) -> bool:
    suspicions = suspicions_of(races.launch)
    has_other_order = (
        races.kernel.has_releases | suspicions.has_exact | suspicions.has_partial_order
    )
    return (
        races.kernel.has_seeds != 0
        and races.is_lenient != 0
        and not (has_other_order or races.launch.is_hostile)
    )


@inlined
def screened_class(races: Detector, form: AccessForm) -> int:
    """The class that the screen takes an access for."""
    kind = class_of(form)
    if not races.kernel.has_swaps or kind & _NEVER_JOINS or scalar_size(kind) != width_of(form):
        return kind
    is_plain_seed = kind & ~codes.SIZE == codes.SEEDS and counts_seeds(races)
    return kind | codes.JOINS_ATOMICS if kind & codes.STRONG or is_plain_seed else kind


@compiled
def count_seed_races(races: Detector, warp: Warp, summary: AccessSummary) -> None:
    """Follow an atomic, or a load that joins atomics, after `count_atomics` has seen it."""
    launch = races.launch
    view = summary.view
    width = summary.width
    is_seed = not summary.kind & codes.STRONG
    observes = races.code[summary.pc].access.order & codes.DECIDES != 0
    writers = summary.lanes & ~summary.failed if summary.kind & codes.WRITES else 0
    suspicions_of(launch).has_joined_seeds |= is_seed
    first_cell = summary.cell & ~ATOMIC
    racing = 0
    other_pc = 0
    pending = summary.lanes
    page = count_page_of(summary.buffer, summary.start)
    is_in_one_page = summary.start // PAGE_BYTES == (summary.end - 1) // PAGE_BYTES
    while pending:
        lane = highest_lane(pending) if launch.is_reversed else lowest_lane(pending)
        pending &= ~(1 << lane)
        offset = offset_of(summary, lane)
        if not is_in_one_page:
            page = count_page_of(summary.buffer, offset)
        if page.width != width:  # which has made it a suspect
            continue
        if is_null(page.seed_cells):
            size = _CELLS_OF_WORD * INTEGER_BYTES * PAGE_BYTES // width
            page.seed_cells = as_integers(take(races.heap, races.pools.cells, size))
            if is_null(page.seed_cells):
                return
        cells = page.seed_cells + _CELLS_OF_WORD * ((offset % PAGE_BYTES) >> trailing_zeros(width))
        own = first_cell + (lane << LANE_SHIFT)
        if is_seed:
            page.seed_pc = page.seed_pc or summary.pc + 1
            is_observed = cells[_LATEST_SWAP] >= view.live_from and cells[_LATEST_SWAP] & _OBSERVED
            if is_observed or page.seed_pc != summary.pc + 1:
                suspect(launch, summary.buffer, offset, width)
            racing |= int(not is_ordered(view, cells[_LATEST_SWAP], own)) << lane
            cells[_SEEDS] = updated(view, cells[_SEEDS], own)
            other_pc = summary.pc
        elif has_bit(writers, lane):
            if not is_ordered(view, cells[_SEEDS], own):
                racing |= 1 << lane
                other_pc = page.seed_pc - 1
            # Only a swap that observes the earlier ones stands for them.
            cells[_LATEST_SWAP] = own if observes else own | _OBSERVED
        elif cells[_LATEST_SWAP]:
            cells[_LATEST_SWAP] |= _OBSERVED
    if racing:
        report_in_full(launch, warp, racing, RACE, summary.pc, other_pc, 0, CAS_SEED, 0)


@handles(events.launch_ends)
@compiled
def require_swaps(worker: Worker) -> None:
    """Give up the counts if other order has turned up, or if a seed never came to its swap."""
    suspicions = suspicions_of(worker.launch)
    is_sure = counts_seeds(detector_of(worker.launch)) and not has_unswapped_seeds(worker.launch)
    if suspicions.has_joined_seeds and not is_sure:
        suspicions.has_suspects = 1


@handles(events.helper_ends)
@inlined
def add_suspicions(worker: Worker, helper: Worker) -> None:
    suspicions = suspicions_of(worker.launch)
    suspicions.has_joined_seeds |= suspicions_of(helper.launch).has_joined_seeds
    suspicions.has_partial_order |= suspicions_of(helper.launch).has_partial_order
