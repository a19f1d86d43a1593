"""What a running notebook knows. IPython is never imported here, since checking must not load it."""

import ast
import linecache
import os
import re
import sys
from typing import Any

UNNUMBERED_CELL = "a notebook cell"

# A cell magic's source has no file. It is compiled under its cell's name, which then stays with the
# kernel and its reports in any process.
_CELL_NAME = re.compile(rf"Cell In\[\d+\]|{UNNUMBERED_CELL}")


def running_shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def is_cell(file: str) -> bool:
    is_python = os.path.basename(os.path.dirname(file)).startswith("ipykernel_")
    return is_python or bool(_CELL_NAME.fullmatch(file))


def cell_name(file: str) -> str | None:
    """The name of the cell whose Python code has this file name, as in "Cell In[3]"."""
    shell = running_shell()
    label = shell.compile.format_code_name(file) if shell else None
    return " ".join(label) if label else None


def cell_place(file: str, line: int) -> str:
    """Name a line of a cell as IPython's tracebacks do: "Cell In[3], line 5, in kernel".

    Of a Python cell, only the process that ran it knows the number and the text.
    """
    if _CELL_NAME.fullmatch(file):
        return f"{file}, line {line}"
    place = f"{cell_name(file) or UNNUMBERED_CELL}, line {line}"
    # A report's page shows no numbers, so there the function's name tells the cell.
    try:
        nodes = ast.walk(ast.parse("".join(linecache.getlines(file))))
    except SyntaxError:
        return place
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef))
    names = [f.name for f in functions if f.lineno <= line <= (f.end_lineno or 0)]
    return f"{place}, in {names[-1]}" if names else place
