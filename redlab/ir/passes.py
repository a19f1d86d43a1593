"""Run the passes on each function in their order, and put the functions together as a kernel."""

from redlab.ir.callees import Callees
from redlab.ir.contexts import Contexts
from redlab.ir.functions import Function, IrKernel
from redlab.ir.idioms import mark_dead_loads, mark_idioms
from redlab.ir.liveness import assign_rows
from redlab.ir.operands import FixedRow, Rows
from redlab.ir.operations import Latch, Load, Operation
from redlab.ir.polls import mark_polls
from redlab.ir.provenance import written_roots
from redlab.ir.register_touches import announce_touches
from redlab.ir.replicas import mark_replicated_loads
from redlab.ir.seeds import mark_seeds
from redlab.ir.usage import mark_partly_used_loads


class Passes:
    """Runs the passes on one kernel. Give it callees before their callers, and the entry last.

    The passes learn from a callee what its callers need to know. Callees also get the lower pcs
    that way, so that lanes inside a call finish it before the other lanes go on.
    """

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._functions: list[Function] = []
        self._contexts = Contexts()
        self._callees = Callees()
        self._written_roots: set[FixedRow] | None = set()

    def run(self, function: Function) -> None:
        mark_idioms(function)
        mark_polls(function, self._callees)
        mark_seeds(function, self._callees)
        mark_partly_used_loads(function)
        mark_replicated_loads(function, self._callees)
        self._callees.add(function)
        self._note_writes(function)
        self._contexts.track(function)
        assign_rows(function, self._rows, announce_touches(function, self._rows))
        mark_dead_loads(function)
        self._functions.append(function)

    def kernel(self) -> IrKernel:
        """Number the operations, the loops and the seeds."""
        operations: list[Operation] = []
        loop_count = 0
        for function in self._functions:
            for block in function.blocks:
                block.pc = len(operations)
                operations += block.operations
                if isinstance(block.last, Latch):
                    block.last.number = loop_count
                    loop_count += 1
        seeds = [pc for pc, o in enumerate(operations) if isinstance(o, Load) and o.is_seed]
        return IrKernel(
            self._functions,
            self._rows,
            operations,
            loop_count,
            self._contexts.count,
            seeds,
            self._written_roots,
        )

    def _note_writes(self, function: Function) -> None:
        if self._written_roots is not None:
            roots = written_roots(function)
            self._written_roots = None if roots is None else self._written_roots | roots
