"""What a parsed PTX module is made of.

The classes with `unsafe_hash` are values that never change. Freezing them makes them slow to create.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from redlab.errors import PtxError

TYPE_BITS = {
    "pred": 1,
    **{f"{kind}{bits}": bits for kind in "bus" for bits in (8, 16, 32, 64)},
    **{"b128": 128, "f16": 16, "bf16": 16, "f32": 32, "tf32": 32, "f64": 64},
    **{"f16x2": 32, "bf16x2": 32, "s16x2": 32, "u16x2": 32, "f32x2": 64},
    **{"s8x4": 32, "u8x4": 32, "e4m3x2": 16, "e5m2x2": 16},
    **{"e2m3x2": 16, "e3m2x2": 16, "e2m1x2": 8, "ue8m0x2": 16},
    **{"texref": 64, "samplerref": 64, "surfref": 64},
}


@dataclass(unsafe_hash=True, slots=True)
class PtxLocation:
    file: str
    line: int
    caller: PtxLocation | None = None  # where this line was inlined


@dataclass(unsafe_hash=True, slots=True)
class PtxRegister:
    name: str
    bits: int
    scope: int  # tells apart equal names in different braces


@dataclass(eq=False, slots=True)
class Variable:
    name: str
    space: str
    type: str
    size: int
    align: int
    is_array: bool = False
    external: bool = False
    initial: list[Operand] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Number:
    value: int | float
    float_bits: int = 0  # 32 or 64 when `value` is the bit pattern of a 0f or 0d literal
    is_unsigned: bool = False  # matters only within a constant expression

    @property
    def is_float(self) -> bool:
        return isinstance(self.value, float) or self.float_bits != 0


@dataclass(frozen=True, slots=True)
class Special:
    name: str


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    scope: int


@dataclass(frozen=True, slots=True)
class FunctionName:
    name: str


@dataclass(frozen=True, slots=True)
class Name:
    """An identifier that is not resolved yet, or the sink `_`."""

    text: str


@dataclass(unsafe_hash=True, slots=True)
class Offset:
    """`base+offset`; with `bracketed`, the memory there."""

    base: Operand
    offset: int
    bracketed: bool


@dataclass(frozen=True, slots=True)
class Group:
    """Several operands as one.

    `kind` is the bracket or operator that joins them ("{", "(", "[", "|", "!", "-", or the "." of
    `register.b0`), "index" for `array[register]`, or "generic" or "byte" for those operators of an
    initialiser.
    """

    kind: str
    items: tuple[Operand, ...]


Operand = PtxRegister | Variable | Number | Special | Label | FunctionName | Name | Offset | Group
SINK = Name("_")


@dataclass(eq=False, slots=True)
class PtxInstruction:
    opcode: str
    modifiers: tuple[str, ...]
    operands: tuple[Operand, ...]
    guard: Operand | None
    position: PtxLocation  # in the PTX text
    location: PtxLocation | None = None  # in the compiler's input

    @property
    def mnemonic(self) -> str:
        return ".".join((self.opcode, *self.modifiers))


@dataclass(eq=False)
class PtxFunction:
    name: str
    is_entry: bool
    parameters: list[Variable | PtxRegister]
    results: list[Variable | PtxRegister]
    position: PtxLocation
    body: list[PtxInstruction | Label] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    branch_tables: dict[Label, tuple[Operand, ...]] = field(default_factory=dict)
    required_block: tuple[int, ...] | None = None
    max_block: tuple[int, ...] | None = None
    required_cluster: tuple[int, ...] | None = None  # in blocks
    max_registers: int | None = None  # of a thread
    max_cluster_blocks: int | None = None
    has_explicit_cluster: bool = False  # if so, and none is required, the launch must give one
    grid_counts_clusters: bool = False


@dataclass(eq=False)
class Module:
    functions: dict[str, PtxFunction] = field(default_factory=dict)  # those with a body
    variables: dict[str, Variable] = field(default_factory=dict)
    shadowed: list[Variable] = field(default_factory=list)  # by a linked module's of the same name
    version: tuple[int, int] | None = None
    target: str = ""  # as in "sm_90a"
    is_debug: bool = False  # whether its target asks for code that is not optimised
    is_valid: bool = False  # whether NVIDIA's assembler is known to accept it
    # Once a device has loaded it: its number there, and the lasting address of each global variable
    number: int = 0
    addresses: dict[Variable, int] = field(default_factory=dict)

    @property
    def all_variables(self) -> list[Variable]:
        """The module's variables, and those that its functions declare."""
        inner = (
            variable for function in self.functions.values() for variable in function.variables
        )
        return [*self.variables.values(), *inner]

    @property
    def entries(self) -> list[str]:
        return [name for name, function in self.functions.items() if function.is_entry]


def link(modules: Sequence[Module]) -> Module:
    """Join modules. The first definition of a name wins, as with weak symbols."""
    linked = Module()
    for module in reversed(modules):
        linked.version = module.version
        linked.target = module.target
        linked.is_debug |= module.is_debug
        linked.functions.update(module.functions)
        linked.variables.update({n: v for n, v in module.variables.items() if not v.external})
    defined = (v for module in modules for v in module.variables.values() if not v.external)
    linked.shadowed = [v for v in defined if linked.variables[v.name] is not v]
    return linked


def malformed(position: PtxLocation, problem: str) -> PtxError:
    return PtxError(f"{position.file}, line {position.line}: {problem}")
