"""Words for faults of mbarriers, of asynchronous copies and of clusters."""

from dataclasses import replace

from redlab.findings import Finding, Site
from redlab.findings.render import place_text, plural
from redlab.ir.async_operations import CopyOperand, MbarrierOperation
from redlab.ir.warpgroup_operations import GroupControl, GroupProduct, TileOperand
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.machine.asynchronous import (
    copy_ends,
    copy_issue,
    mbarriers,
    phase_waits,
)
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.engine.machine.synchronization import cluster_barriers
from redlab.lockstep.engine.races.copies import lifetimes
from redlab.lockstep.explain.explainers import explains, lanes_site
from redlab.lockstep.explain.run_view import RunView

_INIT_FIRST = "let one thread initialise it, and put a barrier before any other use"
_IN_HELPERS = MbarrierOperation, CopyOperand, TileOperand, GroupProduct, GroupControl


def with_callers(view: RunView, fault: Fault, finding: Finding) -> Finding:
    """Add to a finding the lines that call its asynchronous instructions.

    Such instructions mostly lie in small helpers, whose own lines do not tell their uses apart.
    """
    listing = view.listing
    sites = list(finding.sites)
    pcs = [fault.other_pc, fault.pc]
    if fault.cause == phase_waits.PHASE_STUCK:
        pcs = [fault.pc, fault.other_pc, max(fault.expect_pc, 0)]
    for pc in pcs:
        if isinstance(listing.program.operations[pc], _IN_HELPERS):
            place = listing.line_of(pc)[:2]
            caller = listing.caller_of(pc)
            shown = [(site.file, site.line) for site in sites]
            if caller and place in shown and caller[:2] not in shown:
                note = f"{place_text(*place)} is called from here"
                sites.append(Site(*caller, access=listing.access_of(pc), note=note))
    return replace(finding, sites=tuple(sites))


def _about(
    view: RunView, fault: Fault, kind: str, message: str, sites: tuple[Site, ...], advice: str
) -> Finding:
    """A finding about the fault's address, whose place in words replaces the {} in `message`."""
    target = view.target(fault.region, fault.pc)
    message = message.replace("{}", target.describe(fault.address))
    severity = "warning" if fault.cause == mbarriers.INITIALIZED_AGAIN else "error"
    return Finding(kind, severity, message, sites, advice, variable=target.name)


def _init(view: RunView, fault: Fault) -> Site:
    return view.site(fault.other_pc, -1, "it is initialised here")


@explains(mbarriers.NEVER_INITIALIZED)
def _never_initialized(view: RunView, fault: Fault) -> Finding:
    message = "the mbarrier {} is used before it is initialised"
    return _about(
        view, fault, "uninitialized", message, (lanes_site(view, fault, "use", "it"),), _INIT_FIRST
    )


@explains(mbarriers.NOT_AN_MBARRIER)
def _not_an_mbarrier(view: RunView, fault: Fault) -> Finding:
    sites = (lanes_site(view, fault, "use", "it as one"),)
    if view.run.memory.areas[fault.region].space != codes.SHARED:
        message = "{} cannot be an mbarrier"
        return _about(view, fault, "out-of-bounds", message, sites, "one must lie in shared memory")
    advice = "it was never initialised, has been invalidated, or a store has overwritten it"
    return _about(view, fault, "uninitialized", "{} is not a valid mbarrier", sites, advice)


@explains(phase_waits.PHASE_STUCK)
def _phase_stuck(view: RunView, fault: Fault) -> Finding:
    arrivals = fault.missing_arrivals
    missing = fault.missing_bytes
    message = f"phase {fault.phase} of the mbarrier {{}} can never complete: it lacks {arrivals:,}"
    message += f" of {plural(fault.expected, 'arrival')}, and "
    if missing < 0:
        message += f"has {plural(-missing, 'byte')} more than it expects"
    else:
        message += plural(missing, "byte")
    advice = "make its count match the threads that arrive"
    sites = [lanes_site(view, fault, "wait"), _init(view, fault)]
    if missing:
        advice = "make expect_tx match the bytes that this phase's copies bring"
        if fault.expect_pc >= 0:
            sites.append(view.site(fault.expect_pc, -1, "it is told to expect bytes here"))
    elif arrivals == fault.expected:
        advice = "nothing has arrived in this phase; check the parity that is waited for, and who arrives"
        if fault.phase > 1:
            advice += ". A thread that falls two phases behind misses its own"
    return _about(view, fault, "hang", message, tuple(sites), advice)


@explains(mbarriers.TOO_MANY_ARRIVALS, mbarriers.PHASE_NOT_SEEN, mbarriers.COMPLETES_PHASE)
def _bad_arrival(view: RunView, fault: Fault) -> Finding:
    advice = (
        "make its count match the threads that arrive, and let each wait before it arrives again"
    )
    if fault.cause == mbarriers.TOO_MANY_ARRIVALS:
        problem = f"gets more than the {plural(fault.expected, 'arrival')} that phase {fault.phase} expects"
    elif fault.cause == mbarriers.PHASE_NOT_SEEN:
        problem = f"gets an arrival in phase {fault.phase} before any thread has seen the last one complete"
    else:
        problem = "completes a phase through a .noComplete arrival"
        advice = "use a plain arrival"
    sites = _init(view, fault), lanes_site(view, fault, "arrive")
    return _about(view, fault, "barrier-divergence", f"the mbarrier {{}} {problem}", sites, advice)


