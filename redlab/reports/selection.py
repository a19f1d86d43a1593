"""Find the notebooks to run, and share the parameters out among them."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import yaml

from redlab.bundle import NOTEBOOKS
from redlab.errors import RedlabError
from redlab.parameters import suggestion
from redlab.sources import read_text
from redlab.views.page import assigned_names


@dataclass
class Task:
    path: Path
    notebook: Any
    parameters: dict[str, Any]

    @property
    def name(self) -> str:
        return self.path.stem


def bundled_notebooks() -> list[Path]:
    return sorted(NOTEBOOKS.glob("*.ipynb"))


def copy_notebooks(folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files written, and those left alone because they were there already."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = [folder / path.name for path in bundled_notebooks() if (folder / path.name).exists()]
    new = [path for path in bundled_notebooks() if folder / path.name not in kept]
    return [Path(shutil.copyfile(path, folder / path.name)) for path in new], kept


def read_parameters(files: Sequence[Path], pairs: Sequence[Sequence[str]]) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for file in files:
        try:
            content = yaml.safe_load(read_text(file))
        except yaml.YAMLError as error:
            raise RedlabError(f"{file} is not valid YAML: {error}") from None
        if not isinstance(content, dict | None):
            raise RedlabError(f"{file} must hold names and values, as in `dtype: int32`")
        parameters |= {str(name): value for name, value in (content or {}).items()}
    return parameters | {name: _typed(value) for name, value in pairs}


def select(names: Sequence[str], parameters: Mapping[str, Any]) -> list[Task]:
    """Each notebook gets the parameters that it declares. One that none declares is an error."""
    paths = [path for name in names for path in _find(name)] or bundled_notebooks()
    tasks: list[Task] = []
    known: set[str] = set()
    for path in dict.fromkeys(path.resolve() for path in paths):
        notebook = _read(path)
        cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())]
        try:
            declared = {name for cell in cells for name in assigned_names(cell.source)}
        except SyntaxError as error:
            raise RedlabError(
                f"the parameters cell of {path} is not plain Python: {error}"
            ) from None
        known |= declared
        if path.stem == "index" or any(task.name == path.stem for task in tasks):
            raise RedlabError(f"two pages would be named {path.stem}.html; rename {path}")
        tasks.append(Task(path, notebook, {n: v for n, v in parameters.items() if n in declared}))
    for name in parameters.keys() - known:
        choices = ", ".join(sorted(known)) or "none"
        raise RedlabError(
            f"unknown parameter {name!r}{suggestion(name, known)}; the notebooks take {choices}"
        )
    return tasks


def _typed(text: str) -> Any:
    """As papermill's own -p reads a value."""
    for convert in ({"True": True, "False": False, "None": None}.__getitem__, int, float):
        try:
            return convert(text)
        except (KeyError, ValueError):
            continue
    return text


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
