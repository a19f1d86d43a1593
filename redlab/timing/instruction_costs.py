"""What an instruction costs a multiprocessor, once ptxas has turned it into machine code.

The rates are those of "Arithmetic Instructions" in the CUDA C++ Programming Guide. The lengths of
the sequences for division and the like, and the latencies, are round figures that were not fitted.
"""

import re
from dataclasses import dataclass

from redlab.ir import operations as ops
from redlab.ir.layout import Space
from redlab.ir.matrix_operations import MatrixProduct, ProductForm
from redlab.ir.operands import FixedRow
from redlab.ir.source import Source
from redlab.ir.warpgroup_operations import GroupProduct

# The cycles until a result can be used
ALU_CYCLES = 4.5
FLOAT64_CYCLES = 8
SPECIAL_CYCLES = 18
BRANCH_CYCLES = 10
SHARED_CYCLES = 24  # a load from shared memory, or a shuffle
L1_CYCLES = 34
PASS_CYCLES = 2  # for each pass through the banks after the first
BARRIER_CYCLES = 20
BARRIER_WARP_CYCLES = 2
CLUSTER_BARRIER_CYCLES = 200


@dataclass(frozen=True)
class Cost:
    """Counts of machine instructions. `issues` includes those of each unit."""

    issues: float = 1
    latency: float = ALU_CYCLES
    float32: float = 0
    float64: float = 0
    integer: float = 0  # for the unit that adds integers, and does logic, shifts and comparisons
    tensor: float = 0  # the cycles of an A100's tensor core
    special: float = 0  # for the unit that does reciprocals, bit counts and conversions
    passes: float = 0  # through the data path of shared memory, other than for accesses
    l2_cycles: float = 0  # for which an atomic holds its sector


FREE = Cost(0, 0)

# What one tensor core multiplies in a cycle: so many float64 values, or so many bits of narrower ones
_FLOAT64_PRODUCTS = 16
_PRODUCT_BITS = 4096

_TYPE = re.compile(r"([bsuf])(\d+)")
# ptxas folds these into the instructions that use their results.
_FOLDED = ("mov", "cvta", "ld", "st", "neg", "abs", "not")
_SPECIAL = ("sin", "cos", "ex2", "lg2", "tanh", "rsqrt", "popc", "clz", "bfind", "brev")
_ITERATED = ("div", "rem", "rcp", "sqrt")
_CHOOSING = ("setp", "set", "selp", "min", "max")
_PRODUCTS = ("mul", "mad", "fma")


def cost_of(operation: ops.Operation) -> Cost:
    """The cost of an operation. For an access, it leaves out the time in the memory system."""
    if not operation.is_counted or is_argument_passing(operation):
        return FREE
    match operation:
        case ops.Compute():
            return _arithmetic(operation.source)
        case ops.Shuffle() | ops.Match() | ops.Redux():
            return Cost(latency=SHARED_CYCLES, passes=1)
        case ops.Vote() | ops.Elect():
            return Cost(latency=SPECIAL_CYCLES)
        case MatrixProduct():
            return _matrix_product(operation.form, 2 if isinstance(operation, GroupProduct) else 1)
        case ops.Atomic():
            is_slow = is_of_floats(operation) or operation.kind is ops.AtomicKind.COMPARE_AND_SWAP
            return Cost(l2_cycles=3 if is_slow else 1)
        case ops.Load() if operation.space is Space.CONSTANT and isinstance(
            operation.base, FixedRow
        ):
            return FREE  # an instruction takes it as an operand
        case ops.Transfer():
            return Cost(latency=BRANCH_CYCLES)
    return Cost()


def is_argument_passing(operation: ops.Operation) -> bool:
    """Whether an access passes a call's argument, which machine code does in registers."""
    modifiers = operation.source.modifiers
    return isinstance(operation, ops.MemoryOperation) and any(
        m.startswith("param") for m in modifiers
    )


def is_of_floats(access: ops.MemoryOperation) -> bool:
    return access.type.name.startswith(("f", "bf"))


def is_aggregated(operation: ops.Operation) -> bool:
    """Whether ptxas lets one lane make this atomic for a warp, if it knows the address to be uniform."""
    is_combining = isinstance(operation, ops.Atomic) and operation.kind is ops.AtomicKind.COMBINE
    modifiers = set(operation.source.modifiers)
    is_integer = not modifiers.isdisjoint({"s32", "u32", "b32", "u64"})
    wraps_around = not modifiers.isdisjoint({"inc", "dec"})
    return is_combining and is_integer and not wraps_around


def _matrix_product(form: ProductForm, speed: int) -> Cost:
    """The cost at `speed` times the rate of an A100's tensor core. Only `wgmma` is much faster."""
    products = len(form.d.coordinates) * (1 + max(k for _, k in form.a.coordinates))
    bits = form.a.type.bits
    products_per_cycle = _FLOAT64_PRODUCTS if bits == 64 else _PRODUCT_BITS / bits
    cycles = products / products_per_cycle / speed
    return Cost(cycles, cycles + SPECIAL_CYCLES, tensor=cycles)


def _arithmetic(source: Source) -> Cost:
    opcode = source.opcode
    modifiers = source.modifiers
    types = [(m[1], int(m[2])) for m in map(_TYPE.fullmatch, modifiers) if m]
    kind, bits = types[-1] if types else ("b", 32)
    if opcode in _FOLDED:
        return FREE
    if opcode == "cvt":
        is_integer = all(kind != "f" for kind, _ in types) and len(types) == 2
        if is_integer:
            return Cost(0.5, 0, integer=0.5)
        return Cost(latency=SPECIAL_CYCLES, special=1, float64=("f", 64) in types)
    if opcode in _SPECIAL or "approx" in modifiers or "full" in modifiers:
        return Cost(2, SPECIAL_CYCLES + ALU_CYCLES, special=1)
    if opcode in _ITERATED:
        if kind != "f":
            return Cost(20, 130, special=3) if bits <= 32 else Cost(70, 350, special=3)
        if bits == 64:
            return Cost(16, 110, float64=8, special=1)
        return Cost(9, 55, float32=5, special=1)
    if kind == "f" and bits == 64 and opcode != "selp":
        return Cost(latency=FLOAT64_CYCLES, float64=1)
    if kind == "f" and opcode not in _CHOOSING:
        return Cost(float32=1)
    if "wide" in modifiers:  # it usually merges with the addition that makes an address
        return Cost(0.5, 0) if opcode == "mul" else Cost()
    if "pred" in modifiers:  # it usually merges with a comparison
        return Cost(0.5, ALU_CYCLES / 2, integer=0.5)
    # The multipliers are those of float32, and ptxas gives them some additions too.
    integer = 0 if opcode in _PRODUCTS else 0.5 if opcode in ("add", "sub") else 1
    if bits == 64:  # two halves, of which one is often known or merges with its neighbour
        if opcode in _PRODUCTS:
            return Cost(3, 2 * ALU_CYCLES)
        return Cost(1.5, 1.5 * ALU_CYCLES, integer=1.5 * integer)
    return Cost(integer=integer)
