"""A notebook's results, and the self-contained pages that show them."""

import ast
import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import jinja2
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from pygments import formatters, highlight, lexers

from redlab.environment import versions
from redlab.reports.folder import GENERATOR
from redlab.reports.selection import Task
from redlab.views.page import METADATA_KEY

_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CODE = formatters.HtmlFormatter(cssclass="code")


@dataclass
class Result:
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

    def status_of(self, shows: str) -> str:
        """Whether the claims about the "bug" or the "fix" held: yes, no, or not reached."""
        holds = [claim["holds"] for claim in self.claims if claim["shows"] == shows]
        made = sum(
            cell.source.count(f'shows="{shows}"') for cell in self.cells if cell.cell_type == "code"
        )
        if not all(holds):
            return "no"
        return "yes" if holds and (not self.failure or len(holds) >= made) else "not reached"


def summarise(task: Task, notebook: Any, crash: str, seconds: float) -> Result:
    cells = [
        c for c in notebook.cells if "papermill-error-cell-tag" not in c.metadata.get("tags", ())
    ]
    headings = (
        re.match(r"#\s+(.*)", cell.source) for cell in cells if cell.cell_type == "markdown"
    )
    title = next((match[1].replace("`", "") for match in headings if match), task.name)
    result = Result(task.name, title, cells, seconds, _COLOUR_CODES.sub("", crash))
    result.pull_request = notebook.metadata.get(METADATA_KEY, {}).get("llvm_pull_request")
    for cell in cells:
        if "parameters" in cell.metadata.get("tags", ()):
            result.parameters |= _defaults(cell.source)
        for output in cell.get("outputs", ()):
            about = output.get("metadata", {}).get(METADATA_KEY, {})
            if output.output_type == "error" and crash:
                result.failure = f"{output.ename}: {output.evalue}"
            elif "claim" in about:
                result.claims.append(about)
            elif "headline" in about:
                result.headlines.append(about["headline"])
            elif "table" in about:
                result.tables[about["table"]] = about["csv"]
    result.parameters |= {name: repr(value) for name, value in task.parameters.items()}
    return result


def _defaults(source: str) -> dict[str, str]:
    assignments = (node for node in ast.parse(source).body if isinstance(node, ast.Assign))
    return {ast.unparse(node.targets[0]): ast.unparse(node.value) for node in assignments}


def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("redlab.reports"), autoescape=True, trim_blocks=True
    )
    environment.filters |= {
        "markdown": lambda text: Markup(markdown2html_mistune(text)),
        "python": lambda text: Markup(highlight(text, lexers.get_lexer_by_name("python"), _CODE)),
        "uncoloured": lambda text: _COLOUR_CODES.sub("", text),
    }
    environment.globals |= {
        "generator": Markup(GENERATOR),
        "code_style": Markup(_CODE.get_style_defs(".code")),
    }
    return environment


def notebook_page(result: Result) -> str:
    return _templates().get_template("notebook.html").render(result=result)


def index_page(results: Sequence[Result]) -> str:
    now = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M UTC")
    return (
        _templates()
        .get_template("index.html")
        .render(results=results, versions=versions(), now=now)
    )
