"""Every module that handles the machine's events, in the order in which their handlers run."""

from redlab.lockstep.engine.checks import (
    addresses,
    butterflies,
    convergence,
    definedness,
    remote_operations,
    shuffle_widths,
)
from redlab.lockstep.engine.dialect.extensions import call_handlers_of
from redlab.lockstep.engine.probes import (
    nonfinite_tags,
    order_dependence,
    originals,
    profile,
    tallies,
    touched_bytes,
    tracing,
)
from redlab.lockstep.engine.races import catching_up, collection, handlers
from redlab.lockstep.engine.races.copies import completions, copy_accesses, lifetimes
from redlab.lockstep.engine.races.order import phases

# Faults are listed in the order in which they are found, so this is also the order of the findings
# of one instruction.
LISTENERS = (
    addresses,
    butterflies,
    convergence,
    tallies,
    definedness,
    touched_bytes,
    nonfinite_tags,
    originals,
    profile,
    catching_up,  # before the rest of the race detector
    collection,
    completions,
    copy_accesses,
    handlers,
    lifetimes,
    phases,
    remote_operations,
    shuffle_widths,
    order_dependence,
    tracing,  # last, so that an event is marked with the faults that the checks found in it
)

call_handlers_of(*LISTENERS)
catching_up.require_heard_first()
