"""Which of a notebook's code cells a page shows, and which it folds."""

import ast
from typing import Any

from bs4 import BeautifulSoup
from IPython.core.inputtransformer2 import TransformerManager
from markupsafe import Markup

_SHOWN_TAGS = {"show", "kernel"}
_PARAMETER_TAGS = {"parameters", "injected-parameters"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_PICTURES = "img, svg, canvas, iframe, video, audio"


def is_folded(cell: Any) -> bool:
    """Whether a code cell only sets the notebook up or lays out its page. The first rule decides."""
    tags = set(cell.metadata.get("tags", ()))
    if tags & _SHOWN_TAGS:
        return False
    if tags & _PARAMETER_TAGS or cell.metadata.get("jupyter", {}).get("source_hidden"):
        return True
    if cell.source.lstrip().startswith("%%"):
        return False
    try:
        tree = ast.parse(TransformerManager().transform_cell(cell.source))
    except (SyntaxError, ValueError):
        return False
    nodes = list(ast.walk(tree))
    owners = {_owner(node.func) for node in nodes if isinstance(node, ast.Call)}
    if "redlab" in owners or any(isinstance(node, _DEFINITIONS) for node in nodes):
        return False
    only_imports = all(isinstance(statement, _IMPORTS) for statement in tree.body)
    return only_imports or bool(owners & {"page", "measured"})


def set_aside(body: BeautifulSoup) -> list[Markup]:
    """Take out the folded cells that show nothing, and return their code for the end of the page."""
    sources = []
    for cell in body.select(".code_cell:has(> .folded)"):
        output = cell.select_one(".output_wrapper")
        if output and (output.get_text().strip() or output.select_one(_PICTURES)):
            continue
        folded = cell.select(".folded")[0].extract()
        source = folded.select(".source")[0]
        if source.get_text().strip():
            sources.append(Markup(str(source)))
        if not cell.select_one("script, style"):
            cell.decompose()
    return sources


def _owner(function: ast.expr) -> str:
    """The `a` of a call of `a.b` or `a.b.c`."""
    while isinstance(function, ast.Attribute):
        function = function.value
        if isinstance(function, ast.Name):
            return function.id
    return ""