@explains(mbarriers.BAD_COUNT)
def _bad_count(view: RunView, fault: Fault) -> Finding:
    message = f"the mbarrier {{}} is given a count of {fault.values[0]:,}"
    advice = f"it counts from 1 to {mbarriers.MAX_COUNT:,} arrivals, and as many bytes at most"
    return _about(
        view, fault, "barrier-divergence", message, (lanes_site(view, fault, "give", "it"),), advice
    )


@explains(mbarriers.INITIALIZED_AGAIN)
def _initialized_again(view: RunView, fault: Fault) -> Finding:
    sites = _init(view, fault), lanes_site(view, fault, "initialise", "it again")
    advice = "let one thread initialise it, and invalidate it before it is initialised again"
    message = "the mbarrier {} is initialised while it is still valid"
    return _about(view, fault, "barrier-divergence", message, sites, advice)


@explains(copy_issue.BAD_COPY_SIZE)
def _bad_copy_size(view: RunView, fault: Fault) -> Finding:
    operation = view.listing.program.operations[fault.pc]
    size = fault.values[0]
    assert isinstance(operation, CopyOperand)
    sites = (lanes_site(view, fault, "issue", "it"),)
    if operation.is_bulk:
        advice = f"its size must be a multiple of {copy_ends.BULK_UNIT}; copy the rest another way"
        return Finding(
            "misaligned", "error", f"a bulk copy of {plural(size, 'byte')}", sites, advice
        )
    message = f"a cp.async of {operation.width} bytes is told to read {size:,}"
    advice = "clamp the size of its source to between 0 and its own"
    return Finding("out-of-bounds", "error", message, sites, advice)


@explains(copy_issue.WRONG_COPY_SPACE, copy_issue.MBARRIER_ELSEWHERE)
def _bad_target(view: RunView, fault: Fault) -> Finding:
    message = "an asynchronous store to {}"
    advice = "it can reach only shared memory"
    if fault.cause == copy_issue.MBARRIER_ELSEWHERE:
        message = "the mbarrier {} is in another block than the target of the copy that it tracks"
        advice = "map both addresses to the same rank"
    return _about(
        view, fault, "out-of-bounds", message, (lanes_site(view, fault, "issue", "it"),), advice
    )


def _exit(view: RunView, fault: Fault) -> Site:
    return view.site(fault.other_pc, fault.other_thread, "the block that owns it exits here")


@explains(lifetimes.BEFORE_START, lifetimes.AFTER_EXIT)
def _outside_lifetime(view: RunView, fault: Fault) -> Finding:
    sites = [view.site(fault.pc, fault.thread, f"{view.who(fault.thread)} accesses it")]
    if fault.cause == lifetimes.BEFORE_START:
        state = "not have started"
        advice = "put a cluster barrier before the first such access"
    else:
        state = "have exited"
        advice = "put a cluster barrier after the last such access"
        sites.append(_exit(view, fault))
    message = f"an access to {{}}, though that block may {state}"
    if isinstance(view.listing.program.operations[fault.pc], CopyOperand):
        message = "the block that owns {} may exit before a copy from there is complete"
        sites[0] = view.site(fault.pc, -1, "the copy reads it")
    return _about(view, fault, "race", message, tuple(sites), advice)


@explains(lifetimes.EXITS_DURING_COPY)
def _exits_during_copy(view: RunView, fault: Fault) -> Finding:
    access = "read" if view.listing.access_of(fault.pc) == "read" else "write"
    sites = lanes_site(view, fault, "issue", "the copy"), _exit(view, fault)
    message = f"a block exits while an asynchronous copy may still {access} {{}}"
    advice = (
        "wait for the copy first; if another block waits for it, add a cluster barrier after that"
    )
    return _about(view, fault, "race", message, sites, advice)


@explains(cluster_barriers.CLUSTER_STUCK)
def _cluster_stuck(view: RunView, fault: Fault) -> Finding:
    note = f"{view.who(fault.other_thread)} waits here, and has not arrived"
    return Finding(
        "barrier-divergence",
        "error",
        "the barrier of a cluster can never complete",
        (view.site(fault.other_pc, fault.other_thread, note), lanes_site(view, fault, "wait")),
        "every thread of the cluster must arrive before it waits for anything that follows",
    )


@explains(cluster_barriers.ARRIVES_AGAIN)
def _arrives_again(view: RunView, fault: Fault) -> Finding:
    message = "a thread arrives at the barrier of its cluster again before it has opened"
    sites = (lanes_site(view, fault, "arrive"),)
    return Finding("barrier-divergence", "error", message, sites, "wait after each arrival")
