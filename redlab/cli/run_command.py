"""`redlab run`: what is printed and saved once the script or program has ended, and the exit status."""

import argparse
import contextlib
import dataclasses
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redlab._support.files import require_replaceable, write_whole
from redlab.cli.status import BAD_INPUT, INTERRUPTED, status_of, tell
from redlab.compilers.programs.program_kinds import native_program
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.baseline import Baseline, BaselineFile
from redlab.findings.causes import Causes
from redlab.findings.report import dump_run
from redlab.findings.run_verdicts import judge_run
from redlab.findings.storage import FORMAT, RUN_FORMAT
from redlab.model.options import parse_options

if TYPE_CHECKING:
    from redlab.cli.page_file import PageFile


def run(given: argparse.Namespace, options: dict[str, Any]) -> int:
    # The script may change the folder, and replace, detach or close the streams.
    target = given.json and given.json.expanduser().absolute()
    stderr = sys.stderr
    if given.owns_process:
        stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    if target:
        require_replaceable(target, RUN_FORMAT, FORMAT)
    program = native_program(given.script)
    if given.compiler_options and not program:
        raise RedlabError(
            f"{given.script} is a Python script, so it takes no options for a compiler"
        )
    baseline = BaselineFile(given.baseline, given.update_baseline)
    parsed = dataclasses.replace(parse_options(options), has_baseline=bool(baseline.path))
    page = None if given.html is None else _page_file(given)
    if page:
        page.recorder.accept(baseline.known)
        parsed = dataclasses.replace(parsed, trace_folder=str(page.recorder.folder))

    def save_json(reports: list[Report]) -> None:
        if target:
            # The script may have written this file meanwhile.
            require_replaceable(target, RUN_FORMAT, FORMAT)
            write_whole(target, dump_run(reports) + "\n")

    def conclude(reports: list[Report], failure: BaseException | None) -> int:
        # Each file is written even if what comes before it fails.
        with contextlib.redirect_stderr(stderr), contextlib.ExitStack() as afterwards:
            try:
                reports = list(map(baseline.known.apply, reports))
                if causes := Causes(reports):
                    print(f"{causes}\n", file=sys.stderr)
                words = []
                if baseline.is_update:
                    is_whole_run = bool(reports) and not failure
                    words.append(baseline.update(Baseline.of(reports), is_whole_run))
                    reports = list(map(baseline.known.apply, reports))
                elif baseline.path:
                    words.append(baseline.known.summary())
                status, judgement = _judge(reports, failure, "program" if program else "script")
                words.append(judgement)
                if page:
                    afterwards.callback(page.write, status, words, reports)
                for message in words:
                    tell(message)
                return status
            finally:
                save_json(reports)

    with page.awaited() if page else contextlib.nullcontext():
        if program:
            from redlab.cli.native_command import run_native

            return run_native(
                program,
                given.arguments,
                given.compiler_options,
                parsed,
                conclude,
                skips_repeats=not given.every_launch,
            )
        from redlab.cli.scripts import run_script

        return run_script(
            given.script, given.arguments, parsed, conclude, owns_process=given.owns_process
        )


def _page_file(given: argparse.Namespace) -> "PageFile":
    from redlab.cli.page_file import PageFile

    # Pages get passed around, and a script's own arguments may hold secrets.
    ours = given.words[: len(given.words) - len(given.arguments)]
    command = shlex.join(["redlab", *ours]) + " ..." * bool(given.arguments)
    others = {"--json": given.json, "--baseline": given.baseline}
    return PageFile(given.html, Path(given.script), command, others)


def _judge(reports: list[Report], failure: BaseException | None, noun: str) -> tuple[int, str]:
    """The exit status, and the last words. `noun` is what was run."""
    if isinstance(failure, RedlabError) and all(report.verdict != "error" for report in reports):
        return BAD_INPUT, str(failure)
    if isinstance(failure, KeyboardInterrupt):
        summary = judge_run(reports, "interrupted", noun).summary
        return INTERRUPTED, summary.replace(f"the {noun} stopped early: ", "")
    verdict, summary = judge_run(reports, str(failure or ""), noun)
    return status_of([verdict]), summary
