"""Build and run a whole program from Python, as a notebook's cell does, and keep what came of it."""

import codecs
import linecache
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from redlab._support.source_text import SourceText
from redlab.compilers.programs.building import IrEdit, prepare_program
from redlab.findings import Finding, Report, Site
from redlab.findings.causes import Causes
from redlab.findings.finding import finding_html
from redlab.findings.render import box, escape
from redlab.findings.run_verdicts import judge_run
from redlab.hosts.native.supervision import run_executable
from redlab.model.options import Options


@dataclass(repr=False)
class ProgramRun:
    """A whole program's run. Print it, or display it in a notebook."""

    source: str | SourceText
    reports: list[Report]  # one for each launch
    output: str  # all that the program wrote, errors too
    failure: str  # why it did not reach a successful end, or ""

    @property
    def verdict(self) -> str:
        return judge_run(self.reports, self.failure, "program").verdict

    @property
    def findings(self) -> list[Finding]:
        """Each cause once, however many launches met it."""
        return [cause.finding for cause in Causes(self.reports)]

    def require_clean(self) -> None:
        __tracebackhide__ = True
        if self.verdict != "clean":
            raise AssertionError(str(self))

    def __repr__(self) -> str:
        verdict, summary = judge_run(self.reports, self.failure, "program")
        return "\n\n".join([*map(str, self.findings), f"{verdict}: {summary}"])

    def _repr_html_(self) -> str:
        verdict, summary = judge_run(self.reports, self.failure, "program")
        ending = box(verdict, f"<b>{verdict}</b>: {escape(summary)}")
        return "".join(map(finding_html, self.findings)) + ending


def run_program(
    source: str | SourceText,
    options: Options,
    arguments: Sequence[str] = (),
    compiler_options: Sequence[str] = (),
    *,
    show: Callable[[str], object] | None = None,
    skips_repeats: bool = True,
    edit_ir: IrEdit | None = None,
) -> ProgramRun:
    """`source` is a path, or a cell's text. `show` gets the program's output as it comes."""
    pieces = []
    decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def take(piece: bytes) -> None:
        pieces.append(decoder.decode(piece))
        if show:
            show(pieces[-1])

    if isinstance(source, SourceText):  # which is in no file
        linecache.cache[source.name] = (
            len(source.text),
            None,
            source.text.splitlines(True),
            source.name,
        )
    with tempfile.TemporaryDirectory(prefix="redlab-") as folder:
        executable = prepare_program(source, compiler_options, options.gpu, Path(folder), edit_ir)
        ending = run_executable(
            executable, arguments, options, skips_repeats=skips_repeats, show=take
        )
    if ending.is_interrupted:
        raise KeyboardInterrupt
    reports = ending.reports
    if isinstance(source, SourceText):
        reports = [_in_cell(report, source.name) for report in reports]
    return ProgramRun(source, reports, "".join(pieces), ending.failure)


def _in_cell(report: Report, name: str) -> Report:
    """Compilers make a path of a cell's name."""

    def placed(site: Site) -> Site:
        return replace(site, file=name) if os.path.basename(site.file) == name else site

    findings = [replace(each, sites=tuple(map(placed, each.sites))) for each in report.findings]
    return replace(report, findings=findings)
