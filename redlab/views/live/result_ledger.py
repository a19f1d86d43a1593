"""Remove a notebook's results from its namespace once they are out of date."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from redlab.views.live.code_cells import CodeCell

_EDITED = 0.7  # the likeness from which a cell without an id counts as an edit of another


@dataclass(eq=False)
class NotebookCell:
    """One of the notebook's own cells, as it last ran, and the names that it sets."""

    code: CodeCell
    names: set[str]
    defines_kernel: bool


class ResultLedger:
    """The cells after the setup cell, and what each has set. A reader's scratch cells are not here.

    Attributes:
        cells: In the notebook's order.
        removed: For each name that was removed, what to tell a cell that reads it.
    """

    def __init__(self, namespace: dict[str, Any], cells: Iterable[CodeCell]) -> None:
        self.cells = [NotebookCell(c, set(c.bound), c.defines_kernel) for c in cells]
        self.removed: dict[str, str] = {}
        self._namespace = namespace
        self._ran: set[NotebookCell] = set()  # those whose results are up to date

    @property
    def names(self) -> set[str]:
        return {name for cell in self.cells for name in cell.names}

    def find(self, code: CodeCell) -> NotebookCell | None:
        """The cell that has this id or this source."""
        same_id = [cell for cell in self.cells if code.id and cell.code.id == code.id]
        same_text = [cell for cell in self.cells if cell.code.source.strip() == code.source.strip()]
        # Two cells may have the same source.
        same_text.sort(key=lambda cell: cell in self._ran)
        return next(iter(same_id + same_text), None)

    def find_edited(self, code: CodeCell) -> NotebookCell | None:
        """The cell of which this is probably an edit, for a front end that sends no ids."""
        cells = [cell for cell in self.cells if not code.bound or code.bound & cell.names]
        best = max(cells, key=lambda cell: code.likeness(cell.code), default=None)
        if best is None:
            return None
        is_same_kernel = code.bound and code.defines_kernel and best.defines_kernel
        return best if is_same_kernel or code.likeness(best.code) >= _EDITED else None

    def add(self, code: CodeCell) -> NotebookCell:
        self.cells.append(NotebookCell(code, set(), code.defines_kernel))
        return self.cells[-1]

    def record(self, cell: NotebookCell, code: CodeCell, names: set[str]) -> None:
        """Note that a cell has run to its end."""
        cell.code = code
        cell.names |= names
        self._ran.add(cell)

    def remove(self, names: Iterable[str], advice: str) -> None:
        """`advice` may have `{name}` in it."""
        for name in names:
            self._namespace.pop(name, None)
            self.removed[name] = advice.format(name=name)

    def remove_all(self, advice: str, keep: Iterable[str] = ()) -> None:
        self.remove(self.names - set(keep), advice)
        self._ran.clear()

    def remove_dependents(self, cell: NotebookCell, advice: str, keep: Iterable[str]) -> None:
        """Remove what later cells have computed from a cell's names, directly or not."""
        tainted = set(cell.names)
        for later in self.cells[self.cells.index(cell) + 1 :]:
            if later in self._ran and later.code.used & tainted:
                tainted |= later.names
                self.remove(later.names - set(keep), advice)
                self._ran.remove(later)
