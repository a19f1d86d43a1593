"""`redlab run`: what is printed and saved once the script has ended, and the exit status."""

import argparse
import contextlib
import dataclasses
import sys
from typing import Any

from redlab._support.files import require_replaceable, write_whole
from redlab.cli.scripts import run_script
from redlab.cli.status import BAD_INPUT, INTERRUPTED, status_of, tell
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.baseline import Baseline, BaselineFile
from redlab.findings.causes import Causes
from redlab.findings.report import dump_run
from redlab.findings.storage import FORMAT, RUN_FORMAT
from redlab.model.options import parse_options


def run(given: argparse.Namespace, options: dict[str, Any]) -> int:
    # The script may change the folder, and replace, detach or close the streams.
    target = given.json and given.json.expanduser().absolute()
    stderr = sys.stderr
    if given.owns_process:
        stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    if target:
        require_replaceable(target, RUN_FORMAT, FORMAT)
    baseline = BaselineFile(given.baseline, given.update_baseline)

    def conclude(reports: list[Report], failure: BaseException | None) -> int:
        with contextlib.redirect_stderr(stderr):
            try:
                reports = list(map(baseline.known.apply, reports))
                if causes := Causes(reports):
                    print(f"{causes}\n", file=sys.stderr)
                if baseline.is_update:
                    tell(baseline.update(Baseline.of(reports), bool(reports) and not failure))
                    reports = list(map(baseline.known.apply, reports))
                elif baseline.path:
                    tell(baseline.known.summary())
                return _judge(reports, failure)
            finally:
                if target:
                    # The script may have written this file meanwhile.
                    require_replaceable(target, RUN_FORMAT, FORMAT)
                    write_whole(target, dump_run(reports) + "\n")

    parsed = dataclasses.replace(parse_options(options), has_baseline=bool(baseline.path))
    return run_script(
        given.script, given.arguments, parsed, conclude, owns_process=given.owns_process
    )


def _judge(reports: list[Report], failure: BaseException | None) -> int:
    verdicts = [report.verdict for report in reports]
    if isinstance(failure, RedlabError) and "error" not in verdicts:
        tell(str(failure))
        return BAD_INPUT
    launches = [report.verdict for report in reports if report.is_launch]
    counts = ", ".join(
        f"{launches.count(v):,} {v}" for v in ("clean", "error", "incomplete") if v in launches
    )
    checked = f"{len(launches):,} launch{'' if len(launches) == 1 else 'es'} checked"
    checked += f": {counts}" if counts else ""
    if any(report.kinds and not report.is_launch for report in reports):
        checked += "; the host code has an error"
    if isinstance(failure, KeyboardInterrupt):
        tell(f"{checked}; interrupted")
        return INTERRUPTED
    if failure:
        tell(f"{checked}; the script stopped early: {failure}")
    else:
        tell(checked if launches else f"{checked}: the script launched no kernel")
    return status_of([*verdicts, "incomplete"] if failure or not launches else verdicts)
