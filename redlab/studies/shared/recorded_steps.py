"""The steps of a traced run, from which the notebooks draw their pictures."""

from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.trace import Event


def events_of(report: Report) -> tuple[Event, ...]:
    if report.trace is None:
        raise RedlabError("this report has no recorded run; pass trace=True")
    return report.trace.events
