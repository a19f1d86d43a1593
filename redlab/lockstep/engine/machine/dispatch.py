"""Turn the table of meanings into two switch statements: one for a lane, one for a row."""

from collections.abc import Iterator, Sequence
from typing import Any

from llvmlite import ir

from redlab.lockstep.engine.codes import ARITHMETIC_SOURCES, WARP_LANES
from redlab.lockstep.engine.dialect.building import CodeBuilder, CodeUnit
from redlab.lockstep.engine.dialect.kinds import BIT, INT64, Value
from redlab.lockstep.engine.dialect.primitives import generated
from redlab.lockstep.engine.dialect.structs import Ptr, Struct, ctype, size_of
from redlab.lockstep.engine.instructions import MEANINGS, Meaning
from redlab.lockstep.engine.machine.program import ArithmeticForm, Instruction, Operand

_RESULT = ARITHMETIC_SOURCES  # the result's place in `_Emitter._extensions`, after the sources
_Row = Ptr[int]


class _Emitter:
    def __init__(self, builder: Any, instruction: Any) -> None:
        self._builder = builder

        def field(start: Any, struct: type[Struct], name: str, skip: int = 0) -> Any:
            place = builder.gep(start, [INT64(skip + getattr(ctype(struct), name).offset)])
            return builder.load(builder.bitcast(place, INT64.as_pointer()))

        def extension(operands: str, index: int) -> tuple[Any, ...]:
            start = builder.inttoptr(field(instruction, Instruction, operands), instruction.type)
            return tuple(
                field(start, Operand, name, index * size_of(Operand)) for name in ("mask", "sign")
            )

        skip = ctype(Instruction).arithmetic.offset
        self._op = field(instruction, ArithmeticForm, "meaning", skip)
        self._settings = {
            name: field(instruction, ArithmeticForm, name, skip) for name in ("bits", "mode")
        }
        self._extensions = [extension("sources", index) for index in range(ARITHMETIC_SOURCES)]
        self._extensions.append(extension("results", 0))

    def cases(self, meanings: Sequence[Meaning]) -> Iterator[Meaning]:
        """Yield each meaning with the builder inside its case."""
        builder = self._builder
        end = builder.append_basic_block("end")
        switch = builder.switch(self._op, end)
        for meaning in meanings:
            case = builder.append_basic_block(meaning.function.__name__)
            switch.add_case(INT64(meaning.number), case)
            builder.position_at_end(case)
            yield meaning
            builder.branch(end)
        builder.position_at_end(end)

    def apply(self, meaning: Meaning, operands: Sequence[Any]) -> Any:
        has_signs = any(kind.startswith("s") for kinds in meaning.types for kind in kinds)
        named = {name: self._extend(i, operands[i], has_signs) for i, name in enumerate("abcd")}
        args = [(named | self._settings)[name] for name in meaning.parameters]
        result = meaning.function.signature.result
        returned = Value(result, self._builder.call_dialect(meaning.function, args))
        value = self._builder.converted(returned, int)
        return self._extend(_RESULT, value, has_signs)

    def _extend(self, operand: int, value: Any, has_signs: bool) -> Any:
        builder = self._builder
        mask, sign = self._extensions[operand]
        value = builder.and_(value, mask)
        return builder.sub(builder.xor(value, sign), sign) if has_signs else value


@generated(int, Instruction, int, int, int, int)
def switch_lane(builder: Any, kinds: Any, args: Any) -> Any:
    """switch_lane(instruction, a, b, c, d) -> result"""
    emitter = _Emitter(builder, args[0])
    result = builder.variable(INT64(0))
    for meaning in emitter.cases(MEANINGS):
        builder.store(emitter.apply(meaning, args[1:]), result)
    return builder.load(result)


@generated(bool, Instruction, _Row, _Row, _Row, _Row, _Row)
def switch_row(builder: Any, kinds: Any, args: Any) -> Any:
    """switch_row(instruction, results, a, b, c, d) -> whether the meaning is cheap, and so ran"""
    was_cheap = builder.variable(BIT(0))
    cheap = [meaning for meaning in MEANINGS if meaning.is_cheap]
    for meaning in _Emitter(builder, args[0]).cases(cheap):
        builder.call(_row_function(builder.unit, meaning, args), args)
        builder.store(BIT(1), was_cheap)
    return builder.load(was_cheap)


def _row_function(unit: CodeUnit, meaning: Meaning, args: Any) -> Any:
    module = unit.module
    kind = ir.FunctionType(ir.VoidType(), [arg.type for arg in args])
    function = ir.Function(module, kind, f"row_{meaning.number}_{meaning.function.__name__}")
    function.linkage = "internal"
    builder = CodeBuilder(unit, function)
    emitter = _Emitter(builder, function.args[0])
    results, *rows = (builder.bitcast(row, INT64.as_pointer()) for row in function.args[1:])
    # The result may be an operand's row too, but each lane touches only its own item. Saying so
    # lets the loop vectorise with no test for overlap.
    group = _distinct_node(module)
    with builder.repeating(INT64(WARP_LANES)) as lane:
        operands = [builder.load_item(builder.gep(row, [lane]), 8) for row in rows]
        value = emitter.apply(meaning, operands)
        for access in (*operands, builder.store_item(value, builder.gep(results, [lane]), 8)):
            access.set_metadata("llvm.access.group", group)
        latch = builder.block
    hints = _distinct_node(module)
    hints.operands = (
        hints,
        module.add_metadata(["llvm.loop.parallel_accesses", group]),
        module.add_metadata(["llvm.loop.vectorize.enable", BIT(1)]),
        module.add_metadata(["llvm.loop.unroll.disable"]),
    )
    latch.terminator.set_metadata("llvm.loop", hints)
    builder.ret_void()
    return function


class _DistinctNode(ir.MDValue):
    __hash__ = object.__hash__

    def descr(self, text: list[str]) -> None:
        text.append("distinct ")
        super().descr(text)


def _distinct_node(module: Any) -> Any:
    return _DistinctNode(module, [], name=str(len(module.metadata)))
