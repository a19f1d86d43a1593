"""Words for an instruction that the checker lacks, with all else that it lacks in that kernel."""

from redlab.findings import Finding
from redlab.ir.operations import Unsupported
from redlab.lockstep.engine.machine import interpreter
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.explain.explainers import explains, lanes_site
from redlab.lockstep.explain.run_view import RunView

_MOST_SITES = 4
_INSTRUCTION = "the instruction "


def _first_pcs(view: RunView, reached: int) -> dict[str, int]:
    """Where each thing that is lacking first occurs, beginning with the one that was reached."""
    pcs = {view.listing.note_of(reached): reached}
    for pc, operation in enumerate(view.listing.program.operations):
        if isinstance(operation, Unsupported):
            pcs.setdefault(operation.what, pc)
    return pcs


@explains(interpreter.NOT_IMPLEMENTED)
def _not_implemented(view: RunView, fault: Fault) -> Finding:
    (first, _), *others = _first_pcs(view, fault.pc).items()
    message = f"the checker cannot run {first}"
    if others:
        names = ", ".join(what.removeprefix(_INSTRUCTION) for what, _ in others)
        message += f", nor these elsewhere in the kernel: {names}"
    sites = [lanes_site(view, fault, "reach", "it")]
    for what, pc in others:
        if len(sites) == _MOST_SITES:
            break
        site = view.site(pc, -1, f"also: {what}")
        if all((site.file, site.line) != (shown.file, shown.line) for shown in sites):
            sites.append(site)
    advice = "the run stopped there, so nothing after it was checked"
    if view.listing.context.picks_by_gpu and "tcgen05" in message:
        advice += '; with gpu="h100", Triton emits no tcgen05'
    return Finding("unsupported", "warning", message, tuple(sites), advice)
