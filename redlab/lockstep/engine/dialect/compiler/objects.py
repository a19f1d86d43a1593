"""Compile a function, with all that it calls, to an object file for this machine."""

from collections.abc import Callable

from llvmlite import binding, ir

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.callables import DialectFunction
from redlab.lockstep.engine.dialect.compiler.statements import translate
from redlab.lockstep.engine.dialect.ir_builder import CodeBuilder, CodeUnit
from redlab.lockstep.engine.dialect.native import EXPORTED, target_machine
from redlab.lockstep.engine.dialect.pointers import bare, with_bounds
from redlab.lockstep.engine.dialect.value_kinds import BYTE_POINTER, DOUBLE, INT64, Pointer, Value

STEPS = ("translating", "optimising", "writing machine code")


def object_code(function: DialectFunction, begin: Callable[[str], None] = lambda _: None) -> bytes:
    """`begin` is called as each of the STEPS begins."""
    begin(STEPS[0])
    unit = CodeUnit()
    _export(unit, function)
    while unit.pending:
        translate(unit, unit.pending.pop())
    machine = target_machine()
    module = binding.parse_assembly(str(unit.module), binding.create_context())
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    module.verify()
    begin(STEPS[1])
    if not IS_DEBUG:
        options = binding.create_pipeline_tuning_options(speed_level=3)
        options.slp_vectorization = False
        passes = binding.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
    begin(STEPS[2])
    return machine.emit_object(module)


def _export(unit: CodeUnit, function: DialectFunction) -> None:
    """Add the function that Python calls."""
    signature = function.signature
    result, *parameters = (
        DOUBLE if kind is float else INT64 for kind in (signature.result, *signature.kinds)
    )
    exported = ir.Function(unit.module, ir.FunctionType(result, parameters), EXPORTED)
    builder = CodeBuilder(unit, exported)
    args = []
    for kind, given in zip(signature.kinds, exported.args, strict=True):
        if isinstance(kind, Pointer):
            args.append(with_bounds(builder, builder.inttoptr(given, BYTE_POINTER)))
        else:
            args.append(builder.truth(Value(int, given)) if kind is bool else given)
    returned = builder.call_dialect(function, args)
    if signature.result is None:
        builder.return_zero()
    elif isinstance(signature.result, Pointer):
        builder.ret(builder.ptrtoint(bare(builder, returned), INT64))
    else:
        builder.ret(builder.zext(returned, INT64) if signature.result is bool else returned)
