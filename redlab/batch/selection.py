"""Find the notebooks to run, and share the parameters out among them."""

import ast
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from redlab._support.bundle import NOTEBOOKS
from redlab._support.source_text import read_text
from redlab.batch.values import Written
from redlab.errors import RedlabError
from redlab.model.typed_input import suggestion
from redlab.views.parameter_cells import assigned_names


@dataclass
class Task:
    """A notebook to run, with its parameters."""

    path: Path
    notebook: Any
    parameters: dict[str, Any]
    defaults: dict[str, str]  # as source text

    @property
    def name(self) -> str:
        return self.path.stem


def bundled_notebooks() -> list[Path]:
    return sorted(NOTEBOOKS.glob("*.ipynb"))


def copy_notebooks(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy the bundled notebooks. Returns the files written, and those that were there already."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = [folder / path.name for path in bundled_notebooks() if (folder / path.name).exists()]
    new = [path for path in bundled_notebooks() if folder / path.name not in kept]
    return [Path(shutil.copyfile(path, folder / path.name)) for path in new], kept


def select(names: Sequence[str], parameters: Mapping[str, Any]) -> list[Task]:
    """A task for each named notebook, or for all bundled ones, with the parameters that it declares.

    A parameter that no notebook declares is an error.
    """
    paths = [path for name in names for path in _find(name)] or bundled_notebooks()
    tasks: list[Task] = []
    known: set[str] = set()
    for path in dict.fromkeys(path.resolve() for path in paths):
        notebook = _read(path)
        cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())]
        try:
            declared = {n: text for cell in cells for n, text in _defaults(cell.source).items()}
        except SyntaxError as error:
            raise RedlabError(
                f"the parameters cell of {path} is not plain Python: {error}"
            ) from None
        known |= declared.keys()
        if path.stem == "index" or any(task.name == path.stem for task in tasks):
            raise RedlabError(f"two pages would be named {path.stem}.html; rename {path}")
        given = {n: _value(v, declared[n]) for n, v in parameters.items() if n in declared}
        tasks.append(Task(path, notebook, given, declared))
    for name in parameters.keys() - known:
        choices = ", ".join(sorted(known)) or "none"
        raise RedlabError(
            f"unknown parameter {name!r}{suggestion(name, known)}; the notebooks take {choices}"
        )
    return tasks


def _defaults(source: str) -> dict[str, str]:
    """Each name that a cell of parameters sets, with its default as source text if it has a plain one.

    `papermill.inspect_notebook` passes over a line with two equals signs, such as `a = "f32[n]=0"`.
    """
    defaults = dict.fromkeys(assigned_names(source), "")
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ):
                defaults[name] = ast.unparse(value)
    return defaults


def _value(given: Any, default: str) -> Any:
    if not isinstance(given, Written):
        return given
    try:
        return given.read_like(ast.literal_eval(default))
    except (ValueError, SyntaxError, TypeError):  # the default is computed
        return given.read_like(None)


def _find(name: str) -> list[Path]:
    path = Path(name)
    if path.is_file():
        return [path]
    if path.is_dir() and (inside := sorted(path.glob("*.ipynb"))):
        return inside
    wanted = name.removesuffix(".ipynb").replace("-", "_")
    for bundled in bundled_notebooks():
        if wanted in (bundled.stem, *bundled.stem.split("_", 1)):
            return [bundled]
    stems = ", ".join(bundled.stem for bundled in bundled_notebooks())
    raise RedlabError(f"no such notebook: {name}; give a path, or one of {stems}")


def _read(path: Path) -> Any:
    text = read_text(path)
    try:
        return nbformat.reads(text, as_version=4)
    except Exception as error:  # nbformat raises several unrelated kinds for a broken file
        raise RedlabError(f"{path} is not a notebook: {str(error)[:200]}") from None
