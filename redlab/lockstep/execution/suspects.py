"""Carry the lines that need the exact race detector from one run of a launch to the next.

engine/races/screen/ says why a launch may run more than once.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.machine.collectors import copy_array
from redlab.lockstep.engine.races.detector import LINE_BYTES
from redlab.lockstep.engine.races.screen.exact_lines import EXACT, LineFlags, Suspicions
from redlab.model.arrays import Array, address_of

_SHARED = -1  # in place of a buffer's number


@dataclass(frozen=True)
class ExactLines:
    """Lines by the number of their buffer, in the order in which a launch comes upon those.

    Any choice gives the same findings, so a stale one costs only time.
    """

    lines: dict[int, Array] = field(default_factory=dict)
    whole: frozenset[int] = frozenset()
    is_everything: bool = False

    def mark_launch(self, launch: Any) -> Array | None:
        """Set a launch up. The engine points into the result."""
        suspicions = attached(launch, Suspicions)
        suspicions.has_exact = bool(self.lines or self.whole or self.is_everything)
        launch.needs_one_core = self.is_everything or bool({*self.lines, *self.whole} - {_SHARED})
        return self._mark(_SHARED, suspicions.shared, launch.shared_bytes)

    def mark_buffer(self, number: int, buffer: Any) -> Array | None:
        """Set a buffer up. The engine points into the result."""
        return self._mark(number, attached(buffer, LineFlags), buffer.size)

    def _mark(self, number: int, lines: Any, size: int) -> Array | None:
        if self.is_everything or number in self.whole:
            lines.whole = EXACT
            lines.has_exact = 1
        if number not in self.lines:
            return None
        flags = np.zeros(size // LINE_BYTES + 2, np.uint8)
        flags[self.lines[number][self.lines[number] < len(flags)]] = EXACT
        lines.flags = address_of(flags)
        lines.count = len(flags)
        lines.has_exact = 1
        return flags


def has_suspects(launch: Any) -> bool:
    return bool(attached(launch, Suspicions).has_suspects)


def lines_needed(launch: Any, buffers: list[Any]) -> ExactLines:
    """The lines that a run had exact, and those that it showed to need it."""
    found = {number: attached(buffer, LineFlags) for number, buffer in enumerate(buffers)}
    found[_SHARED] = attached(launch, Suspicions).shared
    return ExactLines(
        {
            number: np.flatnonzero(copy_array(lines.flags, lines.count, np.uint8))
            for number, lines in found.items()
            if lines.flags
        },
        frozenset(number for number, lines in found.items() if lines.whole),
    )
