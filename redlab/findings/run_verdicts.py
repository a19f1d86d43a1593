"""The verdict on a whole run, from its reports and from how it ended."""

from collections.abc import Sequence
from typing import NamedTuple

from redlab.findings.report import Report

_VERDICTS = ("clean", "error", "incomplete")


class Judgement(NamedTuple):
    verdict: str
    summary: str


def judge_run(reports: Sequence[Report], failure: str, noun: str) -> Judgement:
    """`failure` says why the run stopped early, if it did. `noun` is "script" or "program"."""
    launches = [report.verdict for report in reports if report.is_launch]
    others = [report for report in reports if not report.is_launch]
    counts = ", ".join(f"{launches.count(each):,} {each}" for each in _VERDICTS if each in launches)
    parts = [f"{len(launches):,} launch{'' if len(launches) == 1 else 'es'} checked"]
    parts[0] += f": {counts}" if counts else ""
    if any(report.kinds for report in others):
        parts.append("the host code has an error")
    if not failure.startswith("a child") and not all(report.is_complete for report in others):
        parts.append("the checker lacks something that it needs")
    if failure:
        parts.append(f"the {noun} stopped early: {failure}")
    elif not launches:
        parts[-1] += f": the {noun} launched no kernel"
    verdicts = {report.verdict for report in reports}
    is_whole = bool(launches) and not failure and "incomplete" not in verdicts
    verdict = "error" if "error" in verdicts else "clean" if is_whole else "incomplete"
    return Judgement(verdict, "; ".join(parts))
