"""Words for matrix instructions that lack lanes, or are given a bad address or stride."""

from redlab.findings import Finding, Site
from redlab.ir.layout import Space, window
from redlab.ir.matrix_operations import MatrixAddresses, Placement
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.machine.matrices import matrix_steps
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.explain.explainers import explains, lanes_site
from redlab.lockstep.explain.run_view import RunView, lanes_of, lanes_text, verb

_ACTIONS = ("load", "store", "mma", "fence", "commit_group", "wait_group", "cp_fenceproxy")


def short_name(view: RunView, fault: Fault) -> str:
    """The short name of the fault's instruction, such as "ldmatrix" or "wmma.load"."""
    source = view.listing.program.operations[fault.pc].source
    return ".".join([source.opcode, *(word for word in source.modifiers if word in _ACTIONS)])


def _placement(view: RunView, fault: Fault) -> Placement:
    operation = view.listing.program.operations[fault.pc]
    assert isinstance(operation, MatrixAddresses)
    return operation.placement


def _place(view: RunView, fault: Fault) -> tuple[str, str]:
    """The fault's address in words, and its variable."""
    area = view.run.memory.area_of(fault.address)
    if area is None:
        return f"address {fault.address % 2**64:#x}", ""
    target = view.target(view.run.memory.areas.index(area), fault.pc)
    return target.describe(fault.address), target.name


@explains(matrix_steps.LANES_GONE, matrix_steps.LANES_ELSEWHERE, matrix_steps.LANES_OUT_OF_STEP)
def _lacks_lanes(view: RunView, fault: Fault) -> Finding:
    sites: tuple[Site, ...] = (lanes_site(view, fault, "wait"),)
    advice = "move it out of the branch"
    missing = lanes_of(fault.other_lanes)
    if fault.cause == matrix_steps.LANES_OUT_OF_STEP:
        problem = "they reach it in different passes of a loop, or through different calls"
    elif fault.cause == matrix_steps.LANES_ELSEWHERE:
        problem = f"it waits in vain for {lanes_text(missing)}"
        note = f"lane {fault.other_thread % codes.WARP_LANES} is held here instead"
        sites = (view.site(fault.other_pc, fault.other_thread, note), *sites)
    elif missing:
        problem = f"{verb(missing, 'exit')} without it"
        advice = "let every lane reach it, and guard only the lanes' own loads and stores"
    else:
        problem = f"the block's last warp has only {len(lanes_of(fault.lanes))}"
        advice = "make the block a multiple of 32 threads"
    message = f"{short_name(view, fault)} needs all 32 lanes of a warp together, but {problem}"
    return Finding("barrier-divergence", "error", message, sites, advice)


@explains(matrix_steps.OPERANDS_DIFFER)
def _operands_differ(view: RunView, fault: Fault) -> Finding:
    return Finding(
        "non-uniform",
        "error",
        f"the lanes of a {short_name(view, fault)} differ in their address or stride",
        (lanes_site(view, fault, "differ", "from the lowest lane"),),
        "the warp moves one matrix; compute its address from the warp's number, not the thread's",
    )


@explains(matrix_steps.ROW_MISALIGNED)
def _misaligned(view: RunView, fault: Fault) -> Finding:
    place, variable = _place(view, fault)
    align = _placement(view, fault).align
    return Finding(
        "misaligned",
        "error",
        f"{short_name(view, fault)} is given a misaligned row, at {place}",
        (
            lanes_site(
                view, fault, "give", f"an address {fault.address % align} bytes past a multiple"
            ),
        ),
        f"it needs an address that is a multiple of {align}; align the array, and its rows",
        variable=variable,
    )


@explains(matrix_steps.STRIDE_MISALIGNED, matrix_steps.STRIDE_TOO_SHORT)
def _bad_stride(view: RunView, fault: Fault) -> Finding:
    placement = _placement(view, fault)
    stride = fault.values[0]
    unit = 8 * placement.stride_align // placement.element_bits
    problem = "misaligns the rows"
    advice = f"pad them to a multiple of {unit} elements"
    if fault.cause == matrix_steps.STRIDE_TOO_SHORT:
        problem = f"is less than the {placement.row_length} elements of a row"
        advice = "give the distance from one row or column to the next, in elements"
    message = f"a {short_name(view, fault)} has a stride of {stride}, which {problem}"
    return Finding("misaligned", "error", message, (lanes_site(view, fault, "give", "it"),), advice)


@explains(matrix_steps.WRONG_SPACE)
def _wrong_space(view: RunView, fault: Fault) -> Finding:
    place, variable = _place(view, fault)
    spaces = "shared" if _placement(view, fault).row_lanes else "shared or global"
    advice = f"copy the matrix to {spaces} memory first"
    if view.run.memory.area_of(fault.address + window(Space.SHARED)) and not variable:
        advice = "that is an offset into shared memory, taken for a generic address; add .shared"
    return Finding(
        "out-of-bounds",
        "error",
        f"{short_name(view, fault)} is given {place}, which is not in {spaces} memory",
        (lanes_site(view, fault, "give", "it"),),
        advice,
        variable=variable,
    )
