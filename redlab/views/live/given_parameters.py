"""Tell which of the cells that a kernel has run gave the notebook its parameters."""

import difflib
from collections.abc import Collection, Iterable, Sequence

from redlab.views.live.code_cells import CodeCell

_MISSPELT = 0.75  # difflib's ratio for two letters swapped in four
_EDITED = 0.8  # the likeness from which a cell counts as an edit of the parameters cell


def meant_by(name: str, parameters: Iterable[str]) -> str | None:
    """The parameter of which a name is a misspelling or the beginning, if there is one."""
    spellings = {parameter.lower(): parameter for parameter in parameters}
    close = difflib.get_close_matches(name.lower(), spellings, 1, _MISSPELT)
    close += [other for other in spellings if len(name) > 1 and other.startswith(name.lower())]
    return spellings[close[0]] if close else None


def is_injected(cell: CodeCell) -> bool:
    """Whether papermill wrote the cell."""
    return cell.source.startswith("# Parameters\n") and "parameters" not in cell.tags


class GivenParameters:
    """The parameters cell as it last ran, and the cells between it and the setup cell.

    Attributes:
        declared: The notebook's parameters, as far as they are known.
        cell: The parameters cell.
        has_failed: Whether that raised an error.
        after: Other cells that may set parameters, such as papermill's.
    """

    def __init__(self, declared: Sequence[str], history: Sequence[CodeCell]) -> None:
        """`history` has the cells that ran before the setup cell."""
        self.declared = list(declared)
        written = [n for n, cell in enumerate(history) if n == 0 or not is_injected(cell)]
        shares = {n: self._share_set_by(history[n]) for n in written}
        # The cell may have run several times, and lost a line in between.
        start = max((n for n in written if shares[n] >= max(shares.values()) / 2), default=0)
        self.cell = history[start] if history else CodeCell("")
        self.has_failed = False
        self.after = list(history[start + 1 :])
        self._earlier = {name for cell in history[:start] for name in cell.assigned}
        self._last_has_failed = False
        self._is_fresh = True  # the setup cell has not run since the parameters cell

    @property
    def parameters(self) -> set[str]:
        return set(self.declared)

    @property
    def names(self) -> set[str]:
        """The parameters, and any helpers that their cell sets."""
        return self.parameters | self.cell.bound

    @property
    def left_over(self) -> set[str]:
        """The parameters that only a cell before the first run of the notebook has set."""
        return (self._earlier & self.parameters).difference(
            *(cell.bound for cell in [self.cell, *self.after])
        )

    def is_parameters_cell(self, code: CodeCell, results: Collection[str]) -> bool:
        if "parameters" in code.tags or (code.id and code.id == self.cell.id):
            return True
        if "parameters" in self.cell.tags or (is_injected(code) and not is_injected(self.cell)):
            return False
        if any(name in results or name in self.declared for name in code.needed):
            return False
        sets_most = len(self.parameters.intersection(code.assigned)) > len(self.declared) / 2
        return sets_most or code.likeness(self.cell) >= _EDITED

    def begin(self, code: CodeCell) -> set[str]:
        """Take a new run of the parameters cell. Returns the names whose values are now void."""
        void = self.names
        self.cell = code
        self.has_failed = False
        self.after = []
        self._is_fresh = True
        return void

    def note(self, code: CodeCell, has_failed: bool) -> None:
        """Take a cell that has run, and is not known to be one of the notebook's."""
        self.after = [*self.after, code] if self._is_fresh else [code]
        self._last_has_failed = has_failed

    def settle(self) -> set[str]:
        """The setup cell begins. Returns the names whose values are void.

        Without an id, a parameters cell that has lost half its lines is known only by its place.
        """
        void: set[str] = set()
        last = self.after[-1] if self.after else None
        if not self._is_fresh and last and not last.id and self._share_set_by(last):
            void = self.begin(last) - last.bound
            self.has_failed = self._last_has_failed
        self._is_fresh = False
        return void

    def accept(self) -> None:
        """The setup cell has run to its end."""
        own = [name for name in self.cell.assigned if name not in self.cell.used]
        self.declared = list(dict.fromkeys(self.declared + own))
        self.after = []
        self._is_fresh = False

    def _share_set_by(self, code: CodeCell) -> float:
        meant = {meant_by(name, self.declared) for name in code.assigned} - {None}
        return len(meant) / max(len(self.declared), 1)
