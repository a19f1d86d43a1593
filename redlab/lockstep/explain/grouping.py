"""One finding for each cause, however many instructions and threads hit it."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from redlab.findings import Finding, Site
from redlab.findings.causes import cause_key, combine, in_report_order, left_out
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks import exemptions
from redlab.lockstep.engine.checks.convergence import BARRIER_AFTER_EXIT, BARRIERS_DIFFER
from redlab.lockstep.engine.checks.definedness import UNDEFINED_USE
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.engine.races.conflicts import STORE_CONFLICT
from redlab.lockstep.engine.races.search import RACE
from redlab.lockstep.engine.races.seed_counts import swapped_seeds
from redlab.lockstep.execution.probe_results import TALLY_NAMES, tallies_by_pc
from redlab.lockstep.explain.async_faults import with_callers
from redlab.lockstep.explain.control_faults import exhaustion
from redlab.lockstep.explain.explainers import explain
from redlab.lockstep.explain.race_advice import missing_synchronization
from redlab.lockstep.explain.run_view import RunView
from redlab.lockstep.explain.tensor_map_faults import has_host_changed

_MOST_SITES = 4
_ACTIVE_LANES = TALLY_NAMES.index("active_lanes")

Explained = tuple[Fault, Finding]


class Explanation(NamedTuple):
    shown: list[Finding]
    hidden: list[Finding]  # see `Report.hidden`
    ignored: list[Finding]  # accepted by `ignore=`
    excused: dict[str, int]  # how often each exemption applied


def explain_faults(view: RunView) -> Explanation:
    """Turn a run's faults into findings.

    `ignore=` is applied before one finding may hide another, so an accepted finding hides none.
    """
    options = view.run.options
    kept: list[Explained] = []
    ignored: list[Explained] = []
    excused: Counter[str] = Counter()
    for fault in _by_source_line(view):
        exemption = None if options.strict else exemptions.EXEMPTIONS.get(fault.exemption)
        if exemption:
            excused[exemption.name] += fault.count
            if not exemption.warning:
                continue
        finding = replace(explain(view, fault), count=fault.count)
        if exemption:
            advice = missing_synchronization(view, fault) if fault.cause == RACE else ""
            finding = replace(finding, severity="warning", help=advice or exemption.warning)
        is_ignored = any(rule.accepts(finding) for rule in options.ignore)
        (ignored if is_ignored else kept).append((fault, finding))
    shown = _merged(view, _without_echoes(view, kept)) + exhaustion(view)
    hidden = left_out((finding for _, finding in kept), shown)
    return Explanation(shown, hidden, _merged(view, _without_echoes(view, ignored)), dict(excused))


def _conflicting_stores(view: RunView) -> set[int]:
    return {
        fault.pc
        for fault in view.run.faults
        if fault.cause == STORE_CONFLICT and not fault.exemption
    }


def _by_source_line(view: RunView) -> Iterable[Fault]:
    """Merge the faults that differ only in which instruction of a source line they are at.

    Unrolling and inlining spread one line over many instructions.
    """
    faults: dict[Hashable, Fault] = {}
    conflicts = _conflicting_stores(view)
    for fault in view.run.faults:
        if fault.exemption == exemptions.CAS_SEED:
            fault.exemption = _settle_seed(view, fault)
        elif fault.exemption == exemptions.HOST_TENSOR_MAP and has_host_changed(view, fault):
            fault.exemption = NOT_EXEMPT
        lines = view.listing.line_of(fault.pc), view.listing.line_of(fault.other_pc)
        birth = (fault.origin >> codes.BIRTH_SHIFT) & codes.BIRTH_MASK
        is_apart = conflicts.isdisjoint((fault.pc, fault.other_pc))
        key = fault.cause, fault.exemption, fault.region, birth, lines, is_apart
        first = faults.setdefault(key, fault)
        if first is not fault:
            first.count += fault.count
    return faults.values()


def _settle_seed(view: RunView, fault: Fault) -> int:
    run = view.run
    seeds = view.listing.seed_numbers
    pc = fault.pc if fault.pc in seeds else fault.other_pc
    loaded = run.result_of(tallies_by_pc)[pc, _ACTIVE_LANES]
    swapped = run.result_of(swapped_seeds)[seeds[pc]]
    return exemptions.seed_exemption(loaded, swapped, view.listing.is_tested_seed(pc))


def _line(site: Site) -> tuple[str, int]:
    return site.file, site.line


def _consequences(fault: Fault, error: Finding) -> Iterator[Hashable]:
    """Keys of the findings that would only show this error again. See `_symptoms`."""
    lines = [_line(site) for site in error.sites]
    if error.kind == "store-conflict":  # that store also races with its own line in other warps
        yield "race", frozenset(lines), error.variable
    elif error.kind == "race":
        yield "race warning", frozenset(lines)
        # The read came first only in this schedule.
        yield from (("uninitialized", line, error.variable) for line in lines)
    elif error.kind == "bad-mask":
        yield "undefined-shuffle", lines[0], ""
    if fault.cause == UNDEFINED_USE and fault.use == codes.USED_AS_ADDRESS:
        yield "bad address", fault.pc
    if error.kind in ("barrier-divergence", "bad-mask") and fault.cause != BARRIER_AFTER_EXIT:
        yield "early exit"


def _symptoms(fault: Fault, finding: Finding, conflicts: set[int]) -> Iterator[Hashable]:
    """The keys by which a finding may match the `_consequences` of an error."""
    lines = [_line(site) for site in finding.sites]
    if finding.kind == "race":
        if not conflicts.isdisjoint((fault.pc, fault.other_pc)):
            yield "race", frozenset(lines), finding.variable
        if finding.severity == "warning":
            yield "race warning", frozenset(lines)
    elif finding.kind in ("uninitialized", "undefined-shuffle"):
        yield finding.kind, lines[0], finding.variable
    elif finding.kind in ("out-of-bounds", "misaligned"):
        yield "bad address", fault.pc
    elif fault.cause == BARRIER_AFTER_EXIT:
        yield "early exit"


def _without_echoes(view: RunView, explained: list[Explained]) -> Iterator[Explained]:
    """Leave out the findings that only show another error again."""
    echoes = {
        key
        for fault, finding in explained
        if finding.severity == "error"
        for key in _consequences(fault, finding)
    }
    is_out_of_step = False
    conflicts = _conflicting_stores(view)
    for fault, finding in explained:
        # Warps that have met at different barriers go on a phase apart, and so seem to race.
        is_out_of_step |= fault.cause == BARRIERS_DIFFER
        if is_out_of_step and fault.cause == RACE and _is_within_block(view, fault):
            continue
        if echoes.isdisjoint(_symptoms(fault, finding, conflicts)):
            yield fault, finding


def _is_within_block(view: RunView, fault: Fault) -> bool:
    return view.block_of(fault.thread // codes.WARP_LANES) == view.block_of(
        fault.other_thread // codes.WARP_LANES
    )


def _merged(view: RunView, explained: Iterable[Explained]) -> list[Finding]:
    by_cause: dict[Hashable, Explained] = {}
    for fault, finding in explained:
        first_fault, first = by_cause.setdefault(key := cause_key(finding), (fault, finding))
        if first is not finding:
            by_cause[key] = first_fault, combine(first, finding, _MOST_SITES)
    return in_report_order(with_callers(view, *pair) for pair in by_cause.values())
