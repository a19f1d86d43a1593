"""Say which bytes of a device's allocations a launch touched, and at which lines."""

from redlab.lockstep.engine.probes import touched_bytes as ways
from redlab.lockstep.execution.launch_run import Run
from redlab.lockstep.execution.probe_results import touched_runs, waits_before_release
from redlab.lockstep.explain.listing import Listing
from redlab.model.footprints import Attachment, Touch
from redlab.model.global_memory import HostLine


def record_footprint(listing: Listing, run: Run, attachment: Attachment) -> None:
    workspace = run.program.layout.workspace.start  # of which each launch has its own
    owners = {at: each for at, each in run.memory.owners.items() if each.address != workspace}
    attachment.waits_first = run.result_of(waits_before_release)
    attachment.footprint = [
        Touch(
            owners[buffer],
            starts,
            ends,
            is_write=bool(way & ways.IS_WRITE),
            is_strong=bool(way & ways.IS_STRONG),
            line=HostLine(*listing.line_of(pc)),
            is_update=bool(way & ways.IS_UPDATE),
            is_signal=bool(way & ways.IS_VOLATILE) or "sys" in listing.mnemonic_of(pc).split("."),
            is_early=bool(way & ways.IS_EARLY),
            is_late=bool(way & ways.IS_LATE),
        )
        for buffer, way, pc, starts, ends in run.result_of(touched_runs)
        if buffer in owners
    ]
