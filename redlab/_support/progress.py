"""A progress bar that leaves nothing behind: on a terminal, in a notebook, and nowhere else."""

import contextlib
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from redlab._support.notebook import running_shell
from redlab._support.terminal import printable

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


def progress_bar(total: int | None, label: str, **options: Any) -> Any:
    from tqdm import tqdm  # only now, since most checks end before they would show one

    shell = running_shell()
    where: dict[str, Any] = {"disable": None}  # off unless stderr is a terminal
    if hasattr(shell, "kernel"):
        where = {"file": _CellOutput(shell), "mininterval": 0.5, "position": 0}
    return tqdm(total=total, desc=label, delay=DELAY, leave=False, **where, **options)


@contextlib.contextmanager
def showing_time(label: str, quiet_seconds: float = DELAY) -> Iterator[Any]:
    """Say what is taking long, with a clock that runs. A log gets one line, after `quiet_seconds`."""
    has_ended = threading.Event()
    bar = progress_bar(
        None, f"redlab: {label}", bar_format="{desc}{postfix} [{elapsed}]", miniters=0
    )

    def tick() -> None:
        if bar.disable and not has_ended.wait(quiet_seconds):
            print(printable(f"redlab: {label}"), file=sys.stderr, flush=True)
        while not has_ended.wait(DELAY):
            bar.update()

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield bar
    finally:
        has_ended.set()
        clock.join()
        bar.close()


@contextlib.contextmanager
def showing_steps(label: str, steps: Sequence[str]) -> Iterator[Callable[[str], None]]:
    """Like `showing_time`, for work in steps. Call what it yields as each of them begins."""
    with showing_time(label) as bar:
        yield lambda step: bar.set_postfix_str(
            f"step {steps.index(step) + 1} of {len(steps)}: {step}", refresh=False
        )
