"""Lanes of one plain store that write different values to one address."""

from redlab.lockstep.engine.checks.exemptions import FINISHED_BUTTERFLY
from redlab.lockstep.engine.codes import ALL_LANES
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import blend, lowest_lane
from redlab.lockstep.engine.dialect.primitives import is_null
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, cause, report_in_full
from redlab.lockstep.engine.machine.memory.stores import differing_from_lowest, sharing_address
from redlab.lockstep.engine.machine.state import Access
from redlab.lockstep.engine.races.detector import Detector

STORE_CONFLICT = cause("store conflict")


@compiled
def report_conflicts(races: Detector, access: Access) -> int:
    """Returns the lanes whose conflicts are not excused."""
    pending = access.overwritten
    conflicting = 0
    while pending:
        lanes = sharing_address(access, lowest_lane(pending))
        pending &= ~lanes
        if not differing_from_lowest(access, access.stored, lanes):
            continue
        exemption = FINISHED_BUTTERFLY
        if is_null(races.twin_values) or differing_from_lowest(access, races.twin_values, lanes):
            exemption = NOT_EXEMPT
            conflicting |= lanes
        region = access.regions[lowest_lane(lanes)]
        fault = report_in_full(
            races.launch, access.warp, lanes, STORE_CONFLICT, access.pc, 0, region, exemption, 0
        )
        fault.address = access.addresses[lowest_lane(lanes)]
        fault.other_lanes = races.undefined & lanes
        blend(fault.values, access.stored[0].bits, ALL_LANES)
    return conflicting
