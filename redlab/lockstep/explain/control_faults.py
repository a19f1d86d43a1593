"""Words for faults of barriers, masks, the stack and progress."""

from redlab.findings import Finding, Site
from redlab.findings.render import plural
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks import convergence
from redlab.lockstep.engine.machine import calls, interpreter
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.engine.machine.synchronization import barriers, collectives, deadlock
from redlab.lockstep.explain.explainers import explains, lanes_site
from redlab.lockstep.explain.run_view import RunView, lanes_of, lanes_text

_DIFFERENCES = {
    convergence.ABOUT_PLACE: "wait at different barriers",
    convergence.ABOUT_CONTEXT: "reach a barrier in different passes of a loop, or through different calls",
    convergence.ABOUT_OPERANDS: "give one barrier instruction different numbers or counts",
}
_MISUSES = {
    convergence.MIXES_REDUCTION: (
        "one barrier is both a reduction and a plain barrier",
        "all warps must reduce there, or none",
    ),
    convergence.ARRIVES_TWICE: (
        "a warp arrives at a barrier again before it has opened",
        "wait at a second barrier until the other warps have passed this one",
    ),
}
_PROMISES = {
    convergence.ABOUT_GUARD: "guard",
    convergence.ABOUT_TARGET: "target",
    convergence.ABOUT_ADDRESS: "address",
}


def _other_waits(view: RunView, fault: Fault) -> Site:
    note = f"{view.who(fault.other_thread)} waits here"
    return view.site(fault.other_pc, fault.other_thread, note)


@explains(convergence.BARRIERS_DIFFER)
def _barriers_differ(view: RunView, fault: Fault) -> Finding:
    who = (
        "lanes of one warp"
        if fault.thread // codes.WARP_LANES == fault.other_thread // codes.WARP_LANES
        else "warps of one block"
    )
    site = view.site(fault.pc, fault.thread, f"{view.who(fault.thread)} waits here")
    return Finding(
        "barrier-divergence",
        "error",
        f"{who} {_DIFFERENCES[fault.about]}",
        (_other_waits(view, fault), site),
        "every thread must reach the same barrier; move it out of the branch",
    )


@explains(*_MISUSES)
def _barrier_misused(view: RunView, fault: Fault) -> Finding:
    message, advice = _MISUSES[fault.cause]
    first = view.site(
        fault.other_pc, fault.other_thread, f"{view.who(fault.other_thread)} arrives here first"
    )
    return Finding(
        "barrier-divergence", "error", message, (first, lanes_site(view, fault, "arrive")), advice
    )


@explains(convergence.NOT_UNIFORM)
def _not_uniform(view: RunView, fault: Fault) -> Finding:
    mnemonic = view.listing.mnemonic_of(fault.pc)
    return Finding(
        "non-uniform",
        "error",
        f"the lanes of a {mnemonic} differ in their {_PROMISES[fault.about]}",
        (lanes_site(view, fault, "differ", f"from lane {fault.other_thread % codes.WARP_LANES}"),),
        "it promises that all active lanes agree; use the plain instruction",
    )


@explains(barriers.BARRIER_STUCK)
def _barrier_stuck(view: RunView, fault: Fault) -> Finding:
    sites = [lanes_site(view, fault, "wait")]
    message = "a barrier can never complete"
    advice = "the block's other warps wait elsewhere"
    if fault.expected:
        message += f": it counts {fault.expected} threads, and {fault.arrived} arrive"
        advice = "make the count match the warps that take part"
    if fault.other_pc != fault.pc:
        sites.append(_other_waits(view, fault))
    return Finding("barrier-divergence", "error", message, tuple(sites), advice)


@explains(deadlock.GRID_BARRIER_STUCK)
def _grid_barrier_stuck(view: RunView, fault: Fault) -> Finding:
    arrivals = f"{fault.arrived} of {plural(fault.expected, 'block')} reach the grid sync"
    return Finding(
        "barrier-divergence",
        "error",
        f"a barrier can never complete: {arrivals}",
        (lanes_site(view, fault, "wait"),),
        "every block must reach it, and all must fit on the GPU at once",
    )


@explains(barriers.BARRIER_INVALID)
def _barrier_invalid(view: RunView, fault: Fault) -> Finding:
    return Finding(
        "barrier-divergence",
        "error",
        f"barrier {fault.barrier} with a count of {fault.expected} can never complete",
        (lanes_site(view, fault, "arrive"),),
        "barriers are numbered 0 to 15, and all warps must give one count, a multiple of 32",
    )


