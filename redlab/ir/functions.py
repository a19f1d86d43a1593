"""Basic blocks, functions, and the kernel that they make up."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from redlab.ir.layout import Frame
from redlab.ir.operands import SINK, FixedRow, Register, Row, Rows
from redlab.ir.operations import NO_CONTEXT, Operation

Node = TypeVar("Node")


@dataclass(eq=False, repr=False)
class BasicBlock:
    operations: list[Operation] = field(default_factory=list)
    fallthrough: BasicBlock | None = None  # where lanes go unless they branch; not always the next
    targets: list[BasicBlock] = field(default_factory=list)  # of the branch that ends it
    loop: list[BasicBlock] = field(default_factory=list)  # for a latch: its loop, header first
    pc: int = 0  # of its first operation, once the kernel is put together

    @property
    def last(self) -> Operation:
        return self.operations[-1]

    @property
    def successors(self) -> list[BasicBlock]:
        return [*self.targets, self.fallthrough] if self.fallthrough else self.targets

    def redirect(self, old: BasicBlock, new: BasicBlock) -> None:
        self.targets = [new if target is old else target for target in self.targets]
        if self.fallthrough is old:
            self.fallthrough = new


def operations_of(blocks: Iterable[BasicBlock]) -> list[Operation]:
    return list(itertools.chain.from_iterable(block.operations for block in blocks))


def predecessors_of(blocks: Iterable[BasicBlock]) -> Mapping[BasicBlock, list[BasicBlock]]:
    """For any block, those of these blocks that have an edge to it."""
    predecessors = defaultdict(list)
    for block in blocks:
        for successor in block.successors:
            predecessors[successor].append(block)
    return predecessors


def reachable(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """These nodes of a graph, and all that going from neighbour to neighbour leads to."""
    reached = set(starts)
    pending = list(reached)
    while pending:
        new = set(neighbours(pending.pop())) - reached
        reached |= new
        pending += new
    return reached


@dataclass(eq=False)
class Function:
    name: str
    number: int | None  # by which calls name it; None for the kernel's entry
    blocks: list[BasicBlock]  # in the order of flow.py; it starts at the first
    registers: list[Register]
    frame: Frame
    address: int = 0  # what a pointer to it holds
    is_recursive: bool = False
    is_address_taken: bool = False  # if so, an indirect call may reach it
    # A call sets these three. The entry has none.
    return_row: Row = SINK  # the pc to return to
    stack_row: Row = SINK  # the caller's stack top
    frame_row: Row = SINK  # the address of a recursive function's locals
    # The passes set these.
    context: int = NO_CONTEXT  # the barrier context that a call starts
    has_rows: bool = False  # whether rows have replaced its virtual registers
    own_rows: list[Row] = field(default_factory=list)  # those that a recursive call must save


@dataclass(eq=False)
class IrKernel:
    """An entry and the functions that it can reach, after the passes."""

    functions: list[Function]  # the device functions by number, and then the entry
    rows: Rows
    operations: list[Operation]  # by pc
    loop_count: int
    context_count: int
    seeds: list[int]  # the pcs of the loads that may seed a compare-and-swap
    written_roots: set[FixedRow] | None  # see provenance.py

    @property
    def entry(self) -> Function:
        return self.functions[-1]
