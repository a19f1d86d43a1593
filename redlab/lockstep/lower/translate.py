"""Translate a function's instructions into operations."""

import dataclasses

from redlab.ir import operations as ops
from redlab.ir.warpgroup_operations import GroupProduct
from redlab.lockstep.lower import (
    arithmetic,
    async_instructions,
    cluster_instructions,
    control,
    matrix_instructions,
    memory_instructions,
    sync_instructions,
    tensor_instructions,
    video,
    warpgroup_instructions,
)
from redlab.lockstep.lower.emitter import Emitter, Translator
from redlab.lockstep.lower.literals import literal_bits
from redlab.lockstep.lower.reach import require_size
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import (
    FunctionName,
    Group,
    Label,
    Number,
    Operand,
    PtxInstruction,
    PtxRegister,
    Variable,
)

# An opcode that is not here is looked up in the table of meanings.
TRANSLATORS = {
    **arithmetic.TRANSLATORS,
    **async_instructions.TRANSLATORS,
    **cluster_instructions.TRANSLATORS,
    **control.TRANSLATORS,
    **matrix_instructions.TRANSLATORS,
    **memory_instructions.TRANSLATORS,
    **sync_instructions.TRANSLATORS,
    **tensor_instructions.TRANSLATORS,
    **video.TRANSLATORS,
    **warpgroup_instructions.TRANSLATORS,
}
# A modifier that makes an opcode another instruction, and the translator of that
_VARIANTS = {
    **dict.fromkeys(("st", "red"), ("async", async_instructions.store_asynchronously)),
    "cp": ("tensor", tensor_instructions.copy_box),
    "fence": ("tensormap::generic", tensor_instructions.fence_maps),
}

# These operations do their instruction's real work, though operations that pass results may follow them.
_PRINCIPAL = (
    GroupProduct,
    ops.Call,
    ops.Barrier,
    ops.GridBarrier,
    ops.Print,
    ops.Malloc,
    ops.Free,
    ops.Trap,
)


def translate_function(e: Emitter, earlier: int) -> int:
    """Translate the emitter's function, and return how many operations that made.

    `earlier` counts those of the functions before it, for the limit on a kernel's size.
    """
    function = e.function
    count = 0
    e.begin(PtxInstruction("func", (), (), None, function.position))
    if not function.is_entry:
        _translate_with(e, _receive_arguments)
    for statement in [*function.body, PtxInstruction("ret", (), (), None, function.position)]:
        if isinstance(statement, Label):
            e.body.append(statement)
        else:
            count += _translate(e, statement)
            require_size(earlier + count)
    return count


def _receive_arguments(e: Emitter) -> None:
    parameters = e.function.parameters
    if any(isinstance(parameter, Variable) and parameter.size == 0 for parameter in parameters):
        raise UnsupportedError("a function with a variable number of arguments")
    control.pass_values(e, parameters, outward=False)


def _size_float_arguments(e: Emitter, call: PtxInstruction) -> PtxInstruction:
    """Give each float literal of a call the width of the parameter that it is passed to."""
    match call.operands:
        case (*start, FunctionName(name) as callee, Group("(", arguments)):
            function = e.layout.module.functions.get(name)
            if function and len(function.parameters) == len(arguments):
                sized = Group("(", tuple(map(_sized, arguments, function.parameters)))
                return dataclasses.replace(call, operands=(*start, callee, sized))
    return call


def _sized(argument: Operand, parameter: Variable | PtxRegister) -> Operand:
    if not (isinstance(argument, Number) and argument.is_float):
        return argument
    bits = parameter.bits if isinstance(parameter, PtxRegister) else 8 * parameter.size
    return Number(literal_bits(argument, f"f{bits}"))


def _translate(e: Emitter, instruction: PtxInstruction) -> int:
    e.begin(_size_float_arguments(e, instruction) if instruction.opcode == "call" else instruction)
    start = len(e.body)
    translator = TRANSLATORS.get(instruction.opcode, arithmetic.translate_arithmetic)
    if (variant := _VARIANTS.get(instruction.opcode)) and variant[0] in instruction.modifiers:
        translator = variant[1]
    operations = _translate_with(e, translator)
    if instruction.guard is not None:
        _apply_guard(e, operations, start)
    if len(operations) == 1:
        operations[0].is_counted = True
    elif operations:
        principal = [operation for operation in operations if isinstance(operation, _PRINCIPAL)]
        (principal or operations)[-1].is_counted = True
    return len(operations)


def _translate_with(e: Emitter, translator: Translator) -> list[ops.Operation]:
    """Run a translator, and return what it emitted: one Unsupported operation if it gave up."""
    start = len(e.body)
    try:
        translator(e)
    except UnsupportedError as lack:
        del e.body[start:]
        e.emit(ops.Unsupported(e.source, str(lack) or f"the instruction {e.source.mnemonic}"))
    return e.body[start:]  # type: ignore[return-value]  # no translator emits a label


def _apply_guard(e: Emitter, operations: list[ops.Operation], start: int) -> None:
    predicate = e.instruction.guard
    is_negated = False
    if isinstance(predicate, Group) and predicate.kind == "!":
        predicate = predicate.items[0]
        is_negated = True
    if not isinstance(predicate, PtxRegister) or predicate.bits != 1:
        raise e.error("has a guard that is not a predicate register")
    guard = e.value(predicate)
    if any(guard in operation.writes() for operation in operations[:-1]):
        # The instruction overwrites its own guard, so its later operations need a copy.
        guard = e.compute("mov.pred", [guard])
        e.body.insert(start, e.body.pop())
    for operation in operations:
        operation.guard = guard
        operation.is_guard_negated = is_negated
