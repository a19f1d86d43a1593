"""Turn the table of meanings into two switch statements: one for a lane, one for a row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from redlab.lockstep.engine.codes import ARITHMETIC_SOURCES, WARP_LANES
from redlab.lockstep.engine.dialect.ir_builder import CodeBuilder, CodeUnit
from redlab.lockstep.engine.dialect.primitives import generated
from redlab.lockstep.engine.dialect.structs import Ptr, Struct, ctype, size_of
from redlab.lockstep.engine.dialect.value_kinds import BIT, INT32, INT64, Value
from redlab.lockstep.engine.instructions import MEANINGS, Meaning
from redlab.lockstep.engine.instructions.mnemonic_forms import (
    COMMON_NUMBERS,
    COMMON_WIDTHS,
    Form,
    extension,
    find_form,
)
from redlab.lockstep.engine.machine.program import ArithmeticForm, Instruction, Operand

_RESULT = ARITHMETIC_SOURCES  # the result's place in `_Settings.extensions`, after the sources
_Row = Ptr[int]
BY_LANE = (1 << 32) - 1  # in place of a case


def row_case(mnemonic: str, meaning: Meaning) -> int:
    """The case of the switch for a row. After those of the meanings come those of common forms."""
    if not meaning.is_cheap:
        return BY_LANE
    return (
        len(MEANINGS) + COMMON_NUMBERS[mnemonic] if mnemonic in COMMON_NUMBERS else meaning.number
    )


def _field(builder: Any, start: Any, struct: type[Struct], name: str, skip: int = 0) -> Any:
    place = builder.gep(start, [INT64(skip + getattr(ctype(struct), name).offset)])
    return builder.load(builder.bitcast(place, INT64.as_pointer()))


def _setting(builder: Any, instruction: Any, name: str) -> Any:
    return _field(builder, instruction, ArithmeticForm, name, ctype(Instruction).arithmetic.offset)


@dataclass(frozen=True)
class _Settings:
    """What a meaning needs of its instruction, as values in LLVM."""

    bits: Any
    mode: Any
    extensions: list[tuple[Any, ...]]  # the mask and the sign of each source, and of the result

    @classmethod
    def loaded(cls, builder: Any, instruction: Any) -> "_Settings":
        def load(operands: str, index: int) -> tuple[Any, ...]:
            start = builder.inttoptr(
                _field(builder, instruction, Instruction, operands), instruction.type
            )
            skip = index * size_of(Operand)
            return tuple(_field(builder, start, Operand, name, skip) for name in ("mask", "sign"))

        extensions = [load("sources", index) for index in range(ARITHMETIC_SOURCES)]
        bits, mode = (_setting(builder, instruction, name) for name in ("bits", "mode"))
        return cls(bits, mode, [*extensions, load("results", 0)])

    @classmethod
    def constant(cls, form: Form) -> "_Settings":
        unused = ("b64",) * (ARITHMETIC_SOURCES - len(form.operand_types))
        types = (*form.operand_types, *unused, form.stored_type)
        extensions = [tuple(map(INT64, extension(name, COMMON_WIDTHS[name]))) for name in types]
        return cls(INT64(form.bits), INT64(form.mode), extensions)

    def apply(self, builder: CodeBuilder, meaning: Meaning, operands: Sequence[Any]) -> Any:
        has_signs = any(kind.startswith("s") for kinds in meaning.types for kind in kinds)

        def extend(index: int, value: Any) -> Any:
            mask, sign = self.extensions[index]
            value = builder.and_(value, mask)
            return builder.sub(builder.xor(value, sign), sign) if has_signs else value

        named = {name: extend(index, operands[index]) for index, name in enumerate("abcd")}
        named |= {"bits": self.bits, "mode": self.mode}
        returned = builder.call_dialect(meaning.function, [named[n] for n in meaning.parameters])
        result = Value(meaning.function.signature.result, returned)
        return extend(_RESULT, builder.converted(result, int))


def _cases(builder: Any, selector: Any, numbers: Iterable[int]) -> Iterator[int]:
    """Yield each number with the builder inside its case of a switch."""
    end = builder.append_basic_block("end")
    switch = builder.switch(selector, end)
    for number in numbers:
        case = builder.append_basic_block()
        switch.add_case(INT64(number), case)
        builder.position_at_end(case)
        yield number
        builder.branch(end)
    builder.position_at_end(end)


@generated(int, Instruction, int, int, int, int)
def switch_lane(builder: Any, kinds: Any, args: Any) -> Any:
    """switch_lane(instruction, a, b, c, d) -> result"""
    settings = _Settings.loaded(builder, args[0])
    result = builder.variable(INT64(0))
    for number in _cases(builder, _setting(builder, args[0], "meaning"), range(len(MEANINGS))):
        builder.store(settings.apply(builder, MEANINGS[number], args[1:]), result)
    return builder.load(result)


@generated(None, int, Instruction, _Row, _Row, _Row, _Row, _Row)
def switch_row(builder: Any, kinds: Any, args: Any) -> None:
    """switch_row(case, instruction, results, a, b, c, d) computes all lanes of a cheap meaning."""
    cases: dict[int, tuple[Meaning, Form | None]] = {
        meaning.number: (meaning, None) for meaning in MEANINGS if meaning.is_cheap
    }
    for mnemonic in COMMON_NUMBERS:
        form = find_form(mnemonic, COMMON_WIDTHS)
        assert form is not None and form.meaning.is_cheap, mnemonic
        cases[row_case(mnemonic, form.meaning)] = form.meaning, form
    for number in _cases(builder, args[0], cases):
        builder.call(_row_function(builder.unit, *cases[number], args[1:]), args[1:])


def _row_function(unit: CodeUnit, meaning: Meaning, form: Form | None, args: Any) -> Any:
    module = unit.module
    kind = ir.FunctionType(ir.VoidType(), [arg.type for arg in args])
    function = ir.Function(module, kind, module.get_unique_name(f"row.{meaning.function.__name__}"))
    function.linkage = "internal"
    builder = CodeBuilder(unit, function)
    settings = _Settings.constant(form) if form else _Settings.loaded(builder, function.args[0])
    if not form:  # so that the common cases lie close together
        function.attributes.add("noinline")
    results, *rows = (builder.bitcast(row, INT64.as_pointer()) for row in function.args[1:])

    # The result may be an operand's row too, but each lane touches only its own item. Saying so
    # lets the loop vectorise with no test for overlap.
    group = _distinct_node(module)
    with builder.repeating(INT64(WARP_LANES)) as lane:
        operands = [builder.load_item(builder.gep(row, [lane]), 8) for row in rows]
        value = settings.apply(builder, meaning, operands)
        for access in (*operands, builder.store_item(value, builder.gep(results, [lane]), 8)):
            access.set_metadata("llvm.access.group", group)
        latch = builder.block
    hints = _distinct_node(module)
    hints.operands = (
        hints,
        module.add_metadata(["llvm.loop.parallel_accesses", group]),
        module.add_metadata(["llvm.loop.vectorize.enable", BIT(1)]),
        module.add_metadata(["llvm.loop.interleave.count", INT32(8 if form else 1)]),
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
