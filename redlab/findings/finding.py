"""One cause of trouble, and the places that it involves."""

from dataclasses import dataclass

from redlab._support.terminal import printable_line
from redlab.findings.render import box, escape, place_text
from redlab.model.launch import Dim3

HOST_CALL = "host call"  # the access of a site in host code that launches, copies or allocates
# The access of a site in host code that is shown beside a kernel's finding, and is no part of its cause
BACKGROUND = "background"

_QUIET = "color:var(--jp-content-font-color2,#616161)"
# Where a source line does not fit beside its place, the whole of it goes below.
_SOURCE = "display:inline-block;background:#8882;padding:0 4px"


@dataclass(frozen=True)
class Site:
    """One place in the source that a finding involves, and what a thread did there.

    Attributes:
        file: The source file.
        line: The number of the line in it.
        source: The text of that line.
        thread: The thread's index in its block, where one thread is meant.
        block: The block's index in the grid.
        access: What was done: "read", "write", "atomic", "barrier", "shuffle" and so on.
        value: The value that was written or read, where it is known.
        note: The same in words.
        warp: The warp's number in its block.
    """

    file: str
    line: int
    source: str = ""
    thread: Dim3 | None = None
    block: Dim3 | None = None
    access: str = ""
    value: int | float | None = None
    note: str = ""
    warp: int | None = None


@dataclass(frozen=True)
class Finding:
    """One cause of trouble, however many threads met it.

    Attributes:
        kind: What sort of trouble it is, such as "race".
        severity: "error" or "warning".
        message: One sentence that says what happened.
        sites: The places involved, such as the two accesses of a race.
        help: What to do about it.
        count: How many lanes met it.
        variable: The name of the array concerned, if there is one.
        event: The index of the event that shows it in the report's trace.
        schedule: The schedule under which it showed, if that is not the report's own.
    """

    kind: str
    severity: str
    message: str
    sites: tuple[Site, ...]
    help: str = ""
    count: int = 1
    variable: str = ""
    event: int | None = None
    schedule: str = ""

    @property
    def lines(self) -> list[tuple[str, int]]:
        """The file and line of each site."""
        return [(site.file, site.line) for site in self.sites]

    @property
    def is_about_host(self) -> bool:
        """Whether it lies in the order of a program's launches and copies, and not in one launch."""
        return any(site.access == HOST_CALL for site in self.sites)

    def __str__(self) -> str:
        return finding_text(self)

    def _repr_pretty_(self, printer: object, cycle: bool) -> None:
        printer.text(str(self))  # type: ignore[attr-defined]

    def _repr_html_(self) -> str:
        return finding_html(self)


def finding_text(finding: Finding) -> str:
    lines = [f"{_label(finding)}: {finding.message}{_times(finding)}"]
    for site in finding.sites:
        lines.append(f"  {_place(site)}   {site.source}".rstrip())
        if site.note:
            lines.append(f"    {site.note:<52}  {_where(site)}".rstrip())
    lines += [f"  help: {finding.help}"] if finding.help else []
    return "\n".join(map(printable_line, lines))


def finding_html(finding: Finding) -> str:
    rows = [
        f"<div><b>{escape(_label(finding))}</b>: {escape(finding.message + _times(finding))}</div>"
    ]
    for site in finding.sites:
        rows.append(
            f'<div style="margin:3px 0 0 1em"><span style="{_QUIET}">{escape(_place(site))}</span>'
            f' <span style="{_SOURCE}">{escape(site.source)}</span></div>'
        )
        if site.note:
            rows.append(
                f'<div style="margin-left:2em"><span style="margin-right:1em">{escape(site.note)}</span>'
                f' <span style="{_QUIET};display:inline-block">{escape(_where(site))}</span></div>'
            )
    if finding.help:
        rows.append(f'<div style="margin:3px 0 0 1em"><b>help</b>: {escape(finding.help)}</div>')
    return box(finding.severity, "".join(rows))


def _label(finding: Finding) -> str:
    return f"{finding.severity}[{finding.kind}]"


def _times(finding: Finding) -> str:
    notes = [f"count {finding.count:,}"] if finding.count > 1 else []
    notes += [finding.schedule] if finding.schedule else []
    return f" ({', '.join(notes)})" if notes else ""


def _place(site: Site) -> str:
    return place_text(site.file, site.line)


def _where(site: Site) -> str:
    return "" if site.warp is None else f"block {site.block}, warp {site.warp}"
