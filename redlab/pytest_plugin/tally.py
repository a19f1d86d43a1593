"""What a whole run of pytest has checked, in however many processes."""

import json
from collections.abc import Sequence

from redlab.findings import Report
from redlab.findings.causes import Causes
from redlab.findings.report import launch_text
from redlab.runtime.children.mailbox import CHILD_WAS_LOST, is_lost, is_lost_child

NOTHING_CHECKED = "no launch was checked: the tests that ran launched no kernel"


def entry_of(
    reports: Sequence[Report],
    expected: Sequence[Report],
    place: str,
    *,
    has_launch: bool,
    is_failure: bool,
) -> str:
    """The tally's entry for some reports. It is text, since it may have to leave the process.

    What a test's `xfail` has `expected` stays out of a baseline, or that test would then pass.
    """
    return json.dumps(
        {
            "place": place,
            "has_launch": has_launch,
            "is_failure": is_failure,
            "reports": [report.to_json() for report in reports if report.findings],
            "expected": [report.to_json() for report in expected if report.findings],
        }
    )


class RunTally:
    def __init__(self) -> None:
        self.causes = Causes()
        self.reports: list[Report] = []  # with findings that no test expects
        self.has_launch = False
        self.has_failure = False
        self.losses: dict[str, None] = {}  # why launches may have gone unchecked: an ordered set

    def add(self, entry: str) -> None:
        stored = json.loads(entry)
        self.has_launch |= stored["has_launch"]
        self.has_failure |= stored["is_failure"]
        reports = list(map(Report.from_json, stored["reports"]))
        self.reports += reports
        for report in (*reports, *map(Report.from_json, stored["expected"])):
            for finding in report.findings:
                self.causes.add(finding, launch_text(report), stored["place"])
            if is_lost_child(report):
                self.note_loss(CHILD_WAS_LOST)
            elif is_lost(report):
                self.note_loss("the checker lacks something that a test needs")

    def note_loss(self, reason: str) -> None:
        self.losses[reason] = None
