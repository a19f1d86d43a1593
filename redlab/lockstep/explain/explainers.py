"""The table of functions that put each cause of faults into words."""

from collections.abc import Callable

from redlab.findings import Finding, Site
from redlab.lockstep.engine.machine.faults import WORDINGS
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.explain.run_view import RunView, lanes_of, lanes_text, verb

Explainer = Callable[[RunView, Fault], Finding]

_EXPLAINERS: dict[int, Explainer] = {}


def explains(*causes: int) -> Callable[[Explainer], Explainer]:
    def register(explainer: Explainer) -> Explainer:
        _EXPLAINERS.update(dict.fromkeys(causes, explainer))
        return explainer

    return register


def lanes_site(view: RunView, fault: Fault, stem: str, ending: str = "here") -> Site:
    """The fault's own site, with a note such as "lanes 0, 2 wait here"."""
    return view.site(fault.pc, fault.thread, f"{verb(lanes_of(fault.lanes), stem)} {ending}")


def unexplained_causes() -> list[int]:
    return [cause for cause, wording in WORDINGS.items() if not (wording or cause in _EXPLAINERS)]


def explain(view: RunView, fault: Fault) -> Finding:
    """Put a fault into words, by its cause's own wording or else by its `@explains` function."""
    wording = WORDINGS[fault.cause]
    if wording is None:
        return _EXPLAINERS[fault.cause](view, fault)
    target = view.target(fault.region, fault.pc) if fault.region else None
    place = target.describe(fault.address) if target else ""
    message = wording.message.format(instruction=view.listing.mnemonic_of(fault.pc), place=place)
    site = view.site(fault.pc, fault.thread, f"in {lanes_text(lanes_of(fault.lanes))}")
    variable = target.name if target else ""
    return Finding(
        wording.kind, wording.severity, message, (site,), wording.help, variable=variable
    )
