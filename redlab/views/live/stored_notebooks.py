"""Find the notebook that a kernel is running, of which the kernel sees only one cell at a time."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from redlab._support.bundle import NOTEBOOKS
from redlab.views.live.code_cells import CodeCell

_SAME_SETUP = 0.9  # the likeness from which a setup cell counts as that of a stored notebook


@dataclass(frozen=True)
class StoredNotebook:
    """A notebook's code as a file has it."""

    parameters: list[str]
    setup: CodeCell
    later: list[CodeCell]


def bundled_original(setup: CodeCell) -> StoredNotebook | None:
    """The bundled notebook that has this setup cell, whatever its copy is now called."""
    notebooks = filter(None, map(_read, sorted(NOTEBOOKS.glob("*.ipynb"))))
    by_setup = {notebook.setup.source.strip(): notebook for notebook in notebooks}
    if exact := by_setup.get(setup.source.strip()):
        return exact
    best = max(by_setup.values(), key=lambda other: setup.likeness(other.setup), default=None)
    return best if best and setup.likeness(best.setup) >= _SAME_SETUP else None


def saved_original(setup: CodeCell, namespace: Mapping[str, Any]) -> StoredNotebook | None:
    """The running notebook as it was last saved, if Jupyter's server or VS Code names its file."""
    path = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    saved = _read(Path(path)) if path else None
    # A kernel that another notebook has started inherits that notebook's name.
    return saved if saved and setup.likeness(saved.setup) >= _SAME_SETUP else None


def _read(path: Path) -> StoredNotebook | None:
    try:
        cells = [
            CodeCell("".join(c["source"]), c.get("id"), tuple(c["metadata"].get("tags", ())))
            for c in json.loads(path.read_bytes())["cells"]
            if c["cell_type"] == "code"
        ]
        start = [cell.is_setup for cell in cells].index(True)
    except (OSError, ValueError, KeyError, TypeError):
        return None  # it was renamed, or is no notebook with parameters
    parameters = [name for cell in cells[:start] for name in cell.assigned]
    return StoredNotebook(parameters, cells[start], cells[start + 1 :])
