"""What a running notebook knows. IPython is never imported here, since checking must not load it."""

import ast
import linecache
import os
import sys
from typing import Any


def running_shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def is_cell(file: str) -> bool:
    return os.path.basename(os.path.dirname(file)).startswith("ipykernel_")


def cell_place(file: str, line: int) -> str:
    """Name a line of a cell as IPython's tracebacks do: "Cell In[3], line 5, in kernel".

    Only the process that ran the cell knows its number and its text.
    """
    shell = running_shell()
    label = shell.compile.format_code_name(file) if shell else None
    place = f"{' '.join(label) if label else 'a notebook cell'}, line {line}"
    # A report's page shows no numbers, so there the function's name tells the cell.
    try:
        nodes = ast.walk(ast.parse("".join(linecache.getlines(file))))
    except SyntaxError:
        return place
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef))
    names = [f.name for f in functions if f.lineno <= line <= (f.end_lineno or 0)]
    return f"{place}, in {names[-1]}" if names else place
