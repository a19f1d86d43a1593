"""Watch the cells that a kernel runs, so that no result outlives its parameters or its kernel.

An error does not stop Run All. The front end sends every cell at once, and ipykernel aborts only
those that have reached it by then. The rest would run on the values that the last run left. So the
guard removes those values when the parameters cell starts, and refuses the notebook's cells until
the setup cell, which checks and parses the parameters, has run to its end.
"""

import ast
from collections.abc import Sequence
from typing import Any

from IPython.core.error import InputRejected

from redlab.errors import RedlabError
from redlab.views.live.code_cells import CodeCell
from redlab.views.live.given_parameters import GivenParameters
from redlab.views.live.result_ledger import NotebookCell, ResultLedger

_SAME_SETUP = 0.7  # the likeness from which a cell counts as an edit of the setup cell

_NOT_READ = "the parameters cell has run since these results were made; choose Run All"
PARAMETERS_FAILED = "the parameters cell failed; mend it, then choose Run All"
_SETUP_FAILED = "the parameters were not accepted; mend the error above, then choose Run All"
_KERNEL_FAILED = "a kernel's cell above failed; mend it, then choose Run All"
_OUT_OF_DATE = "there is no up-to-date {name!r}; mend any error above, then choose Run All"
_SET_ELSEWHERE = (
    "another cell has changed {name!r}; set it only in the parameters cell, then choose Run All"
)
NOT_SET = "the parameter {name!r} is not set; put it in the parameters cell, then choose Run All"


class OutOfDateError(RedlabError, InputRejected):
    """A cell was not run, since it would have shown the results of an earlier run."""


