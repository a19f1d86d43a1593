"""What all kernels of a module agree on: the addresses of its functions, and its variables' first values."""

import hashlib
from collections.abc import Callable

from redlab.ir.layout import FUNCTION_START, Place, window
from redlab.lockstep.lower.literals import literal_bits
from redlab.lockstep.lower.reach import leaves
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import (
    TYPE_BITS,
    FunctionName,
    Group,
    Module,
    Number,
    Offset,
    Operand,
    PtxInstruction,
    PtxLocation,
    Variable,
    malformed,
)


def function_address(module: Module, name: str) -> int:
    """What a pointer to a device function holds, whichever kernel made it and whichever calls it."""
    if name not in module.functions or module.functions[name].is_entry:
        raise missing_function(module, name)
    digest = hashlib.blake2b(f"{module.number} {name}".encode(), digest_size=5).digest()
    return FUNCTION_START + 16 * int.from_bytes(digest, "little")


def missing_function(module: Module, name: str) -> UnsupportedError:
    if name in module.functions or name.startswith(("__cudaCDP", "cudaLaunchDevice")):
        return UnsupportedError("CUDA's runtime on the device, which launches kernels from there")
    return UnsupportedError(f"the external function {name}")


def pointed_functions(module: Module) -> dict[int, str]:
    """The functions whose address the module takes anywhere, by that address."""
    operands = [value for variable in module.all_variables for value in variable.initial]
    for function in module.functions.values():
        for statement in function.body:
            if isinstance(statement, PtxInstruction) and statement.opcode != "call":
                operands += statement.operands
    names = {leaf.name for leaf in leaves(operands) if isinstance(leaf, FunctionName)}
    defined = (name for name in names if name in module.functions)
    callable_names = (name for name in defined if not module.functions[name].is_entry)
    return {function_address(module, name): name for name in callable_names}


def initial_bytes(
    module: Module,
    variable: Variable,
    place_of: Callable[[Variable], Place],
    position: PtxLocation,
) -> bytes:
    """The start of a variable's contents. The rest is zero. An error is reported at `position`."""

    def value_of(value: Operand, kind: str) -> int:
        try:
            match value:
                case Number():
                    return literal_bits(value, kind)
                case Variable():
                    return place_of(value).address
                case FunctionName(name):
                    return function_address(module, name)
                case Offset(base, offset, False):
                    return value_of(base, kind) + offset
                case Group("generic", (Variable() as other,)):
                    return place_of(other).address + window(place_of(other).space)
                case Group("byte", (Number(int() as mask), whole)) if mask > 0:
                    return (value_of(whole, "u64") & mask) >> max(mask.bit_length() - 8, 0)
        except UnsupportedError:
            return 0  # using this address is then out of bounds
        raise malformed(position, "an initial value is not a constant")

    size = max(TYPE_BITS[variable.type] // 8, 1)
    values = (value_of(value, variable.type) for value in variable.initial)
    return b"".join((value % (1 << (8 * size))).to_bytes(size, "little") for value in values)
