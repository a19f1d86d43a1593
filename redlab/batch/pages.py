"""A notebook's results, and the self-contained pages that show them."""

import datetime
import itertools
import logging
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import nbformat
from bs4 import BeautifulSoup
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import InvalidNotebook
from traitlets.config import Config

from redlab.batch.folder import GENERATOR
from redlab.batch.folding import is_folded, set_aside
from redlab.batch.highlighting import source_html
from redlab.batch.introduction import introduction_of
from redlab.batch.page_contents import contents_of
from redlab.batch.page_images import page_image
from redlab.batch.page_links import Neighbours, link_cell_lines, link_remote_images, resolve_links
from redlab.batch.phone_tables import mark_cards
from redlab.batch.selection import Task
from redlab.batch.strips import Strips, legend
from redlab.runtime.installation import versions
from redlab.views.claims import EVIDENCE
from redlab.views.dark_figure import on_dark
from redlab.views.page import METADATA_KEY, NotInstalled

_TEMPLATES = Path(__file__).parent / "templates"
_YOUR_COMPILER = "The compiler given"  # how the headlines of `page.your_compiler` begin
_LONGEST_OUTCOME = 170  # in characters
# Widgets and the like would need scripts from the network.
_STATIC_OUTPUTS = [
    "text/html",
    "image/svg+xml",
    "image/png",
    "image/jpeg",
    "text/markdown",
    "text/plain",
]


@dataclass
class Result:
    """What one run of a notebook gave."""

    path: Path
    title: str
    subject: str  # the first sentence of its text
    cells: list[Any]
    seconds: float
    failure: str = ""
    lack: str = ""  # why it was not run, if it needs a package that is not installed
    parameters: dict[str, str] = field(default_factory=dict)
    given: list[str] = field(default_factory=list)  # the parameters that the command set
    claims: list[dict[str, Any]] = field(default_factory=list)
    headlines: list[str] = field(default_factory=list)
    your_compiler: list[str] = field(default_factory=list)  # the headlines about the reader's build
    tables: dict[str, str] = field(default_factory=dict)  # CSV text
    pull_request: int | None = None
    # The outcome at each block size, under "before" and "after" the fix
    sizes: dict[str, list[Any]] = field(default_factory=dict)
    ran: str = ""  # whose code gave those outcomes, such as "our model"

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def outcome(self) -> str:
        """The first headline, cut to a line for the index. A notebook that failed has none."""
        if self.failure or not self.headlines:
            return ""
        count, words, _ = self.headlines[0].partition(" block shapes affected: ")
        if words and self.sizes:  # its strips show which
            return count + words.rstrip(": ")
        return textwrap.shorten(self.headlines[0], _LONGEST_OUTCOME, placeholder=" …")

    def status_of(self, shows: str) -> str:
        """Whether the claims about the "bug" or the "fix" held: yes, no, or not reached."""
        holds = [claim["holds"] for claim in self.claims if claim["shows"] == shows]
        if not all(holds):
            return "no"
        is_cut_short = self.failure and any(_may_owe_claim(cell, shows) for cell in self.cells)
        return "yes" if holds and not is_cut_short else "not reached"

    def evidence_for(self, shows: str) -> list[str]:
        """The kinds of evidence for the claims that passed, strongest first, with their compilers."""
        held = [claim for claim in self.claims if claim["shows"] == shows and claim["holds"]]
        lines = []
        for kind, words in EVIDENCE.items():
            if claims := [claim for claim in held if claim.get("rests_on") == kind]:
                names = "; ".join(dict.fromkeys(claim["via"] for claim in claims if claim["via"]))
                lines.append(f"{words} ({names})" if names else words)
        return lines


def _about(output: Any) -> dict[str, Any]:
    """What `views/page.py` has noted in the metadata of a cell's output."""
    return output.get("metadata", {}).get(METADATA_KEY, {})


def _may_owe_claim(cell: Any, shows: str) -> bool:
    """Whether a cell stopped before it made a claim that may be about `shows`."""
    if cell.cell_type == "code" and "evidence(" in cell.source:
        return not any("claims" in _about(output) for output in cell.get("outputs", ()))
    made = sum("claim" in _about(output) for output in cell.get("outputs", ()))
    # A claim names what it shows with `shows=`, or may get that from `**keywords`.
    could_show = re.search(rf"shows=.{shows}|\*\*\w", cell.source)
    return cell.cell_type == "code" and bool(could_show) and made < cell.source.count("claim(")


