"""Every module that handles the machine's events, in the order in which their handlers run."""

from redlab.lockstep.engine.checks import (
    addresses,
    butterflies,
    convergence,
    definedness,
    mbarrier_reuse,
    product_registers,
    remote_operations,
    shuffle_widths,
)
from redlab.lockstep.engine.dialect.extensions import call_handlers_of
from redlab.lockstep.engine.probes import (
    nonfinite_tags,
    order_dependence,
    originals,
    overlap,
    profile,
    tallies,
    touched_bytes,
    tracing,
)
from redlab.lockstep.engine.races import collection, handlers
from redlab.lockstep.engine.races.copies import (
    completions,
    copy_accesses,
    lifetimes,
    map_fences,
    tile_reads,
)
from redlab.lockstep.engine.races.order import phases
from redlab.lockstep.engine.races.screen import (
    backlog,
    coarse_time,
    exact_lines,
    routing,
    swap_loops,
)

# The code relies on two facts about this order:
# - `lifetimes` follows `handlers`. It reads a warp's clocks as an access has left them, and
#   `handlers` applies what that access acquires and releases.
# - `tracing` is last. A fault keeps the number of the next event of the trace, so a check's fault
#   must be reported before its own event is recorded.
# Otherwise the order decides only which of one instruction's faults is recorded first.
LISTENERS = (
    addresses,
    butterflies,
    convergence,
    tallies,
    definedness,
    overlap,
    touched_bytes,
    nonfinite_tags,
    originals,
    profile,
    backlog,
    exact_lines,
    coarse_time,
    routing,
    swap_loops,
    collection,
    completions,
    copy_accesses,
    handlers,
    lifetimes,
    map_fences,
    phases,
    tile_reads,
    mbarrier_reuse,
    product_registers,
    remote_operations,
    shuffle_widths,
    order_dependence,
    tracing,
)

call_handlers_of(*LISTENERS)
