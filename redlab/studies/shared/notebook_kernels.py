"""Load the kernels that a bundled notebook defines, which have no other copy.

The cells tagged "kernel" import what they need, and read only the notebook's parameters. This needs
no Jupyter, since `make gpu` runs where there may be none.
"""

import json
import linecache
from typing import Any

from redlab._support.bundle import NOTEBOOKS

TAG = "kernel"


def run_kernel_cells(notebook: str, **parameters: Any) -> dict[str, Any]:
    """Run a notebook's kernel cells with these parameters, and return the names that they set."""
    path = NOTEBOOKS / f"{notebook}.ipynb"
    names = {"__name__": notebook, **parameters}
    cells = json.loads(path.read_bytes())["cells"]
    tagged = [cell for cell in cells if TAG in cell["metadata"].get("tags", ())]
    # As one text, so that a line's number tells the cells apart.
    text = "\n\n\n".join("".join(cell["source"]) for cell in tagged) + "\n"
    file = f"<kernels of {notebook}>"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    exec(compile(text, file, "exec"), names)
    return names