def summarise(task: Task, notebook: Any, crash: str, seconds: float) -> Result:
    """Collect a notebook's claims, headlines and tables. `crash` is empty if it ran to its end."""
    cells = [
        c for c in notebook.cells if "papermill-error-cell-tag" not in c.metadata.get("tags", ())
    ]
    title, subject = introduction_of(cells)
    result = Result(task.path, title or task.name, subject, cells, seconds, strip_ansi(crash))
    result.pull_request = notebook.metadata.get(METADATA_KEY, {}).get("llvm_pull_request")
    for cell in cells:
        for output in cell.get("outputs", ()):
            about = _about(output)
            if output.output_type == "error" and output.ename == NotInstalled.__name__:
                result.failure = ""
                result.lack = output.evalue
            elif output.output_type == "error" and crash:
                result.failure = f"{output.ename}: {output.evalue}"
            elif "claim" in about:
                result.claims.append(about)
            elif "claims" in about:
                result.claims += about["claims"]
            elif about.get("headline", "").startswith(_YOUR_COMPILER):
                result.your_compiler.append(about["headline"])
            elif "headline" in about:
                result.headlines.append(about["headline"])
                result.sizes = about.get("sizes", result.sizes)
                result.ran = about.get("ran", result.ran)
            elif "table" in about:
                result.tables[about["table"]] = about["csv"]
    result.parameters = {name: text for name, text in task.defaults.items() if text}
    result.parameters |= {name: repr(value) for name, value in task.parameters.items()}
    result.given = list(task.parameters)
    return result


def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES), autoescape=True, trim_blocks=True
    )
    environment.globals["generator"] = Markup(GENERATOR)
    environment.filters["on_dark"] = on_dark
    return environment


def _cells_html(cells: Sequence[Any]) -> str:
    exporter = HTMLExporter(
        config=Config({"NbConvertBase": {"display_data_priority": _STATIC_OUTPUTS}}),
        template_name="classic",
        template_file="cells.html.j2",
        extra_template_paths=[str(_TEMPLATES)],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
        exclude_raw=True,
        filters={"is_folded": is_folded, "page_image": page_image, "source_html": source_html},
    )
    exporter.log.setLevel(logging.ERROR)
    notebook = nbformat.v4.new_notebook()
    # Older notebooks have no cell ids.
    notebook.cells = [nbformat.from_dict({**c, "id": f"{n}"}) for n, c in enumerate(cells)]
    html, _ = exporter.from_notebook_node(notebook, {"chart_numbers": itertools.count(1)})
    return html


def notebook_page(result: Result, neighbours: Neighbours | None = None) -> str:
    """A notebook's page. It links only to its `neighbours`, which by default are none."""
    try:
        cells = _cells_html(result.cells)
    except InvalidNotebook as error:
        cells = ""
        result.failure = result.failure or f"its cells cannot be shown: {error}"
    templates = _templates()
    body = BeautifulSoup(cells, "html.parser")
    unseen = set_aside(body)
    contents = contents_of(body)
    resolve_links(body, result.path, neighbours or Neighbours())
    link_remote_images(body)
    mark_cards(body)
    # A finding may name a line of a cell that was set aside, so those are linked last.
    appendix = templates.get_template("appendix.html").render(result=result, set_aside=unseen)
    body.append(BeautifulSoup(appendix, "html.parser"))
    link_cell_lines(body)
    template = templates.get_template("notebook.html")
    return template.render(result=result, contents=contents, body=Markup(str(body)))


def index_page(results: Sequence[Result]) -> str:
    drawn = [result for result in results if any(result.sizes.values())]
    strips = {result.name: Strips(result.sizes) for result in drawn}
    keys = {
        "bugs": legend(strips[result.name] for result in drawn if result.pull_request),
        "others": legend(strips[result.name] for result in drawn if not result.pull_request),
    }
    template = _templates().get_template("index.html")
    return template.render(
        results=results,
        by_name={result.name: result for result in results},
        strips=strips,
        keys=keys,
        versions=versions(),
        now=datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M UTC"),
    )
