"""The operations that the four warps of a warpgroup run together: `wgmma` and `setmaxnreg`.

A product is a run of operations that nothing may come between: the tile of A, unless A is in
registers, the tile of B, and the product itself.
"""

from dataclasses import dataclass, field
from enum import Enum

from redlab.ir.matrix_operations import MatrixOperation, MatrixProduct
from redlab.ir.operands import Operand, Row
from redlab.ir.operations import MemoryOperation, Operation

FIRST_REGISTER = 3  # among a product's operands


@dataclass(eq=False, slots=True)
class TileOperand(MemoryOperation):
    """A factor in shared memory, which is read in units of 16 bytes. A descriptor says where."""

    rows: int
    is_transposed: bool

    @property
    def count(self) -> int:
        return 4


@dataclass(eq=False, slots=True)
class GroupProduct(MatrixProduct):
    """Starts D = A B + D. Its form is that of one warp's 16 rows.

    Its operands are the descriptors of A and of B, whether to add D, the registers of D, and those
    of A if it has no descriptor.
    """

    # Unoptimised code keeps its variables in memory, so ptxas makes each product wait for its end.
    is_serialized: bool = False

    @property
    def registers_of_a(self) -> list[Operand]:
        return self.operands[FIRST_REGISTER + len(self.results) :]


class GroupAction(Enum):
    FENCE = "fence"
    COMMIT = "commit_group"
    WAIT = "wait_group"
    MORE_REGISTERS = "inc"
    FEWER_REGISTERS = "dec"

    @property
    def sets_registers(self) -> bool:
        return self in (GroupAction.MORE_REGISTERS, GroupAction.FEWER_REGISTERS)


@dataclass(eq=False, slots=True)
class GroupControl(MatrixOperation):
    action: GroupAction
    count: int = 0  # the groups that a wait leaves pending, or a thread's registers


@dataclass(frozen=True)
class RegisterTouch:
    """An operation's read or write of a register that a product uses, or of a copy of one."""

    row: Row
    writes: bool
    source: Row | None  # if the write only copies another such register
    is_movable: bool  # whether the assembler is free to do it before the latest `wgmma.fence`
    distance: int  # in operations, from the one that announces it


@dataclass(eq=False, slots=True)
class TouchRegisters(Operation):
    """Announces what the operations after it do to the registers of products."""

    touches: list[RegisterTouch] = field(default_factory=list, repr=False)
    copies_accumulator: bool = False