@explains(convergence.BARRIER_AFTER_EXIT)
def _barrier_after_exit(view: RunView, fault: Fault) -> Finding:
    return Finding(
        "barrier-divergence",
        "error",
        "threads exit while others wait at a barrier",
        (_other_waits(view, fault), lanes_site(view, fault, "exit")),
        "let every thread reach the barrier, and guard its work instead",
    )


@explains(collectives.MASK_OMITS_CALLER)
def _mask_omits_caller(view: RunView, fault: Fault) -> Finding:
    return Finding(
        "bad-mask",
        "error",
        f"the mask {fault.mask:#010x} of a {view.listing.access_of(fault.pc)} omits its caller",
        (lanes_site(view, fault, "call", "it from outside the mask"),),
        "name every lane that calls it, or keep the other lanes from calling",
    )


@explains(collectives.MASK_DEADLOCK)
def _mask_deadlock(view: RunView, fault: Fault) -> Finding:
    missing = lanes_text(lanes_of(fault.other_lanes))
    access = view.listing.access_of(fault.pc)
    elsewhere = f"lane {fault.other_thread % codes.WARP_LANES} is held here instead"
    return Finding(
        "bad-mask",
        "error",
        f"a {access} with mask {fault.mask:#010x} waits in vain for {missing}",
        (lanes_site(view, fault, "wait"), view.site(fault.other_pc, fault.other_thread, elsewhere)),
        "name only the lanes that get here, all with the same mask",
    )


@explains(calls.STACK_OVERFLOW)
def _stack_overflow(view: RunView, fault: Fault) -> Finding:
    what = "recursion" if view.listing.access_of(fault.pc) == "call" else "an alloca"
    note = f"{view.who(fault.thread)} has {fault.stack_used} bytes in use, and needs {fault.stack_needed % 2**64} more"
    return Finding(
        "stack-overflow",
        "error",
        f"{what} needs more than the {view.run.options.stack_bytes} bytes of stack reserved",
        (view.site(fault.pc, fault.thread, note),),
        "make the frame static (loop, or hoist the alloca), or reserve more with stack_bytes",
    )


@explains(calls.DYNAMIC_STACK)
def _dynamic_stack(view: RunView, fault: Fault) -> Finding:
    return Finding(
        "stack-overflow",
        "warning",
        "an alloca makes the stack dynamic",
        (lanes_site(view, fault, "allocate"),),
        "a launch reserves only the static frame for sure; hoist it to the entry block",
    )


@explains(interpreter.TRAPPED)
def _trap(view: RunView, fault: Fault) -> Finding:
    assertion = view.run.memory.string_at(fault.address)
    message = "a trap was reached" if assertion is None else f"assertion failed: {assertion}"
    return Finding(
        "trap", "error", message, (lanes_site(view, fault, "stop"),), "a GPU aborts the launch"
    )


@explains(interpreter.BAD_JUMP, calls.BAD_CALL)
def _bad_jump(view: RunView, fault: Fault) -> Finding:
    is_call = fault.cause == calls.BAD_CALL
    message = f"a call to {fault.address % 2**64:#x}, which is no function"
    message = message if is_call else f"index {fault.index} lies outside a branch table"
    site = lanes_site(view, fault, "jump")
    return Finding("out-of-bounds", "error", message, (site,), "check where the target comes from")


@explains(deadlock.SPINS_FOREVER)
def _spins(view: RunView, fault: Fault) -> Finding:
    advice = "nothing in the loop changes, and no thread is left that could change what it reads"
    if fault.unstarted_blocks:
        advice += f" ({plural(fault.unstarted_blocks, 'block')} cannot start until these end)"
    site = lanes_site(view, fault, "loop", "here for ever")
    return Finding("hang", "error", "no thread can make progress", (site,), advice)


@explains(interpreter.OUT_OF_STEPS)
def _out_of_steps(view: RunView, fault: Fault) -> Finding:
    return Finding(
        "hang",
        "warning",
        f"a warp did not finish within {view.run.options.max_steps:,} instructions",
        (lanes_site(view, fault, "run", "on here"),),
        "if the loop does end, raise max_steps",
    )


def exhaustion(view: RunView) -> list[Finding]:
    """What to say when the checker ran out of something of its own."""
    limit = f"{view.run.options.max_memory >> 20:,} MiB"
    reasons = {
        codes.OUT_OF_MEMORY: (f"memory (the limit is {limit})", ", or raise max_memory"),
        codes.OUT_OF_TIMESTAMPS: ("timestamps, after four billion barriers and fences", ""),
    }
    if view.run.status not in reasons:
        return []
    what, remedy = reasons[view.run.status]
    site = view.site(view.run.program.entry_pc, -1, "")
    message = f"the checker ran out of {what}"
    advice = f"check a smaller launch{remedy}"
    return [Finding("unsupported", "warning", message, (site,), advice)]
