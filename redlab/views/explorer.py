"""Step through a run: with widgets in JupyterLab, and with a copy that steps on its own elsewhere."""

import contextlib
import io
import itertools
import uuid
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as widgets
from IPython.display import display, update_display

from redlab._support.terminal import printable
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.render import shape_text
from redlab.model.typed_input import parse_integer, parse_shape
from redlab.views import snapshot
from redlab.views.explorer_input import Launcher, by_name, trace_of
from redlab.views.packed_runs import PackedRun, pack_message, pack_run, share_of_steps
from redlab.views.step_contents import RecordedSteps
from redlab.views.stepper import CLASSES, findings_html, stepper_html

__all__ = ["Explorer"]

_MOST_LAUNCHED = 8  # of a menu's entries, for the saved copy, before anyone has chosen them
_MOST_PRINTED = 20_000  # characters


class Explorer:
    """A widget that steps through a recorded run. Display it in a notebook.

    `kernels` is a report made with `trace=True`, a function from `(block, seed)` to one, or a
    dictionary of either, by the names in the menu. `block` and `seed` are for the functions.

    The notebook also keeps a copy that steps without Python, for a saved notebook or an exported
    page. To make it, displaying the explorer launches the first 8 entries of the menu.
    """

    def __init__(
        self,
        kernels: Report | Launcher | Mapping[str, Report | Launcher],
        block: Any = 96,
        seed: int | None = None,
    ) -> None:
        self._kernels = by_name(kernels)
        self._name = f"redlab-{uuid.uuid4().hex}"
        self._is_shown = False
        self._is_loading = False
        self._packed: dict[str, PackedRun] = {}  # the launches with the present block and seed
        # These belong to the launch in view, and are None while there is none.
        self.report: Report | None = None
        self._steps: RecordedSteps | None = None
        self._make_controls(block, None if seed is None else parse_integer(seed, "seed"))
        self._launch()
        self.step.observe(self._on_step, "value")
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
        self._view = widgets.HTML()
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
        self._box = widgets.VBox([*rows, self._view], layout={"max_width": "960px"})
        self._box.add_class(f"{self._name}-live")

    def next_in_warp(self) -> None:
        """Go to the next step of this step's warp."""
        here = self.step.value - 1
        if self._steps:
            self._go_to(self._steps.next_in_warp.get(here, here))

    def go_to_finding(self) -> None:
        """Go to the next step that has a finding, or to the first if this step has none."""
        stops = self._steps.stops if self._steps else []
        here = self.step.value - 1
        if stops:
            self._go_to(stops[(stops.index(here) + 1) % len(stops) if here in stops else 0])

    def _go_to(self, step: int) -> None:
        self.step.value = step + 1  # the slider keeps it within its range

    def _run(self, name: str) -> tuple[Report, RecordedSteps, str]:
        """An entry's report, its steps, and the HTML that goes below its picture."""
        source = self._kernels[name]
        seed = None if self.schedule.value < 0 else self.schedule.value
        # In the cell's own output, what a launch prints would stay beside later launches.
        printed = io.StringIO()
        try:
            with contextlib.redirect_stdout(printed):
                report = source(parse_shape(self.block.value), seed) if callable(source) else source
            trace = trace_of(report, name)
        except Exception:
            print(printable(printed.getvalue()), end="")
            raise
        about = findings_html(report, trace) + _printed_html(printed.getvalue())
        return report, RecordedSteps(trace), about

    def _launch(self) -> None:
        # A report that was made elsewhere has its own block and schedule.
        is_launcher = callable(self._kernels[self.kernel.value])
        for control in (self.block, self.schedule):
            control.layout.display = None if is_launcher else "none"
        report, steps, about = self._run(self.kernel.value)
        self._set_run(report, steps, about, str(report))

    def _relaunch(self, change: Any) -> None:
        if change["owner"] is not self.kernel:
            self._packed = {
                name: run for name, run in self._packed.items() if not callable(self._kernels[name])
            }
        self._set_run(None, None, "<p>Running…</p>", "Running…")
        self._update_copy()
        try:
            self._launch()
        except (Exception, KeyboardInterrupt) as error:  # JupyterLab would only log it
            self._set_run(None, None, _failure_html(error), f"Not run: {_words_for(error)}")
        self._update_copy()

    def _set_run(
        self, report: Report | None, steps: RecordedSteps | None, about: str, plain: str
    ) -> None:
        """Replace all that is in view at once, so that no part can outlive the others."""
        self.report = report
        self._steps = steps
        self._about = about
        self._plain = printable(plain)
        self._packed.pop(self.kernel.value, None)
        self._is_loading = True
        self.step.max = len(steps) if steps else 1
        self._go_to(steps.opening if steps else 0)
        self._is_loading = False
        for control in (self.step, *self.buttons.values()):
            control.disabled = not steps
        self.buttons["Go to finding"].disabled = not (steps and steps.stops)
        self._draw()

    def _on_step(self, change: Any) -> None:
        if not self._is_loading:
            self._draw()
            self._update_copy()

    def _draw(self) -> None:
        pieces = snapshot.draw(self._steps.describe(self.step.value - 1)) if self._steps else []
        self._picture = "".join(pieces)
        self._view.value = (
            f'<style>{snapshot.style_sheet()}</style><div class="{CLASSES}">'
            f'{self._picture}<div class="step-about">{self._about}</div></div>'
        )

    def _update_copy(self) -> None:
        if self._is_shown:
            update_display(self._copy(), display_id=self._name, raw=True)

    def _pack(self, name: str, steps: RecordedSteps | None, about: str) -> None:
        if steps:
            self._packed[name] = pack_run(name, steps, about, share_of_steps(len(self._kernels)))
        else:
            self._packed[name] = pack_message(name, about)

    def _pack_menu(self) -> None:
        for name in itertools.islice(self._kernels, _MOST_LAUNCHED):
            if name == self.kernel.value or name in self._packed:
                continue
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    _, steps, about = self._run(name)
            except Exception as error:
                self._pack(name, None, _failure_html(error))
            else:
                self._pack(name, steps, about)

    def _copy(self) -> dict[str, str]:
        """The output that a notebook saves, which opens at the step that is in view."""
        name = self.kernel.value
        if name not in self._packed:
            self._pack(name, self._steps, self._about)
        runs = [self._packed[each] for each in self._kernels if each in self._packed]
        missing = [each for each in self._kernels if each not in self._packed]
        remark = f"Not on this page: {'; '.join(missing)}. " if missing else ""
        if any(map(callable, self._kernels.values())):
            remark += "To change the block or the schedule, run this cell in JupyterLab."
        html = stepper_html(
            runs, self._packed[name], self.step.value - 1, self._picture, remark=remark
        )
        return {
            "text/html": f'<div class="{self._name}">{_one_of_two(self._name)}{html}</div>',
            "text/plain": self._plain,
        }

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        self._pack_menu()
        return self._copy()

    def _ipython_display_(self) -> None:
        copy = self._repr_mimebundle_()  # first, so that no launch's warning comes between the two
        display(self._box._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        display(copy, display_id=self._name, raw=True)
        self._is_shown = True


def _one_of_two(name: str) -> str:
    """CSS that shows the widgets while a kernel answers them, and otherwise the copy."""
    live = f".{name}-live:not(.jupyter-widgets-disconnected)"
    return (
        f"<style>body:has({live}) .{name}{{display:none}}"
        # Another view of the notebook may be open, in which the widgets did not load.
        f"body .jp-OutputArea:not(:has({live})) .{name}.{name}{{display:block}}"
        # The output before the copy would show dead controls, or an error.
        f".jp-OutputArea-child:has(+ * .{name}):not(:has({live})){{display:none}}</style>"
    )


def _printed_html(text: str) -> str:
    if not text:
        return ""
    if len(text) > _MOST_PRINTED:
        text = f"{text[:_MOST_PRINTED]}\n... and {len(text) - _MOST_PRINTED:,} more characters"
    summary = "<summary>What this launch printed</summary>"
    return f"<details open>{summary}{snapshot.preformatted(text)}</details>"


def _words_for(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    return str(error) if isinstance(error, RedlabError) else f"{type(error).__name__}: {error}"


def _failure_html(error: BaseException) -> str:
    return f"<p><b>Not run:</b></p>{snapshot.preformatted(_words_for(error))}"
