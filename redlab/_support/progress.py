"""A progress bar that leaves nothing behind: on a terminal, in a notebook, and nowhere else."""

import uuid
from typing import Any

from tqdm import tqdm

from redlab._support.notebook import running_shell

DELAY = 1.0  # seconds before a bar shows


class _CellOutput:
    """A line of a cell's output for tqdm to write to. JupyterLab paints stderr red, even if blank."""

    encoding = "utf-8"

    def __init__(self, shell: Any) -> None:
        self._publish = shell.display_pub.publish
        self._name = {"display_id": uuid.uuid4().hex}
        self._is_shown = False

    def write(self, text: str) -> None:
        text = text.strip()
        if text or self._is_shown:
            self._publish({"text/plain": text}, transient=self._name, update=self._is_shown)
            self._is_shown = True


def progress_bar(total: int, label: str) -> Any:
    shell = running_shell()
    where: dict[str, Any] = {"disable": None}  # off unless stderr is a terminal
    if hasattr(shell, "kernel"):
        where = {"file": _CellOutput(shell), "mininterval": 0.5, "position": 0}
    return tqdm(total=total, desc=label, delay=DELAY, leave=False, **where)
