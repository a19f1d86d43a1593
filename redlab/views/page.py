"""What a notebook puts on its page: claims that can fail, tables, charts and code.

Claims and tables also travel in the output's metadata, from which `redlab report` builds its
index and its CSV files.
"""

import importlib.util
import os
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from pygments import formatters, highlight, lexers

from redlab._support.terminal import printable
from redlab.compilers.builds import Build
from redlab.errors import RedlabError
from redlab.runtime.shape_table import blocks_text
from redlab.views import parameter_cells
from redlab.views.charts import outcomes_by_size
from redlab.views.claims import Claim, claim_html, claim_metadata, claim_text, evidence_html, fails
from redlab.views.figure_output import figure_output
from redlab.views.style import QUIET_TEXT, CodeStyle
from redlab.views.tables import csv_metadata, readable

__all__ = [
    "Claim",
    "affected",
    "chart",
    "claim",
    "evidence",
    "fold",
    "heading",
    "headline",
    "listing",
    "note",
    "output_folder",
    "reject_unknown_parameters",
    "require",
    "say",
    "table",
    "your_compiler",
]

METADATA_KEY = "redlab"
FOLDER_VARIABLE = "REDLAB_REPORT_FOLDER"

_VERBATIM = 'class="tex2jax_ignore mathjax_ignore"'
_TABLE_STYLE = "<style>.redlab-table td,.redlab-table th{text-align:left!important}</style>"


def reject_unknown_parameters() -> None:
    """Refuse a parameter that the notebook would ignore. Call it in the cell after the parameters."""
    parameter_cells.check_parameters()


class NotInstalled(RedlabError):
    """A notebook needs an optional package. `redlab report` counts it as not run."""


def require(*packages: str) -> None:
    """Stop the notebook unless these optional packages are installed. Each has an extra of its name."""
    if missing := [name for name in packages if importlib.util.find_spec(name) is None]:
        raise NotInstalled(
            f"it needs {' and '.join(missing)}: pip install 'redlab[{','.join(missing)}]',"
            " or `make extras` in a checkout"
        )


def claim(
    holds: Any, statement: str, *, shows: str = "", rests_on: str = "", via: str = ""
) -> None:
    """Fail the notebook unless it holds. `shows` is "bug" or "fix", for the report's index.

    `rests_on` is the kind of evidence: "compiler" (its output, unedited), "edit" (its output after
    an edit of ours) or "model" (our own code). `via` names the compiler, as in "LLVM 22.1.8".
    """
    made = Claim(holds, statement, shows, rests_on, via)
    _show(f"<p {_VERBATIM}>{claim_html(made)}</p>", claim_text(made), claim_metadata(made))
    if fails(made):
        raise AssertionError(f"does not hold: {statement}")


def evidence(*claims: Claim) -> None:
    """Show claims in one table, with what each rests on. The notebook fails unless they hold."""
    # A claim that the reader's edit has undone says nothing of the bug or of its fix.
    about = {"claims": [claim_metadata(made) for made in claims if made.holds or fails(made)]}
    _show(_table_html(evidence_html(claims)), "\n".join(map(claim_text, claims)), about)
    if failed := [made.statement for made in claims if fails(made)]:
        raise AssertionError(f"does not hold: {' '.join(failed)}")


def heading(text: str, level: int = 2) -> None:
    """Begin a section from code, so that a section with nothing to show can be left out."""
    anchor = escape(text.replace(" ", "-"))  # as JupyterLab spells those of Markdown
    _show(f'<h{level} id="{anchor}" {_VERBATIM}>{escape(text)}</h{level}>', text)


def say(text: str) -> None:
    """Show a sentence that comes from a run, in the type of the prose around it."""
    _show(f"<p {_VERBATIM}>{escape(text)}</p>", text)


def your_compiler(build: Build | None, probe: Callable[[Build], tuple[bool, str]]) -> None:
    """Say whether the reader's build has the bug. No answer fails the notebook.

    `probe` returns whether it has, and what was seen. If it raises RedlabError, nobody can tell.
    With no build, nothing is shown.
    """
    if build is None:
        return
    heading("Your compiler")
    name = "The compiler given"
    try:
        name += f", {build.version},"
        has_bug, seen = probe(build)
    except RedlabError as error:
        headline(f"{name} could not be tested: {error}")
    else:
        headline(f"{name} {'has' if has_bug else 'does not have'} the bug: {seen}")


def headline(text: str) -> None:
    """Show a result in bold, and give it a place in the report's index."""
    _show(f"<p {_VERBATIM}><b>{escape(text)}</b></p>", text, {"headline": text})


def affected(sweep: pd.DataFrame, after: pd.DataFrame | None = None, *, ran: str = "") -> None:
    """Say which of a sweep's shapes are not clean.

    With the same sweep `after` the fix, the two also go into the picture that opens the index.
    `ran` is its caption, which says whose code they ran, as in "our model".
    """
    shapes = list(sweep.block[sweep.verdict != "clean"])
    listing = f": {blocks_text(shapes)}" if shapes else ""
    text = f"{len(shapes):,} of {len(sweep):,} block shapes affected{listing}"
    about: dict[str, Any] = {"headline": text}
    if after is not None:
        about["sizes"] = {"before": outcomes_by_size(sweep), "after": outcomes_by_size(after)}
        about["ran"] = ran
    _show(f"<p {_VERBATIM}><b>{escape(text)}</b></p>", text, about)


def output_folder() -> Path:
    """Where a notebook may save files: beside its page under `redlab report`, else right here."""
    return Path(os.environ.get(FOLDER_VARIABLE, "."))


def note(text: str) -> None:
    """Show a remark in quiet type."""
    _show(f'<p {_VERBATIM} style="color:{QUIET_TEXT}">{escape(text)}</p>', text)


def table(frame: pd.DataFrame, name: str) -> None:
    """Show a table. `redlab report` also saves it as a CSV file of this name."""
    shown = readable(frame)
    html = shown.to_html(index=False, border=0, na_rep="", float_format="{:,.4g}".format)
    _show(_table_html(html), shown.to_string(index=False), csv_metadata(frame, name))


def chart(drawn: tuple[Figure, pd.DataFrame], name: str) -> None:
    """Show a figure. `redlab report` also saves the table behind it as a CSV file of this name."""
    figure, frame = drawn
    data, metadata = figure_output(figure)
    display(data, metadata=metadata | {METADATA_KEY: csv_metadata(frame, name)}, raw=True)


def listing(text: str, language: str = "text") -> None:
    """Show text as code, in a language that Pygments knows."""
    look = formatters.HtmlFormatter(
        style=CodeStyle, noclasses=True, nobackground=True, prestyles="white-space:pre-wrap"
    )
    html = highlight(text, lexers.get_lexer_by_name(language), look)
    _show(
        f'<div {_VERBATIM} style="border-left:4px solid #8884;padding-left:10px">{html}</div>', text
    )


def fold(summary: str, text: str) -> None:
    """Show long text that opens on a click."""
    _show(
        f"<details {_VERBATIM}><summary>{escape(summary)}</summary><pre>{escape(text)}</pre></details>",
        text,
    )


def _show(html: str, text: str, about: dict[str, Any] | None = None) -> None:
    metadata = {METADATA_KEY: about} if about else {}
    display({"text/html": html, "text/plain": printable(text)}, metadata=metadata, raw=True)


def _table_html(html: str) -> str:
    classes = "redlab-table tex2jax_ignore mathjax_ignore"
    return f'{_TABLE_STYLE}<div class="{classes}" style="overflow-x:auto">{html}</div>'
