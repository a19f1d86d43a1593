"""Turn the engine's tallies for each instruction into counters for each source line."""

import numpy as np
from numpy.typing import NDArray

from redlab.findings.counters import ADDITIVE, Counters
from redlab.ir import operations as ops
from redlab.ir.matrix_operations import MatrixProduct
from redlab.ir.source import Source
from redlab.lockstep.engine.races.handlers import hottest_atomic
from redlab.lockstep.execution.launch_run import Run
from redlab.lockstep.execution.probe_results import TALLY_NAMES, tallies_by_pc
from redlab.lockstep.explain.listing import Listing
from redlab.model.gpus import WARP_LANES


def _is_float64_arithmetic(source: Source) -> bool:
    if "f64" not in source.modifiers or source.opcode in ("mov", "selp", "ld", "st"):
        return False
    return source.opcode != "wmma" or "mma" in source.modifiers


class Counting:
    """For each counter: the tally that it sums, and over which of one program's instructions."""

    def __init__(self, listing: Listing) -> None:
        program = listing.program
        operations = program.operations

        kinds: dict[type[ops.Operation], int] = {}
        kind_numbers = np.array([kinds.setdefault(type(o), len(kinds)) for o in operations])

        def is_a(*wanted: type[ops.Operation]) -> NDArray[np.bool_]:
            return np.array([issubclass(kind, wanted) for kind in kinds])[kind_numbers]

        everything = np.ones(len(operations), bool)
        is_counted = np.array([operation.is_counted for operation in operations])
        is_double = np.array([_is_float64_arithmetic(operation.source) for operation in operations])
        recipes = {
            "warp_instructions": ("issued", is_counted),
            "lane_instructions": ("lanes", is_counted),
            "float64_instructions": ("executed", is_counted & is_double),
            "global_sectors": ("sectors", everything),
            "least_sectors": ("least_sectors", everything),
            "bank_conflicts": ("bank_conflicts", everything),
            "shuffles": ("executed", is_a(ops.Shuffle)),
            "votes": ("executed", is_a(ops.Vote, ops.Match, ops.Elect)),
            "redux": ("executed", is_a(ops.Redux)),
            "barriers": ("arrivals", everything),
            "warp_barriers": ("executed", is_a(ops.WarpBarrier)),
            "fences": ("executed", is_a(ops.Fence)),
            "atomics": ("active_lanes", is_a(ops.Atomic)),
            "atomic_conflicts": ("atomic_conflicts", everything),
        }
        self._columns = [TALLY_NAMES.index(recipes[name][0]) for name in ADDITIVE]
        self._weights = np.stack([recipes[name][1] for name in ADDITIVE], axis=1)
        self._products = is_counted & is_a(MatrixProduct)
        places = listing.places()
        self._lines = [listing.line_at(place) for place in sorted(set(places))]
        numbers = {line[:2]: index for index, line in enumerate(self._lines)}
        self._line_numbers = np.array([numbers[place] for place in places])
        self._static_bytes = sum(
            extent.size
            for extent in program.layout.small
            if extent.variable is not None and extent.variable.space == "local"
        )

    def counters(self, run: Run) -> Counters:
        by_line = np.zeros((len(self._lines), len(ADDITIVE)), np.int64)
        tallies = run.result_of(tallies_by_pc)[:, self._columns]
        np.add.at(by_line, self._line_numbers, tallies * self._weights)
        totals: dict[str, float] = dict(zip(ADDITIVE, by_line.sum(axis=0).tolist(), strict=True))
        slots = WARP_LANES * totals["warp_instructions"]
        totals["lane_utilisation"] = totals["lane_instructions"] / slots if slots else 0.0
        totals["hottest_atomic"] = run.result_of(hottest_atomic)
        totals["stack_bytes"] = run.stack_peak
        totals["static_local_bytes"] = self._static_bytes
        executed = run.result_of(tallies_by_pc)[self._products, TALLY_NAMES.index("executed")]
        totals["matrix_products"] = int(executed.sum())
        return Counters(totals, self._lines, by_line.tolist())