class ResultGuard:
    """Listens to one shell from the first run of a notebook's setup cell on."""

    def __init__(
        self,
        shell: Any,
        setup: CodeCell,
        given: GivenParameters,
        cells: Sequence[CodeCell],
        *,
        is_bundled: bool,
    ) -> None:
        """`cells` follow the setup cell. In a bundled notebook, any other is a reader's own."""
        self.given = given
        self.is_bundled = is_bundled
        self._shell = shell
        self._setup = setup
        self._results = ResultLedger(shell.user_ns, cells)
        self._parsed: set[str] = set()  # what the setup cell derives from the parameters
        self._objection = _SETUP_FAILED  # to every cell of the notebook, if there is one
        self._failed_kernel: NotebookCell | None = None
        # Of the cell that is running:
        self.running: CodeCell | None = setup
        self._cell: NotebookCell | None = None
        self._before = dict(shell.user_ns)
        self._refusal = ""
        self._results.remove(given.left_over, NOT_SET)
        self._forget_results()
        shell.events.register("pre_run_cell", self._start)
        shell.events.register("post_run_cell", self._finish)
        shell.ast_transformers.append(self)

    def close(self) -> None:
        """Stop listening, since the kernel has gone on to another notebook."""
        self._shell.events.unregister("pre_run_cell", self._start)
        self._shell.events.unregister("post_run_cell", self._finish)
        self._shell.ast_transformers.remove(self)

    def is_own_setup(self, code: CodeCell) -> bool:
        """Whether this is the setup cell, which may have been edited."""
        if code.id and code.id == self._setup.id:
            return True
        # The call may have been commented out.
        has_call = "reject_unknown_parameters" in code.source
        return has_call and code.likeness(self._setup) >= _SAME_SETUP

    def visit(self, tree: ast.Module) -> ast.Module:
        """IPython calls this before it runs a cell. Only here can the cell be refused."""
        if self.running and self._refusal:
            raise OutOfDateError(f"not run: {self._refusal}")
        return tree

    def _start(self, info: Any) -> None:
        code = CodeCell(info.raw_cell, info.cell_id, _tags_of(self._shell))
        self.running = code
        self._cell = None
        self._refusal = ""
        if self.is_own_setup(code):
            self._start_setup(code)
        elif not code.is_setup:
            self._start_other(code)
        self._before = dict(self._shell.user_ns)

    def _start_setup(self, code: CodeCell) -> None:
        self._setup = code
        self._objection = _SETUP_FAILED
        self._results.remove(self.given.settle(), NOT_SET)
        self._forget_results()

    def _start_other(self, code: CodeCell) -> None:
        self._cell = self._results.find(code)
        derived = self._results.names | self._parsed
        if not self._cell and self.given.is_parameters_cell(code, derived):
            self._objection = _NOT_READ
            self._results.remove(self.given.begin(code), NOT_SET)
            self._forget_results(keep_parameters=False)
            return
        if not self._cell and not code.id:
            self._cell = self._results.find_edited(code)
        self._refusal = self._reason_to_refuse(code, self._cell)

    def _forget_results(self, keep_parameters: bool = True) -> None:
        # A later cell may reuse the name of a parameter, or of a helper beside them.
        keep = self.given.names if keep_parameters else set()
        self._results.remove(self._parsed - self.given.names, _OUT_OF_DATE)
        self._results.remove_all(_OUT_OF_DATE, keep | self._setup.imported)
        self._failed_kernel = None

    def _reason_to_refuse(self, code: CodeCell, cell: NotebookCell | None) -> str:
        # A magic may set a name that a later line of its cell reads.
        own = cell.names - cell.code.bound if cell else set()
        missing = [
            self._results.removed[name]
            for name in code.needed
            if name in self._results.removed and name not in self._shell.user_ns
            if name not in own
        ]
        shows_results = "page" in code.needed or bool(cell and (code.needed or cell.defines_kernel))
        # Of a notebook that is not ours, a cell that has never run may be unknown.
        lacks_name = not self.is_bundled and not self._shell.user_ns.keys() >= set(code.needed)
        if self._objection and (missing or shows_results or lacks_name):
            return self._objection
        if self._failed_kernel and (missing or shows_results):
            order = self._results.cells
            if not cell or order.index(cell) > order.index(self._failed_kernel):
                return _KERNEL_FAILED
        return missing[0] if missing else ""

    def _finish(self, result: Any) -> None:
        code = self.running
        self.running = None
        before = self._before
        self._before = {}
        if code is None or self._refusal:  # an empty cell has no start
            return
        has_failed = result is None or not result.success
        changed = {
            name
            for name, value in self._shell.user_ns.items()
            if name not in before or before[name] is not value
            if not name.startswith("_") and name not in code.imported
        }
        if not has_failed:
            # What a cell sets only under a condition is now unset, as in a new kernel.
            for name in code.bound:
                self._results.removed.pop(name, None)
        if code is self._setup:
            self._finish_setup(code.bound | changed, has_failed)
        elif code is self.given.cell:
            self.given.has_failed = has_failed
            self._objection = PARAMETERS_FAILED if has_failed else _NOT_READ
        else:
            self._finish_other(code, changed, has_failed)

    def _finish_setup(self, names: set[str], has_failed: bool) -> None:
        self._parsed |= names
        if not has_failed:
            self._objection = ""
            self.given.accept()

    def _finish_other(self, code: CodeCell, changed: set[str], has_failed: bool) -> None:
        cell = self._cell
        if not cell:
            self.given.note(code, has_failed)
            if not self.is_bundled:
                cell = self._adopt(code)
            elif not self._objection and (names := changed & self.given.parameters):
                self._objection = _SET_ELSEWHERE.format(name=min(names))
        if not cell:
            return
        keep = self.given.names | self._setup.imported
        if has_failed:
            self._results.remove_dependents(cell, _OUT_OF_DATE, keep)
            self._results.remove((cell.names | changed) - keep, _OUT_OF_DATE)
            if cell.defines_kernel:
                self._failed_kernel = cell
            return
        # Without an id, a similar cell may be the next one of a notebook that runs in order.
        is_surely_same = code.id or (self.is_bundled and cell.defines_kernel)
        if is_surely_same and code.source.strip() != cell.code.source.strip():
            self._results.remove_dependents(cell, _OUT_OF_DATE, keep | changed)
        self._results.record(cell, code, code.bound | changed)
        if cell is self._failed_kernel:
            self._failed_kernel = None

    def _adopt(self, code: CodeCell) -> NotebookCell | None:
        """Count a cell as the notebook's if it defines a kernel, or computes from a parameter."""
        sources = self.given.parameters | self._parsed | self._results.names
        if self._objection or not (code.defines_kernel or code.used & sources):
            return None
        return self._results.add(code)


def _tags_of(shell: Any) -> tuple[str, ...]:
    """The tags of the running cell, which JupyterLab puts in the request's metadata."""
    request = getattr(shell, "parent_header", None) or {}
    return tuple(request.get("metadata", {}).get("tags") or ())
