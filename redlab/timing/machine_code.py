"""A guess at the machine code that ptxas makes of a kernel: its costs, and which branches remain.

A branch over a few instructions becomes predicates. Every warp that reaches it then issues those
instructions, even if none of its lanes needs them, and loads can move across it.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from redlab.ir import operations as ops
from redlab.ir.async_operations import ClusterWait
from redlab.ir.functions import BasicBlock, IrKernel, operations_of
from redlab.ir.matrix_operations import MatrixOperation
from redlab.timing.instruction_costs import FREE, cost_of

_MOST_PREDICATED = 7  # machine instructions
_NOT_PREDICATED = (
    ops.Barrier,
    ops.GridBarrier,
    ops.Collective,
    MatrixOperation,
    ClusterWait,
    ops.Call,
    ops.Latch,
)


class MachineCode:
    """A kernel's operations and their costs, by pc, with its short branches turned into predicates."""

    def __init__(self, kernel: IrKernel) -> None:
        self.kernel = kernel
        self.operations = kernel.operations
        self.costs = [cost_of(operation) for operation in self.operations]
        # For each pc, the pc whose count of issues it shares: its branch's, if it is predicated
        self.issued_with = np.arange(len(self.costs))
        # The blocks that follow the block before them with no branch in between
        self.continuing: set[BasicBlock] = set()
        for function in kernel.functions:
            self._predicate(function.blocks)

    def _predicate(self, blocks: Sequence[BasicBlock]) -> None:
        entrances = Counter(successor for block in blocks for successor in block.successors)

        def arm(block: BasicBlock) -> tuple[list[BasicBlock], BasicBlock]:
            """The blocks that only one side of a branch runs, and the block where they lead."""
            own = []
            while entrances[block] == 1 and len(block.successors) == 1 and _is_plain(block):
                own.append(block)
                (block,) = block.successors
            return own, block

        for block in blocks:
            if not isinstance(block.last, ops.Branch):
                continue
            if len(block.successors) == 1:  # the blocks are laid out so that it falls through
                self.costs[_last_pc(block)] = FREE
                continue
            (taken, join), (skipped, other_join) = map(arm, block.successors)
            arms = taken + skipped
            plain = (o for o in operations_of(arms) if not isinstance(o, ops.Branch))
            if join is other_join and sum(cost_of(o).issues for o in plain) <= _MOST_PREDICATED:
                self.costs[_last_pc(block)] = FREE
                for member in arms:
                    self.issued_with[member.pc : _last_pc(member) + 1] = _last_pc(block)
                self.continuing.update(arms)
                if entrances[join] == 2:
                    self.continuing.add(join)


def _is_plain(block: BasicBlock) -> bool:
    return not any(isinstance(operation, _NOT_PREDICATED) for operation in block.operations)


def _last_pc(block: BasicBlock) -> int:
    return block.pc + len(block.operations) - 1
