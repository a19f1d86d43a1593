"""Run one notebook in a process of its own: python -m redlab.batch.execute IN OUT PARAMETERS"""

import os
import pickle
import sys
import threading
from pathlib import Path

import papermill
from jupyter_client.manager import AsyncKernelManager

from redlab.batch.processes import kill_descendants


class OwnPython(AsyncKernelManager):
    """Starts the kernel with this interpreter, which has redlab, whatever kernels are installed."""

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        return [sys.executable, "-m", "ipykernel_launcher", "-f", self.connection_file]


def _end_with_parent() -> None:
    """Wait for the parent to end, and then end this process and its descendants.

    The parent holds the other end of standard input and writes nothing, so a read returns only
    then.
    """
    os.read(sys.stdin.fileno(), 1)
    kill_descendants(os.getpid())
    os._exit(1)


def main(source: str, target: str, parameters: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ["TQDM_DISABLE"] = "1"  # a finished page has no use for progress bars
    papermill.execute_notebook(
        source,
        target,
        pickle.loads(Path(parameters).read_bytes()),
        kernel_name="python3",
        language="python",
        progress_bar=False,
        kernel_manager_class=OwnPython,
        shutdown_kernel="immediate",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
