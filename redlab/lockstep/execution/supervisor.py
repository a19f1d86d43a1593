"""Watch over a running launch: stop it when asked to, and show how far a long one has come."""

import threading
import time
from concurrent.futures import CancelledError
from typing import Any

from redlab._support.parallel import is_one_of_many
from redlab._support.progress import progress_bar

QUIET_SECONDS = 1.0  # and the bar has a delay of its own


class Supervisor:
    def __init__(self, name: str, blocks: int, stop: threading.Event | None) -> None:
        self._name = name
        self._blocks = blocks
        self._stop = stop
        self._started = time.monotonic()
        self._bar: Any = None

    def look(self, blocks_done: int) -> None:
        """Raise CancelledError if the launch is to stop. Only the launch's own thread calls this."""
        if self._stop is not None and self._stop.is_set():
            raise CancelledError
        if self._bar is not None:
            self._bar.update(blocks_done - self._bar.n)  # which goes back for another run
        elif time.monotonic() - self._started > QUIET_SECONDS and not is_one_of_many():
            label = f"redlab: checking {self._name:.40}"
            self._bar = progress_bar(
                self._blocks, label, initial=blocks_done, unit=" blocks", miniters=0
            )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
