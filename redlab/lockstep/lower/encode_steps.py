"""Pack what runs of arithmetic need of their instructions into the engine's RowSteps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redlab.ir.operations import Compute, Operation
from redlab.lockstep.engine.codes import ARITHMETIC_SOURCES, WARP_LANES
from redlab.lockstep.engine.dialect.structs import ctype, size_of
from redlab.lockstep.engine.machine.dispatch import BY_LANE, row_case
from redlab.lockstep.engine.machine.program import Operand, RowStep
from redlab.lockstep.lower.lookup import look_up

_OPERAND_WORDS = size_of(Operand) // 8


def row_steps(
    operations: Sequence[Operation],
    columns: Mapping[str, NDArray[np.int64]],
    lists: NDArray[np.int64],
) -> NDArray[Any]:
    """`columns` has the fields of the Instructions, whose operands are still indices into `lists`."""
    count = len(operations)
    steps = np.zeros(count + 1, ctype(RowStep))
    steps["case"] = BY_LANE
    pcs = np.array([pc for pc, op in enumerate(operations) if type(op) is Compute], np.intp)
    mnemonics = [op.arithmetic.mnemonic for op in operations if type(op) is Compute]
    steps["case"][pcs] = [row_case(mnemonic, look_up(mnemonic).meaning) for mnemonic in mnemonics]
    for index in range(ARITHMETIC_SOURCES):
        steps["starts"][pcs, index] = lists[columns["sources"][pcs] + _OPERAND_WORDS * index]
    steps["starts"][pcs, ARITHMETIC_SOURCES] = lists[columns["results"][pcs]]
    steps["starts"] *= WARP_LANES
    steps["counted_before"][1:] = columns["is_counted"][:count].cumsum()
    goes_on = (steps["case"][:count] != BY_LANE) & (columns["is_plain_arithmetic"][:count] != 0)
    stops = np.flatnonzero(~np.append(goes_on, False))
    steps["run_end"][:count] = stops[np.searchsorted(stops, np.arange(count), "right")]
    return steps
