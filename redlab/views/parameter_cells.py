"""Find a misspelt parameter, which a notebook would otherwise ignore.

`history` is the source of each cell that the kernel has run, ending with the current one.
"""

import ast
import builtins
import os
import symtable
from collections.abc import Iterable, Sequence
from pathlib import Path

import nbformat
from IPython import get_ipython
from IPython.core.inputtransformer2 import TransformerManager

from redlab.errors import RedlabError
from redlab.model.typed_input import suggestion


def check_parameters() -> None:
    """Raise if the running notebook was given a parameter that it lacks."""
    shell = get_ipython()
    history = shell.user_ns.get("In", [])[1:] if shell else []
    notebook = os.environ.get("JPY_SESSION_NAME")  # Jupyter's server names the file here
    check_injected(history)
    if notebook and history:
        check_edited(history, Path(notebook))


def assigned_names(source: str) -> list[str]:
    """The names that a cell of parameters sets."""
    return _names(ast.parse(source), ast.Store)


def check_injected(history: Sequence[str]) -> None:
    """Raise if papermill was given a name that the notebook lacks. Papermill itself only warns."""
    if len(history) > 1 and history[1].startswith("# Parameters\n"):
        given = [name for name in assigned_names(history[1]) if not name.startswith("PAPERMILL_")]
        if known := assigned_names(history[0]):
            _require_known(given, known)


def check_edited(history: Sequence[str], path: Path) -> None:
    """Raise if a cell of parameters that was edited in JupyterLab sets an unknown name.

    The edited cell cannot tell which names are right. The saved notebook can: its parameters are
    the names that it reads before it sets them.
    """
    try:
        saved = nbformat.read(path, as_version=4).cells
        cells = [cell.source.strip() for cell in saved if cell.cell_type == "code"]
        start = cells.index(history[-1].strip())
    except (OSError, ValueError):
        return  # it was renamed, or this cell has changed since it was saved
    known = _read_before_set(cells[start:])
    for source in reversed(history):
        if source == history[-1]:
            continue
        if not _only_sets_values(source):
            return
        tree = ast.parse(source)
        given = _names(tree, ast.Store)
        _require_known([name for name in given if name not in _names(tree, ast.Load)], known)
        if set(given) & set(known):
            return


def _require_known(given: Iterable[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            hint = suggestion(name, known)
            raise RedlabError(
                f"unknown parameter {name!r}{hint}; this notebook takes {', '.join(known)}"
            )


def _names(tree: ast.AST, context: type) -> list[str]:
    return [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, context)]


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(TransformerManager().transform_cell(source)).body
    except SyntaxError:
        return []


def _only_sets_values(source: str) -> bool:
    """Whether a cell looks like one of parameters: assignments that need no other cell."""
    statements = _statements(source)
    if not statements or not all(isinstance(s, ast.Assign | ast.AnnAssign) for s in statements):
        return False
    tree = ast.Module(statements, [])
    needed = set(_names(tree, ast.Load)) - set(_names(tree, ast.Store))
    return "get_ipython" not in needed and needed <= vars(builtins).keys()


def _read_before_set(cells: Iterable[str]) -> list[str]:
    read: list[str] = []
    bound = set(vars(builtins)) | {"get_ipython"}
    for statement in (statement for cell in cells for statement in _statements(cell)):
        scope = symtable.symtable(ast.unparse(statement), "<cell>", "exec")
        assigned = {s.get_name() for s in scope.get_symbols() if s.is_local()}
        # A loop or a function sets its own names before it reads them; `a = f(a)` does not.
        own = assigned if hasattr(statement, "body") else set()
        read += [name for name in _globals_read(scope) if name not in bound | own]
        bound |= assigned
    return sorted(set(read))


def _globals_read(scope: symtable.SymbolTable) -> list[str]:
    here = [s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()]
    return here + [name for child in scope.get_children() for name in _globals_read(child)]
