"""A guess at the machine code that ptxas makes of a kernel: its costs, and which branches remain.

A branch over a few instructions becomes predicates. Every warp that reaches it then issues those
instructions, even if none of its lanes needs them, and loads can move across it. Loads of
neighbouring words of shared memory become one, and a local array may stay in registers.
"""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypeGuard

import numpy as np
from numpy.typing import NDArray

from redlab.ir import operations as ops
from redlab.ir.async_operations import ClusterWait
from redlab.ir.functions import BasicBlock, IrKernel, operations_of
from redlab.ir.layout import Space
from redlab.ir.matrix_operations import MatrixOperation
from redlab.ir.operands import Operand
from redlab.timing.instruction_costs import FREE, cost_of
from redlab.timing.known_values import base_alignments

_WORD_BYTES = 4
_VECTOR_BYTES = (16, 8)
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

    def __init__(self, kernel: IrKernel, has_frame: bool) -> None:
        """`has_frame` is false if the assembler has left the kernel no local memory."""
        self.kernel = kernel
        self.operations = kernel.operations
        self.costs = [cost_of(operation) for operation in self.operations]
        # For each pc, the pc whose count of issues it shares: its branch's, if it is predicated
        self.issued_with = np.arange(len(self.costs))
        # The blocks that follow the block before them with no branch in between
        self.continuing: set[BasicBlock] = set()
        self.widths: dict[int, int] = {}  # by pc, of the loads that have taken in others
        self._kinds: dict[tuple[type, ...], NDArray[np.bool_]] = {}
        self.absent: set[int] = set()  # the pcs of the accesses that the machine code does without
        for function in kernel.functions:
            self._predicate(function.blocks)
            for block in function.blocks:
                self._widen_loads(block)
        for pc, operation in enumerate(self.operations):
            is_local = isinstance(operation, ops.MemoryOperation) and operation.space is Space.LOCAL
            if is_local and not has_frame:
                self.absent.add(pc)
        for pc in self.absent:
            self.costs[pc] = FREE

    def is_a(self, *kinds: type[ops.Operation]) -> NDArray[np.bool_]:
        if kinds not in self._kinds:
            self._kinds[kinds] = np.array([isinstance(each, kinds) for each in self.operations])
        return self._kinds[kinds]

    @functools.cached_property
    def rows(self) -> list[tuple[Sequence[Operand], Sequence[Operand]]]:
        """By pc: the rows that it reads, and those that it writes."""
        return [
            (each.operands_in(each.input_fields), each.operands_in(each.RESULTS))
            for each in self.operations
        ]

    @functools.cached_property
    def _alignments(self) -> dict[int, int]:
        return base_alignments(self.operations)

    def _widen_loads(self, block: BasicBlock) -> None:
        """Merge a block's loads of shared words that provably fill an aligned vector."""
        pending: dict[Operand, dict[int, int]] = defaultdict(dict)  # pcs, by base and offset
        runs = []
        for pc, operation in enumerate(block.operations, block.pc):
            if _is_load_of_a_shared_word(operation):
                pending[operation.base][operation.offset] = pc
            elif not isinstance(operation, ops.Compute | ops.Load):
                runs += [pending.pop(base) for base in list(pending)]
            written = operation.operands_in(operation.RESULTS)
            runs += [pending.pop(row) for row in written if row in pending]
        for run, width in itertools.product([*runs, *pending.values()], _VECTOR_BYTES):
            for offset in [each for each in run if each % width == 0]:
                offsets = range(offset, offset + width, _WORD_BYTES)
                if all(each in run for each in offsets) and self._alignments[run[offset]] >= width:
                    first, *others = sorted(run.pop(each) for each in offsets)
                    self.widths[first] = width
                    self.absent.update(others)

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


@functools.lru_cache(maxsize=8)
def machine_code(kernel: IrKernel, has_frame: bool) -> MachineCode:
    """The same for each launch, so that a sweep over shapes works it out once."""
    return MachineCode(kernel, has_frame)


def _is_load_of_a_shared_word(operation: ops.Operation) -> TypeGuard[ops.Load]:
    return (
        isinstance(operation, ops.Load)
        and operation.space is Space.SHARED
        and operation.width == _WORD_BYTES
        and not (operation.order.is_strong or operation.guard)
    )


def _is_plain(block: BasicBlock) -> bool:
    return not any(isinstance(operation, _NOT_PREDICATED) for operation in block.operations)


def _last_pc(block: BasicBlock) -> int:
    return block.pc + len(block.operations) - 1
