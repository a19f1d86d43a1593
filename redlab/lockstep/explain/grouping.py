"""One finding for each cause, however many instructions and threads hit it."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from redlab.findings import KINDS, Finding, Site
from redlab.lockstep import codes
from redlab.lockstep.explain import memory_faults  # noqa: F401 (registers its explainers)
from redlab.lockstep.explain.control_faults import exhaustion
from redlab.lockstep.explain.fault import EXPLAINERS, Fault
from redlab.lockstep.explain.scene import Scene

_MOST_SITES = 4


def explain_faults(scene: Scene) -> tuple[list[Finding], list[Finding]]:
    """The findings, and those that `ignore=` accepts."""
    kept: list[Finding] = []
    ignored: list[Finding] = []
    is_out_of_step = False
    for fault in _by_source_line(scene):
        # Warps that have met at different barriers go on a phase apart, and so seem to race.
        if is_out_of_step and fault.cause == codes.RACE and _is_within_block(scene, fault):
            continue
        finding = EXPLAINERS[fault.cause](scene, fault)
        event = min(fault.event, len(scene.run.events) - 1)
        finding = replace(finding, count=fault.hits, event=event if event >= 0 else None)
        is_ignored = any(rule.accepts(finding) for rule in scene.run.options.ignore)
        (ignored if is_ignored else kept).append(finding)
        is_out_of_step |= fault.cause == codes.BARRIERS_DIFFER and not is_ignored
    findings = _merged(_without_echoes(kept)) + exhaustion(scene)
    return findings, _merged(_without_echoes(ignored))


def _is_within_block(scene: Scene, fault: Fault) -> bool:
    return scene.block_of(fault.thread // 32) == scene.block_of(fault.other_thread // 32)


def _by_source_line(scene: Scene) -> Iterable[Fault]:
    """Unrolling and inlining spread one line over many instructions."""
    faults: dict[Hashable, Fault] = {}
    recorded = [Fault(*record) for record in scene.run.faults.tolist()]
    conflicts = {fault.pc for fault in recorded if fault.cause == codes.STORE_CONFLICT}
    for fault in recorded:
        lines = [scene.listing.line_of(pc & codes.PC_MASK) for pc in (fault.pc, fault.other_pc)]
        # A store whose lanes conflict also races with itself in other warps: that is one cause.
        if (
            fault.cause == codes.RACE
            and lines[0] == lines[1]
            and conflicts & {fault.pc, fault.other_pc}
        ):
            continue
        key = (fault.cause, fault.region, fault.other_pc >> codes.KIND_SHIFT, *lines)
        first = faults.get(key)
        faults[key] = fault if first is None else first._replace(hits=first.hits + fault.hits)
    return faults.values()


def _line(site: Site) -> tuple[str, int]:
    return site.file, site.line


def _follows_from(finding: Finding, cause: Finding) -> bool:
    """Whether a finding only shows another one again."""
    if cause.severity != "error":
        return False
    lines, cause_lines = ({_line(site) for site in f.sites} for f in (finding, cause))
    match finding.kind, cause.kind:
        case "race", "race":
            return finding.severity == "warning" and lines == cause_lines
        case "uninitialized", "race":  # the read came first only in this schedule
            return finding.variable == cause.variable and _line(finding.sites[0]) in cause_lines
        case "undefined-shuffle", "bad-mask":
            return _line(finding.sites[0]) == _line(cause.sites[0])
        case "barrier-divergence", "barrier-divergence" | "bad-mask":
            return finding.severity == "warning"
    return False


def _without_echoes(findings: list[Finding]) -> list[Finding]:
    return [f for f in findings if not any(_follows_from(f, cause) for cause in findings)]


def _cause_key(finding: Finding) -> Hashable:
    sites = finding.sites
    if finding.kind == "race":
        place = min(_line(site) for site in sites if site.access != "read")
    elif finding.kind == "barrier-divergence" and finding.severity == "error":
        place = min(map(_line, sites))
    elif finding.kind == "barrier-divergence":
        place = _line(sites[-1])  # the exit
    else:
        place = _line(sites[0])
    return finding.kind, finding.severity, finding.variable, place


def _merged(findings: list[Finding]) -> list[Finding]:
    merged: dict[Hashable, Finding] = {}
    for finding in findings:
        first = merged.setdefault(_cause_key(finding), finding)
        if first is not finding:
            shown = {_line(site) for site in first.sites}
            more = [_as_further(site) for site in finding.sites if _line(site) not in shown]
            sites = (*first.sites, *more)[:_MOST_SITES]
            merged[_cause_key(finding)] = replace(
                first, sites=sites, count=first.count + finding.count
            )
    return sorted(merged.values(), key=lambda f: (f.severity != "error", KINDS.index(f.kind)))


def _as_further(site: Site) -> Site:
    return replace(site, note="also: " + site.note.removeprefix("(1) ").removeprefix("(2) "))
