"""Findings about a program's calls: those that CUDA refuses, and those that the checker lacks.

Programs also make calls to see whether they fail. So a refusal is an error only if it lost work and
the program never looked, or if the program then failed. Otherwise it is a warning.
"""

from dataclasses import dataclass, replace
from typing import NoReturn

from redlab.findings.finding import HOST_CALL, Finding
from redlab.hosts import reporting
from redlab.hosts.native import headers
from redlab.hosts.native.status_codes import CallRefusal, Lack, Misuse
from redlab.model.global_memory import HostLine
from redlab.runtime.host_findings import calling_line, site_at

_NAMES = {"__cudaLaunchKernel": "the launch"}


@dataclass
class Refused:
    finding: Finding
    is_loss: bool  # of a launch, a copy or a memset, that the program has not asked about


class Refusals:
    def __init__(self, waits_for_end: bool) -> None:
        """Unless it `waits_for_end`, as in a Python program, each is judged at once."""
        self._waits_for_end = waits_for_end
        self._refused: dict[tuple[str, HostLine, int], Refused] = {}

    def add(self, call: str, refusal: CallRefusal, is_work: bool) -> Refused | None:
        if not refusal.reason:
            return None
        line = calling_line()
        name = _NAMES.get(call, call)
        site = site_at(line, HOST_CALL, f"{name} fails with {_error_name(call, refusal.status)}")
        if isinstance(refusal, Misuse):
            sites = (site, *refusal.sites)
            reporting.report_finding(
                Finding(refusal.kind, "error", refusal.reason, sites, refusal.help)
            )
            return None
        help = "it does nothing, so check what it returns"
        if call in _NAMES:
            help = "the kernel does not run; call cudaGetLastError() after each launch to see that"
        finding = Finding(
            "bad-call", "warning", f"{name} is refused: {refusal.reason}", (site,), help
        )
        refused = Refused(finding, is_work)
        if earlier := self._refused.get((call, line, refusal.status)):
            refused.finding = replace(earlier.finding, count=earlier.finding.count + 1)
        self._refused[call, line, refusal.status] = refused
        if not self._waits_for_end:
            self.conclude(has_failed=False)
        return refused

    def conclude(self, has_failed: bool) -> None:
        for refused in self._refused.values():
            severity = "error" if has_failed or refused.is_loss else "warning"
            reporting.report_finding(replace(refused.finding, severity=severity))
        self._refused.clear()


def report_lack(call: str, lack: Lack) -> None:
    site = site_at(calling_line(), HOST_CALL, f"{_NAMES.get(call, call)} is made here")
    help = (
        lack.help or "it returned an error, so what the program did next may not be what a GPU sees"
    )
    reporting.report_omission(Finding("unsupported", "warning", lack.message, (site,), help))


def lack(feature: str) -> NoReturn:
    """Stop a Python library's call. The run is incomplete even if the program catches the error."""
    message = f"the checker lacks {feature}"
    report_lack(
        "the call", Lack(message, "it raised an error, so the program may have ended early")
    )
    raise NotImplementedError(message)


def _error_name(call: str, status: int) -> str:
    if call.lstrip("_").startswith("cuda"):
        return headers.runtime_error_name(status)
    return headers.driver_error_name(status) or str(status)
