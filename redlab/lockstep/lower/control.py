"""Translate branches, calls, returns and stack instructions."""

from collections.abc import Sequence

from redlab.ir import operations as ops
from redlab.ir.layout import Space, is_power_of_two
from redlab.ir.operands import ZERO
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.lookup import TYPES
from redlab.lockstep.lower.memory_instructions import addressing
from redlab.lockstep.lower.placement import passing_offsets
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import (
    FunctionName,
    Group,
    Label,
    Number,
    Offset,
    Operand,
    PtxRegister,
    Variable,
)

TRANSLATORS = Translators()

# The functions that the driver would link in, and how many arguments each takes
_RUNTIME = {
    "vprintf": 2,
    "malloc": 1,
    "free": 1,
    "__assertfail": 5,
    "cudaCGGetIntrinsicHandle": 1,
    "cudaCGSynchronize": 2,
}


def _labels(e: Emitter, targets: Sequence[Operand]) -> Sequence[Operand]:
    if not targets or not all(isinstance(target, Label) for target in targets):
        raise e.error("must branch to a label")
    return targets


def _is_uniform(e: Emitter) -> bool:
    return "uni" in e.modifiers


@TRANSLATORS.of("bra")
def _branch(e: Emitter) -> None:
    e.emit_branch(ops.Branch(e.source, is_uniform=_is_uniform(e)), _labels(e, e.operands(1)))


@TRANSLATORS.of("brx")
def _branch_by_table(e: Emitter) -> None:
    index, table = e.operands(2)
    if not isinstance(table, Label) or table not in e.function.branch_tables:
        raise e.error("needs a list of .branchtargets")
    labels = _labels(e, e.function.branch_tables[table])
    e.emit_branch(ops.BranchTable(e.source, e.value(index), is_uniform=_is_uniform(e)), labels)


@TRANSLATORS.of("exit")
def _exit(e: Emitter) -> None:
    e.emit(ops.Exit(e.source))


@TRANSLATORS.of("trap", "brkpt")
def _trap(e: Emitter) -> None:
    e.emit(ops.Trap(e.source))


@TRANSLATORS.of("griddepcontrol")
def _depend_on_grid(e: Emitter) -> None:
    e.emit(ops.GridDependency(e.source, waits="wait" in e.modifiers))


@TRANSLATORS.of("ret")
def _return(e: Emitter) -> None:
    if e.target.number is None:
        e.emit(ops.Exit(e.source, is_uniform=_is_uniform(e)))
    else:
        pass_values(e, e.function.results, outward=True)
        results = _places(e, e.function.results)
        e.emit(ops.Return(e.source, e.target.number, results, is_uniform=_is_uniform(e)))


def _places(e: Emitter, operands: Sequence[Operand]) -> tuple[range, ...]:
    """The local addresses that this function uses for some arguments or results."""
    places = []
    for operand, slot in zip(operands, passing_offsets(operands), strict=False):
        if isinstance(operand, Variable):
            start = e.layout.place_of(operand).address
            places.append(range(start, start + operand.size))
        else:
            start = e.layout.call_area.address + slot
            places.append(range(start, start + 16))
    return tuple(places)


def pass_values(e: Emitter, operands: Sequence[Operand], *, outward: bool) -> None:
    """Copy arguments or results to the call area, or from it."""
    for operand, slot in zip(operands, passing_offsets(operands), strict=False):
        if isinstance(operand, Variable):
            home = e.layout.place_of(operand)
            if home.space != Space.LOCAL or home.is_in_frame:
                raise e.error("can pass only registers, numbers and its own .param variables")
            from_offset, to_offset = (home.offset, slot) if outward else (slot, home.offset)
            e.emit(ops.CopyLocal(e.source, from_offset, to_offset, operand.size))
            continue
        place = Offset(Number(e.layout.call_area.address), slot, True)
        if isinstance(operand, PtxRegister) and operand.bits == 128:
            where = addressing(e, Space.LOCAL, place, "b64", 2)
            e.emit((ops.Store if outward else ops.Load)(e.source, e.halves(operand), **where))
            continue
        kind = f"b{max(operand.bits, 8)}" if isinstance(operand, PtxRegister) else "b64"
        if outward:
            value = e.value(operand)
            e.emit(ops.Store(e.source, [value], **addressing(e, Space.LOCAL, place, kind)))
        else:
            where = addressing(e, Space.LOCAL, place, kind)
            e.emit(ops.Load(e.source, [e.result(operand)], **where))


