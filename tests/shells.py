"""An IPython shell in this process, which runs cells as a notebook's kernel does."""

import contextlib
import sys
from dataclasses import dataclass

from ipykernel.compiler import XCachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config


@dataclass
class Ran:
    name: str  # as in "Cell In[3]"
    text: str  # all that the cell printed and displayed
    error: BaseException | None


class Notebook:
    def __init__(self, shell):
        self.shell = shell
        self.names = shell.user_ns

    def attempt(self, source, cell_id=None):
        with capture_output() as captured:
            result = self.shell.run_cell(source, store_history=True, cell_id=cell_id)
        shown = [output.data.get("text/plain", "") for output in captured.outputs]
        text = captured.stdout + "\n".join(shown)
        error = result.error_before_exec or result.error_in_exec
        return Ran(f"Cell In[{result.execution_count}]", text, error)

    def run(self, source, cell_id=None):
        ran = self.attempt(source, cell_id)
        assert ran.error is None, ran.text
        return ran


@contextlib.contextmanager
def open_notebook():
    main = sys.modules["__main__"]
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, compiler_class=XCachingCompiler)
    try:
        yield Notebook(shell)
    finally:
        shell.cleanup()
        InteractiveShell.clear_instance()
        sys.modules["__main__"] = main


def hide_llvm(monkeypatch, folder):
    """Make this a machine with only pip's packages."""
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr("redlab.compilers.mlir.front_end._FOLDERS", ())
    monkeypatch.setattr("redlab.compilers.openmp.toolchain._FOLDERS", ())
    for tool in ("MLIR_OPT", "CLANG", "FLANG"):
        monkeypatch.delenv(f"REDLAB_{tool}", raising=False)
