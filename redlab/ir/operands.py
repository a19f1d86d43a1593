"""What operations read and write: virtual registers at first, and rows once those are assigned.

A *row* is one 64-bit value for each lane of a warp. Constants and the launch's values have rows
too, so the engine reads every operand in the same way. Operands are compared by identity.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Type:
    """How an operation reads or writes the low bits of an operand. The name is PTX's."""

    name: str
    bits: int

    @property
    def is_signed(self) -> bool:
        return self.name[0] == "s" and self.name[1:].isdigit()

    @property
    def size(self) -> int:
        """The type's width in bytes."""
        return self.bits // 8

    @property
    def scalar_size(self) -> int:
        """The bytes that are accessed as one: each half of a pair such as f16x2 is on its own."""
        return max(self.size // 2, 1) if self.name.endswith("x2") else self.size


PREDICATE = Type("pred", 1)
B32 = Type("b32", 32)
B64 = Type("b64", 64)


@dataclass(eq=False, slots=True)
class Register:
    """A virtual register of one function. It may be written any number of times."""

    number: int  # its index in Function.registers
    name: str
    bits: int
    is_temporary: bool = False  # made up by the lowering, and able to hold any type


@dataclass(eq=False, slots=True)
class Row:
    number: int
    name: str = ""


@dataclass(eq=False, slots=True)
class ScratchRow(Row):
    """A row that holds nothing from one basic block to the next, and so serves every function."""


@dataclass(eq=False, slots=True)
class FixedRow(Row):
    """A row that is filled before the warp starts, and never written."""


@dataclass(eq=False, slots=True)
class Constant(FixedRow):
    value: int = 0


Operand = Register | Row

# The rows that every warp has
ZERO = Constant(0)
SINK = Row(1, "_")  # takes the results that nothing reads
LANE = FixedRow(2, "laneid")
WARP = FixedRow(3, "warpid")
THREAD = FixedRow(4, "tid.x"), FixedRow(5, "tid.y"), FixedRow(6, "tid.z")
BLOCK = FixedRow(7, "ctaid.x"), FixedRow(8, "ctaid.y"), FixedRow(9, "ctaid.z")
STANDARD_ROWS = (ZERO, SINK, LANE, WARP, *THREAD, *BLOCK)

# One of ("param", byte offset, size), ("ntid", axis), ("nctaid", axis), ("cluster", axis),
# or the name of a special register alone, such as ("dynamic_smem_size",)
LaunchValue = tuple[str | int, ...]


class Rows:
    """Hands out the rows of one kernel."""

    def __init__(self) -> None:
        self.count = len(STANDARD_ROWS)
        self._constants = {0: ZERO}
        self._launch_values: dict[LaunchValue, FixedRow] = {}
        self._scratch: list[ScratchRow] = []

    @property
    def constants(self) -> dict[int, int]:
        """The number of each constant's row."""
        return {value: row.number for value, row in self._constants.items()}

    @property
    def launch_values(self) -> dict[LaunchValue, int]:
        """The number of each launch value's row."""
        return {key: row.number for key, row in self._launch_values.items()}

    def new(self, name: str) -> Row:
        return Row(self._next_number(), name)

    def constant(self, value: int) -> Constant:
        value = as_int64(value)
        if value not in self._constants:
            self._constants[value] = Constant(self._next_number(), value=value)
        return self._constants[value]

    def launch_value(self, key: LaunchValue) -> FixedRow:
        if key not in self._launch_values:
            self._launch_values[key] = FixedRow(self._next_number(), ".".join(map(str, key)))
        return self._launch_values[key]

    def scratch(self, index: int) -> ScratchRow:
        while len(self._scratch) <= index:
            self._scratch.append(ScratchRow(self._next_number()))
        return self._scratch[index]

    def _next_number(self) -> int:
        self.count += 1
        return self.count - 1


def as_int64(value: int) -> int:
    """The signed number that has the same low 64 bits."""
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)
