"""A notebook's results, and the self-contained pages that show them."""

import datetime
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import nbformat
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import InvalidNotebook
from pygments import formatters
from traitlets.config import Config

from redlab.batch.folder import GENERATOR
from redlab.batch.selection import Task
from redlab.batch.strips import Strips, legend
from redlab.runtime.installation import versions
from redlab.views.claims import EVIDENCE
from redlab.views.page import METADATA_KEY

_TEMPLATES = Path(__file__).parent / "templates"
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

    name: str
    title: str
    cells: list[Any]
    seconds: float
    failure: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    claims: list[dict[str, Any]] = field(default_factory=list)
    headlines: list[str] = field(default_factory=list)
    tables: dict[str, str] = field(default_factory=dict)  # CSV text
    pull_request: int | None = None
    # The outcome at each block size, under "before" and "after" the fix
    sizes: dict[str, list[Any]] = field(default_factory=dict)
    ran: str = ""  # whose code gave those outcomes, such as "our model"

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
    headings = (
        re.match(r"#\s+(.*)", cell.source) for cell in cells if cell.cell_type == "markdown"
    )
    title = next((match[1].replace("`", "") for match in headings if match), task.name)
    result = Result(task.name, title, cells, seconds, strip_ansi(crash))
    result.pull_request = notebook.metadata.get(METADATA_KEY, {}).get("llvm_pull_request")
    for cell in cells:
        for output in cell.get("outputs", ()):
            about = _about(output)
            if output.output_type == "error" and crash:
                result.failure = f"{output.ename}: {output.evalue}"
            elif "claim" in about:
                result.claims.append(about)
            elif "claims" in about:
                result.claims += about["claims"]
            elif "headline" in about:
                result.headlines.append(about["headline"])
                result.sizes = about.get("sizes", result.sizes)
                result.ran = about.get("ran", result.ran)
            elif "table" in about:
                result.tables[about["table"]] = about["csv"]
    result.parameters = {name: text for name, text in task.defaults.items() if text}
    result.parameters |= {name: repr(value) for name, value in task.parameters.items()}
    return result


def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES), autoescape=True, trim_blocks=True
    )
    environment.globals |= {
        "generator": Markup(GENERATOR),
        "code_style": Markup(formatters.HtmlFormatter().get_style_defs(".input_area .highlight")),
    }
    return environment


def folded_as(cell: Any) -> str:
    """The label that a code cell is folded under, or nothing if it stays in view.

    Cells that read parameters or lay out the page are folded. Kernels and plain calls are not.
    """
    tags = cell.metadata.get("tags", ())
    if "show" in tags or re.search(r"(?m)^\s*(def|class) ", cell.source):
        return ""
    if "parameters" in tags or "injected-parameters" in tags:
        return "parameters" if "parameters" in tags else "parameters given"
    return "code" if re.search(r"(?<![\w.])(page|measured)\.\w+\(", cell.source) else ""


def notebook_page(result: Result) -> str:
    exporter = HTMLExporter(
        config=Config({"NbConvertBase": {"display_data_priority": _STATIC_OUTPUTS}}),
        template_name="classic",
        template_file="cells.html.j2",
        extra_template_paths=[str(_TEMPLATES)],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
        exclude_raw=True,
        filters={"folded_as": folded_as},
    )
    exporter.log.setLevel(logging.ERROR)
    notebook = nbformat.v4.new_notebook()
    # Older notebooks have no cell ids.
    notebook.cells = [nbformat.from_dict({**c, "id": f"{n}"}) for n, c in enumerate(result.cells)]
    try:
        cells, _ = exporter.from_notebook_node(notebook)
    except InvalidNotebook as error:
        cells = ""
        result.failure = result.failure or f"its cells cannot be shown: {error}"
    return _templates().get_template("notebook.html").render(result=result, cells=Markup(cells))


def index_page(results: Sequence[Result]) -> str:
    now = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M UTC")
    pictures = [(r, Strips(r.sizes)) for r in results if r.pull_request and any(r.sizes.values())]
    key = legend(strips for _, strips in pictures)
    template = _templates().get_template("index.html")
    return template.render(
        results=results, pictures=pictures, key=key, versions=versions(), now=now
    )