@TRANSLATORS.of("call")
def _call(e: Emitter) -> None:
    operands = list(e.operands(1, 4))
    results = _take_list(operands)
    if not operands:
        raise e.error("names no function")
    callee = operands.pop(0)
    arguments = _take_list(operands)
    number = None
    if isinstance(callee, FunctionName):
        if _RUNTIME.get(callee.name) == len(arguments) and not e.layout.defines(callee.name):
            _call_runtime(e, callee.name, arguments, results)
            return
        number = e.layout.function_number(callee.name)
    address = e.value(callee)
    pass_values(e, arguments, outward=True)
    call = ops.Call(e.source, address, number, is_uniform=_is_uniform(e))
    call.arguments = _places(e, arguments)
    call.results = _places(e, results)
    e.emit(call)
    pass_values(e, results, outward=False)


def _take_list(operands: list[Operand]) -> Sequence[Operand]:
    if operands and isinstance(first := operands[0], Group) and first.kind == "(":
        del operands[0]
        return first.items
    return ()


def _call_runtime(
    e: Emitter, name: str, arguments: Sequence[Operand], results: Sequence[Operand]
) -> None:
    # A handle must not be null, and a status must be 0.
    value: Value = e.rows.constant(1) if name == "cudaCGGetIntrinsicHandle" else ZERO
    if name == "malloc":
        value = e.temporary()
        e.emit(ops.Malloc(e.source, value, _pointer(e, arguments[0])))
    elif name == "free":
        e.emit(ops.Free(e.source, _pointer(e, arguments[0])))
    elif name == "vprintf":
        e.emit(ops.Print(e.source, _pointer(e, arguments[0]), _pointer(e, arguments[1])))
    elif name == "__assertfail":
        e.emit(ops.Trap(e.source, _pointer(e, arguments[0])))
    elif name == "cudaCGSynchronize":
        e.emit(ops.GridBarrier(e.source))
    for result in results:
        if isinstance(result, Variable):
            where = addressing(e, Space.GENERIC, Offset(result, 0, True), result.type)
            e.emit(ops.Store(e.source, [value], **where))
        else:
            e.compute("mov.b64", [value], e.result(result))


def _pointer(e: Emitter, argument: Operand) -> Value:
    if not isinstance(argument, Variable):
        return e.value(argument)
    where = addressing(e, Space.GENERIC, Offset(argument, 0, True), "b64")
    pointer = e.temporary()
    e.emit(ops.Load(e.source, [pointer], **where))
    return pointer


@TRANSLATORS.of("alloca")
def _allocate(e: Emitter) -> None:
    result, size, *rest = e.operands(2, 3)
    align = rest[0].value if rest and isinstance(rest[0], Number) else 8
    if not isinstance(align, int) or not (align == 0 or is_power_of_two(align)):
        raise e.error("needs an alignment that is a power of two")
    if align > 256 or TYPES[e.only_type()].bits < 32:
        raise UnsupportedError()
    byte_count = e.value(size)
    kind = TYPES[e.only_type()]
    e.emit(ops.Allocate(e.source, e.result(result), byte_count, kind, max(align, 8)))


@TRANSLATORS.of("stacksave")
def _save_stack(e: Emitter) -> None:
    e.emit(ops.SaveStack(e.source, e.result(e.operands(1)[0])))


@TRANSLATORS.of("stackrestore")
def _restore_stack(e: Emitter) -> None:
    e.emit(ops.RestoreStack(e.source, e.value(e.operands(1)[0]), TYPES[e.only_type()]))
