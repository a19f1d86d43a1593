"""Compile one spec, run it, and name the symptoms of what went wrong."""

import re
import string
from dataclasses import dataclass

import numpy as np

from redlab.campaign.generators import AnySpec, CampaignCompiler
from redlab.campaign.runs import GeneratedRun
from redlab.errors import CompileError
from redlab.findings import Finding, Report


@dataclass(frozen=True)
class CampaignTrial:
    """What happened to one generated kernel."""

    verdict: str  # the checker's, or "refused" by the compiler
    correct: bool | None
    causes: tuple[str, ...]
    evidence: str = ""  # a diagnostic, or the first wrong value
    run: GeneratedRun | None = None

    @property
    def report(self) -> Report | None:
        return self.run.outcome.report if self.run else None


def try_spec(spec: AnySpec, compiler: CampaignCompiler) -> CampaignTrial:
    try:
        run: GeneratedRun = compiler.language.run(spec, compiler.tool)
    except CompileError as refusal:
        first = re.search(r"error: (.*)", str(refusal))
        cause = f"{spec.subject}: refused ({_reason(first[1]) if first else 'it crashed'})"
        return CampaignTrial("refused", None, (cause,), first[0] if first else str(refusal))

    report = run.outcome.report
    out = run.outcome.got
    wanted = run.outcome.wanted
    causes = {
        f"{spec.subject}: {_symptom(finding, run.names_variables)}" for finding in report.findings
    }
    wrong = np.argwhere(out != wanted)
    evidence = ""
    if len(wrong):
        place = tuple(map(int, wrong[0]))
        evidence = f"{run.result}{list(place)} is {out[place]}, where NumPy gives {wanted[place]}"
        if report.verdict == "clean":
            causes.add(f"{spec.subject}: wrong answer with no error")
    return CampaignTrial(report.verdict, not len(wrong), tuple(sorted(causes)), evidence, run)


def _reason(diagnostic: str) -> str:
    """A diagnostic without the places, types and versions that differ from kernel to kernel."""
    if unimplemented := re.search(r"not yet implemented: .*", diagnostic):
        return unimplemented[0]
    words = re.sub(r"^loc\(.*?\): ", "", diagnostic)
    return re.sub(r", but got.*| \(Producer.*|: .*| that was .*", "", words)


def _symptom(finding: Finding, names_variable: bool) -> str:
    """A short name for a finding, which leaves out its lines, threads and values."""
    symptom = finding.kind
    if finding.kind == "race":
        accesses = sorted({site.access for site in finding.sites})
        between = f"{accesses[0]}s" if len(accesses) == 1 else " and ".join(accesses)
        symptom += f" between {between}"
    if names_variable and finding.variable:
        symptom += f" in {finding.variable.rstrip(string.digits)}"  # LLVM numbers its temporaries
    return symptom if finding.severity == "error" else f"{symptom} (warning)"
