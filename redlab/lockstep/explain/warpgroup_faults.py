"""Words for faults of `wgmma` and `setmaxnreg`."""

from redlab.findings import Finding, Site
from redlab.findings.render import plural
from redlab.ir.warpgroup_operations import GroupControl
from redlab.lockstep.engine.checks import product_registers
from redlab.lockstep.engine.checks.product_registers import IS_ACCUMULATOR, IS_WRITE
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.engine.machine.warpgroups import meetings, products, tiles
from redlab.lockstep.explain.explainers import explains, lanes_site
from redlab.lockstep.explain.matrix_faults import short_name
from redlab.lockstep.explain.run_view import RunView

_OPERANDS = {
    products.A_DESCRIPTOR: "descriptor of A",
    products.B_DESCRIPTOR: "descriptor of B",
    products.ACCUMULATES: "scale-d",
}


def _warp_of(view: RunView, thread: int) -> int:
    return thread // WARP_LANES % view.run.shape.block_warps


def _warp_site(view: RunView, fault: Fault, does: str) -> Site:
    return view.site(fault.pc, fault.thread, f"warp {_warp_of(view, fault.thread)} {does}")


@explains(meetings.GROUP_TOO_SMALL, meetings.WARP_ELSEWHERE, meetings.WARP_GONE)
def _lacks_warps(view: RunView, fault: Fault) -> Finding:
    sites = [_warp_site(view, fault, "waits here")]
    advice = "branch by warpgroup (thread / 128), and not by warp"
    if fault.cause == meetings.GROUP_TOO_SMALL:
        problem = f"the block's last warpgroup has only {plural(fault.arrived, 'warp')}"
        advice = "make the block a multiple of 128 threads"
    elif fault.cause == meetings.WARP_GONE:
        problem = f"warp {fault.index} exits without it"
    else:
        other = _warp_of(view, fault.other_thread)
        problem = f"it waits in vain for warp {other}"
        note = f"warp {other} is held here instead"
        sites.insert(0, view.site(fault.other_pc, fault.other_thread, note))
    message = f"{short_name(view, fault)} needs all four warps of a warpgroup, but {problem}"
    return Finding("barrier-divergence", "error", message, tuple(sites), advice)


@explains(products.GROUP_OPERANDS_DIFFER)
def _operands_differ(view: RunView, fault: Fault) -> Finding:
    return Finding(
        "non-uniform",
        "error",
        f"the threads of a wgmma differ in their {_OPERANDS[fault.about]}",
        (lanes_site(view, fault, "differ", "from the warpgroup's first thread"),),
        "the warpgroup makes one product; compute this from its number, and not the warp's",
    )


@explains(tiles.TILE_OUT_OF_BOUNDS)
def _tile_out_of_bounds(view: RunView, fault: Fault) -> Finding:
    message = "a wgmma's descriptor leads to no shared variable"
    name = ""
    if fault.region:
        target = view.target(fault.region, fault.pc)
        size = plural(view.run.memory.areas[fault.region].size, "byte")
        message = f"a wgmma reads {target.describe(fault.address)}, outside its {size}"
        name = target.name
    advice = (
        "check the descriptor: its start is (address & 0x3FFFF) >> 4, its two offsets count 16 bytes"
        " too, and its swizzle must be the tile's"
    )
    sites = (_warp_site(view, fault, "issues it"),)
    return Finding("out-of-bounds", "error", message, sites, advice, variable=name)


@explains(meetings.REGISTERS_NEVER_COME, meetings.REGISTERS_WRONG_WAY)
def _bad_request(view: RunView, fault: Fault) -> Finding:
    operation = view.listing.program.operations[fault.pc]
    assert isinstance(operation, GroupControl)
    wanted = operation.count
    held = fault.values[0]
    spare = fault.values[1]
    if fault.cause == meetings.REGISTERS_WRONG_WAY:
        message = f"setmaxnreg.{operation.action.value} to {wanted}, in threads that have {held} registers"
        advice = "use .inc for more and .dec for fewer; at first a thread has what ptxas reports"
        return Finding("trap", "error", message, (_warp_site(view, fault, "asks here"),), advice)
    return Finding(
        "hang",
        "error",
        f"setmaxnreg waits for ever: its threads need {wanted - held} registers more, and the"
        f" block can spare {spare} for each",
        (_warp_site(view, fault, f"has {held}, and waits here for {wanted}"),),
        "let the other warpgroups give up, with setmaxnreg.dec, as many as are asked for in all",
    )


def _register_of(fault: Fault) -> tuple[str, str]:
    """What the fault's register is, and what is done to it."""
    what = "the accumulator" if fault.about & IS_ACCUMULATOR else "a register of A"
    return what, "written" if fault.about & IS_WRITE else "read"


@explains(product_registers.TOUCHED_IN_FLIGHT)
def _touched_in_flight(view: RunView, fault: Fault) -> Finding:
    what, done = _register_of(fault)
    sites = (
        view.site(fault.other_pc, -1, "(1) the product is issued here"),
        view.site(fault.pc, fault.thread, f"(2) in {view.who(fault.thread)} it is {done}"),
    )
    advice = "before (2), commit the product and wait for its group (wgmma.wait_group)"
    return Finding("race", "error", f"{what} is {done} while its wgmma is under way", sites, advice)


@explains(product_registers.TOUCHED_AFTER_FENCE)
def _touched_after_fence(view: RunView, fault: Fault) -> Finding:
    what, done = _register_of(fault)
    sites = (
        view.site(fault.other_pc, -1, f"(1) it is {done} here"),
        view.site(fault.pc, fault.thread, "(2) the product is issued here"),
    )
    message = f"{what} is {done}, and a wgmma then takes it with no wgmma.fence between"
    return Finding("race", "error", message, sites, "put a wgmma.fence after (1) and before (2)")


@explains(product_registers.NEVER_FENCED)
def _never_fenced(view: RunView, fault: Fault) -> Finding:
    return Finding(
        "race",
        "error",
        "a warpgroup's first wgmma has no wgmma.fence before it",
        (_warp_site(view, fault, "issues it"),),
        "put one before it, and again wherever other instructions have touched its registers",
    )
