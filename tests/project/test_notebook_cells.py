"""The notebooks use only names that the manual documents, in cells that a reader could type."""

import ast
import re
import runpy

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager

from redlab.batch.selection import bundled_notebooks
from tests.project.pages import DOCS

GENERATOR = runpy.run_path(str(DOCS / "generate_api.py"))
MODULES = GENERATOR["MODULES"]
DOCUMENTED = {f"{m}.{name}" for m in MODULES for name in GENERATOR["public_names"](m)}
MOST_LINES = 30  # of a code cell

each_notebook = pytest.mark.parametrize("path", bundled_notebooks(), ids=lambda path: path.stem)


def code_of(path):
    cells = nbformat.read(path, as_version=4).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


def parsed(sources):
    return ast.parse("\n".join(map(TransformerManager().transform_cell, sources)))


def undocumented_names(sources):
    """What the cells import from redlab, or take from one of its modules, and no page shows."""
    nodes = list(ast.walk(parsed(sources)))
    meanings = {}
    used = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                used.add(alias.name)
                meanings[alias.asname or alias.name] = alias.name
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                used.add(f"{node.module}.{alias.name}")
                meanings[alias.asname or alias.name] = f"{node.module}.{alias.name}"
    for node in nodes:
        if isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            if meanings.get(owner, owner) in MODULES:
                used.add(f"{meanings.get(owner, owner)}.{node.attr}")
    ours = {name for name in used if re.match(r"redlab\b", name)}
    return sorted(ours - DOCUMENTED - set(MODULES))


@each_notebook
def test_cells_use_only_documented_names(path):
    assert undocumented_names(code_of(path)) == []


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("from redlab._support.bundle import DATA", "redlab._support.bundle.DATA"),
        ("import redlab.runtime.launching as launching", "redlab.runtime.launching"),
        ("from redlab.views import style", "redlab.views.style"),
        ("from redlab.views import page as p\np.METADATA_KEY", "redlab.views.page.METADATA_KEY"),
        ("import redlab\nredlab.runtime.launching.check", "redlab.runtime"),
    ],
)
def test_an_undocumented_name_is_noticed(source, name):
    assert undocumented_names([source]) == [name]


@each_notebook
def test_cells_are_short_and_have_one_assignment_a_line(path):
    sources = code_of(path)
    assert max(len(source.splitlines()) for source in sources) <= MOST_LINES
    packed = [
        ast.unparse(node)
        for node in ast.walk(parsed(sources))
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)
        if isinstance(node.value, ast.Tuple | ast.GeneratorExp)
    ]
    assert packed == []
