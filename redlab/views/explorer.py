"""Step through a run in JupyterLab. Where widgets cannot run, a picture stands in."""

import base64
import uuid
import warnings
from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import ipywidgets as widgets
from IPython.display import display, update_display

from redlab._support.terminal import printable
from redlab.errors import RedlabError
from redlab.findings import Finding, Report
from redlab.findings.render import shape_text
from redlab.findings.report import summary_html
from redlab.model.launch import Dim3
from redlab.model.typed_input import parse_integer, parse_shape
from redlab.views import snapshot
from redlab.views.pictures import events_of
from redlab.views.step_contents import describe_step, step_text
from redlab.views.style import png_of

__all__ = ["Explorer"]

# (block, seed) -> a report made with trace=True
Launcher = Callable[[Dim3, int | None], Report]

_WIDTH = "912px"
_VERBATIM = 'class="tex2jax_ignore mathjax_ignore"'
_NO_CONTROLS = "(run this cell in JupyterLab for the controls)"


class Explorer:
    """A widget that steps through a recorded run. Display it in a notebook.

    `kernels` is a report made with `trace=True`, a function from `(block, seed)` to one, or a
    dictionary of either, by the names in the menu. `block` and `seed` are for the functions.
    """

    def __init__(
        self,
        kernels: Report | Launcher | Mapping[str, Report | Launcher],
        block: Any = 96,
        seed: int | None = None,
    ) -> None:
        self._kernels = _by_name(kernels)
        self._name = f"redlab-{uuid.uuid4().hex}"
        self._is_shown = False
        self._is_loading = False
        self._make_controls(block, None if seed is None else parse_integer(seed, "seed"))
        self._launch()
        self.step.observe(lambda _: None if self._is_loading else self._draw(), "value")
        for control in (self.kernel, self.block, self.schedule):
            control.observe(self._relaunch, "value")

    def _make_controls(self, block: Any, seed: int | None) -> None:
        narrow = {"layout": {"width": "auto"}, "style": {"description_width": "initial"}}
        seeds = dict.fromkeys((None, 1, 2, 3, 4, 5, seed))
        schedules = [("friendly", -1) if s is None else (f"hostile {s}", s) for s in seeds]
        self.kernel = widgets.Dropdown(options=list(self._kernels), description="Kernel", **narrow)
        self.block = widgets.Text(
            shape_text(parse_shape(block)), description="Block", continuous_update=False, **narrow
        )
        self.schedule = widgets.Dropdown(
            options=schedules, value=-1 if seed is None else seed, description="Schedule", **narrow
        )
        self.step = widgets.IntSlider(
            1, 1, 1, description="Step", continuous_update=False, layout={"flex": "1 0 280px"}
        )
        self._picture = widgets.Image(format="png", layout={"max_width": "100%"})
        self._text = widgets.HTML()
        moves: dict[str, Callable[[], Any]] = {
            "Back": lambda: self._go_to(self.step.value - 2),
            "Next": lambda: self._go_to(self.step.value),
            "Next in this warp": self.next_in_warp,
            "Go to finding": self.go_to_finding,
        }
        self.buttons = {
            label: widgets.Button(description=label, layout={"width": "auto"}) for label in moves
        }
        for button in self.buttons.values():
            button.on_click(lambda clicked: moves[clicked.description]())
        wrapping = {"flex_flow": "row wrap"}
        rows = [
            widgets.HBox([self.kernel, self.block, self.schedule], layout=wrapping),
            widgets.HBox([self.step, *self.buttons.values()], layout=wrapping),
        ]
        # A saved notebook keeps no widget, so a still copy follows. It hides while this one is alive.
        still = f".{self._name}"
        elsewhere = (
            f".jp-OutputArea:not(:has({still}-live)) {still}"  # as in a copy of the notebook
        )
        hiding = widgets.HTML(
            f"<style>{still}{{display:none}} {elsewhere}{{display:block}}</style>"
        )
        hiding.add_class(f"{self._name}-live")
        hiding.layout.display = "none"
        self._box = widgets.VBox(
            [*rows, self._picture, self._text, hiding], layout={"max_width": _WIDTH}
        )

    def next_in_warp(self) -> None:
        warps = [(event.block, event.warp) for event in events_of(self.report)]
        here = self.step.value - 1
        self._go_to(next((n for n in range(here + 1, len(warps)) if warps[n] == warps[here]), here))

    def go_to_finding(self) -> None:
        """Go to the next step that has a finding, or to the first if this step has none."""
        stops = self._stops()
        here = self.step.value - 1
        if stops:
            self._go_to(stops[(stops.index(here) + 1) % len(stops) if here in stops else 0])

    def _stops(self) -> list[int]:
        marks = self.report.trace.marks if self.report.trace else ()
        return list(dict.fromkeys(mark.event for mark in marks))

    def _go_to(self, event: int) -> None:
        self.step.value = event + 1  # the slider keeps it within its range

    def _launch(self) -> None:
        source = self._kernels[self.kernel.value]
        # A report that was made elsewhere has its own block and schedule.
        for control in (self.block, self.schedule):
            control.layout.display = None if callable(source) else "none"
        seed = None if self.schedule.value < 0 else self.schedule.value
        report = source(parse_shape(self.block.value), seed) if callable(source) else source
        if not isinstance(report, Report):
            raise RedlabError(
                f"{self.kernel.value} must give a report made with trace=True,"
                f" not {type(report).__name__}"
            )
        count = len(events_of(report))
        self.report = report
        self._set_steps(count, snapshot.first_finding(report))
        self.buttons["Go to finding"].disabled = not self._stops()
        self._draw()

    def _set_steps(self, count: int, event: int) -> None:
        self._is_loading = True
        self.step.max = max(count, 1)
        self._go_to(event)
        self._is_loading = False
        for control in (self.step, *self.buttons.values()):
            control.disabled = not count

    def _relaunch(self, change: Any) -> None:
        self._set_steps(0, 0)
        self._show(b"", "<p>Running…</p>", "")
        try:
            self._launch()
        except Exception as error:  # JupyterLab would only log it, out of sight
            words = (
                str(error) if isinstance(error, RedlabError) else f"{type(error).__name__}: {error}"
            )
            self._set_steps(0, 0)
            self._show(b"", f"<p><b>Not run:</b></p>{_preformatted(words)}", f"Not run: {words}")

    def _draw(self) -> None:
        report = self.report
        event = self.step.value - 1
        text = _report_html(report)
        if events_of(report):
            step = describe_step(report, event)
            figure = snapshot.draw(step)
            whole = _preformatted(step_text(step))
            summary = "<summary>This step as text, with all of shared memory</summary>"
            text = f"<details>{summary}{whole}</details>{text}"
        else:
            figure = snapshot.draw_step(report, event)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the text below the picture has them all
            self._show(png_of(figure), text, str(report))

    def _show(self, picture: bytes, html: str, plain: str) -> None:
        self._picture.value = picture
        self._text.value = html
        self._plain = plain
        self._picture.layout.display = None if picture else "none"
        if self._is_shown:
            update_display(self._repr_mimebundle_(), display_id=self._name, raw=True)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """A still picture of the present step, for where widgets cannot run."""
        picture = base64.b64encode(self._picture.value).decode()
        size = f"width:{_WIDTH};max-width:100%"
        image = (
            f'<img alt="One step of the run" style="{size}" src="data:image/png;base64,{picture}">'
        )
        name = f"<p {_VERBATIM}><b>{escape(str(self.kernel.value))}</b> {_NO_CONTROLS}</p>"
        # JupyterLab would put an error message where the widget was.
        area = f".jp-OutputArea:has(.{self._name}):not(:has(.{self._name}-live))"
        name = f"<style>{area} .jupyter-widgets{{display:none}}</style>{name}"
        content = name + (image if picture else "") + self._text.value
        return {
            "text/html": f'<div class="{self._name}">{content}</div>',
            "text/plain": self._plain,
        }

    def _ipython_display_(self) -> None:
        display(self._box._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        display(self._repr_mimebundle_(), display_id=self._name, raw=True)
        self._is_shown = True


def _by_name(kernels: Any) -> Mapping[str, Report | Launcher]:
    if isinstance(kernels, Report):
        return {kernels.kernel: kernels}
    if callable(kernels):
        return {getattr(kernels, "__name__", "kernel"): kernels}
    if not (isinstance(kernels, Mapping) and kernels):
        raise RedlabError(
            "the explorer takes a report made with trace=True, a function from (block, seed) to one,"
            f" or a dictionary of those, not {kernels!r:.60}"
        )
    return kernels


def _preformatted(text: str) -> str:
    look = (
        "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.4;max-height:24em;overflow:auto"
    )
    return f'<pre {_VERBATIM} style="{look}">{escape(printable(text))}</pre>'


def _report_html(report: Report) -> str:
    marks = report.trace.marks if report.trace else ()

    def steps_of(finding: Finding) -> str:
        if finding.event is None:
            return "Not in the recorded run" + (
                f" ({finding.schedule})" if finding.schedule else ""
            )
        own = (
            m
            for m in marks
            if (m.finding.event, m.finding.message) == (finding.event, finding.message)
        )
        steps = sorted({mark.event + 1 for mark in own})
        return f"Step{'s' * (len(steps) > 1)} {' and '.join(map(str, steps))}"

    parts = [f"<div>{escape(steps_of(f))}:</div>{f._repr_html_()}" for f in report.findings]
    parts.append(summary_html(report))
    if report.trace and report.trace.dropped:
        parts.append(f"<p>{report.trace.dropped:,} later steps are not recorded.</p>")
    return "".join(parts)
