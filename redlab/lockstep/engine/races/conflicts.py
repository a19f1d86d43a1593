"""Lanes of one plain store that write different values to one address."""

from redlab.lockstep.engine.checks.exemptions import FINISHED_BUTTERFLY
from redlab.lockstep.engine.codes import ALL_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, lowest_lane
from redlab.lockstep.engine.dialect.primitives import is_null
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, cause, report_in_full
from redlab.lockstep.engine.machine.memory.stores import differing_from_lowest, sharing_address
from redlab.lockstep.engine.machine.state import Access, Values
from redlab.lockstep.engine.races.detector import Detector

STORE_CONFLICT = cause("store conflict")


@inlined
def undefined_lanes(access: Access) -> int:
    """The lanes of a store that write any undefined bits."""
    lanes = 0
    for element in range(access.form.count):
        lanes |= access.stored[element].undefined
    return lanes


@compiled
def report_conflicts(races: Detector, access: Access, twins: Ptr[Values]) -> int:
    """Report a store's conflicts, and return the lanes of those that are not excused.

    `twins` are its values as they would be with equal rounding (see butterflies.py), or null.
    """
    pending = access.overwritten
    conflicting = 0
    while pending:
        lanes = sharing_address(access, lowest_lane(pending))
        pending &= ~lanes
        if not differing_from_lowest(access, access.stored, lanes):
            continue
        exemption = FINISHED_BUTTERFLY
        if is_null(twins) or differing_from_lowest(access, twins, lanes):
            exemption = NOT_EXEMPT
            conflicting |= lanes
        region = access.regions[lowest_lane(lanes)]
        fault = report_in_full(
            races.launch, access.warp, lanes, STORE_CONFLICT, access.pc, 0, region, exemption, 0
        )
        fault.address = access.addresses[lowest_lane(lanes)]
        fault.other_lanes = undefined_lanes(access) & lanes
        blend(fault.values, access.stored[0].bits, ALL_LANES)
    return conflicting
