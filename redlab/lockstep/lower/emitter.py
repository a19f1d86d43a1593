"""What the translation of each instruction works with: its modifiers, its operands, a builder.

A *translator* is a function that takes an emitter, and emits the operations of the emitter's
current instruction. `Operand` is PTX's operand in this package, and `Value` is the IR's.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, TypeVar

from redlab.errors import PtxError
from redlab.ir import functions
from redlab.ir.layout import SPACES, Place, window
from redlab.ir.operands import SINK, Rows
from redlab.ir.operands import Operand as Value
from redlab.ir.source import Source
from redlab.lockstep.lower.builder import Builder
from redlab.lockstep.lower.linkage import function_address
from redlab.lockstep.lower.literals import literal_bits
from redlab.lockstep.lower.placement import Layout
from redlab.lockstep.lower.specials import read_special
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx import syntax
from redlab.ptx.scopes import element_bytes
from redlab.ptx.syntax import (
    TYPE_BITS,
    FunctionName,
    Group,
    Number,
    Offset,
    Operand,
    PtxFunction,
    PtxInstruction,
    PtxRegister,
    Special,
    Variable,
)

Translator = Callable[["Emitter"], None]
Choice = TypeVar("Choice", bound=Enum)


class Translators(dict[str, Translator]):
    """A table of translators, by opcode."""

    def of(self, *opcodes: str) -> Callable[[Translator], Translator]:
        def add(translator: Translator) -> Translator:
            self.update(dict.fromkeys(opcodes, translator))
            return translator

        return add


@functools.lru_cache(maxsize=4096)
def _sort_words(words: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The types among an instruction's modifiers, and the rest."""
    types = tuple(word for word in words if word in TYPE_BITS)
    return types, tuple(word for word in words if word not in TYPE_BITS)


class Emitter(Builder):
    """Translates `function` into `target`. `begin` makes an instruction the current one."""

    def __init__(
        self, function: PtxFunction, target: functions.Function, layout: Layout, rows: Rows
    ) -> None:
        super().__init__(target, rows)
        self.function = function
        self.layout = layout
        self.instructions: dict[Source, PtxInstruction] = {}
        self.access_forms: dict[object, Any] = {}  # a cache for memory_instructions.py
        self._registers: dict[tuple[str, int, int], Value] = {}

    def begin(self, instruction: PtxInstruction) -> None:
        self.instruction = instruction
        self.source = Source(
            instruction.opcode, instruction.modifiers, instruction.position, instruction.location
        )
        self.instructions[self.source] = instruction
        types, modifiers = _sort_words(instruction.modifiers)
        self.types = [*types]
        self.modifiers = [*modifiers]

    def error(self, problem: str) -> PtxError | UnsupportedError:
        """The error for a malformed instruction. If the assembler accepted it, it is unsupported."""
        if self.layout.module.is_valid:
            return UnsupportedError(f"this form of {self.instruction.mnemonic}")
        return syntax.malformed(self.instruction.position, f"{self.instruction.mnemonic} {problem}")

    def take(self, *words: str) -> str | None:
        """Remove and return the first of these modifiers that the instruction has."""
        for word in self.modifiers:
            if word in words:
                self.modifiers.remove(word)
                return word
        return None

    def choose(self, *choices: Choice) -> Choice:
        """Take the modifier that is the value of one of these members of an enumeration."""
        by_word = {choice.value: choice for choice in choices}
        word = self.take(*by_word)
        if word is None:
            raise UnsupportedError()
        return by_word[word]

    def require_all_taken(self) -> None:
        if self.modifiers:
            raise UnsupportedError()

    def only_type(self) -> str:
        if len(self.types) != 1:
            raise UnsupportedError()
        return self.types[0]

    def operands(self, least: int, most: int | None = None) -> tuple[Operand, ...]:
        operands = self.instruction.operands
        most = least if most is None else most
        if not least <= len(operands) <= most:
            wanted = least if least == most else f"{least} to {most}"
            raise self.error(f"takes {wanted} operands, not {len(operands)}")
        return operands

    def value(self, operand: Operand, kind: str = "b64") -> Value:
        """What to read for an operand. A literal is taken to be of the type `kind`."""
        if isinstance(operand, PtxRegister):
            return self._register(operand)
        match operand:
            case Number():
                return self.rows.constant(literal_bits(operand, kind))
            case Special(name):
                return read_special(self, self.layout, name)
            case FunctionName(name):
                return self.rows.constant(function_address(self.layout.module, name))
            case Variable():
                return self._address_of(self.layout.place_of(operand), 0)
            case Offset(Variable() as variable, offset, _):
                return self._address_of(self.layout.place_of(variable), offset)
            case Group("index", (Variable() as array, PtxRegister() as index)):
                return self._address_of_element(array, index)
            case Offset(base, offset, False) | Offset(Group("index") as base, offset, True):
                return self.compute("add.s64", [self.value(base), self.rows.constant(offset)])
            case Group("!", (inner,)):
                return self.compute("not.pred", [self.value(inner, "pred")])
            case Group("{", (inner,)):
                return self.value(inner, kind)
        raise self.error("has an operand that is not a value")

    def count(self, operand: Operand) -> int:
        if not (
            isinstance(operand, Number) and isinstance(operand.value, int) and operand.value >= 0
        ):
            raise self.error("needs a constant count")
        return min(operand.value, 1 << 32)

    def result(self, operand: Operand) -> Value:
        if isinstance(operand, PtxRegister):
            return self._register(operand)
        match operand:
            case Group("{", (inner,)):
                return self.result(inner)
            case syntax.SINK:
                return SINK
        raise self.error("must write to a register")

    def result_pair(self, operand: Operand) -> list[Value]:
        """The two registers of `d|p`. The second may be left out."""
        if isinstance(operand, Group) and operand.kind == "|":
            return [self.result(item) for item in operand.items]
        return [self.result(operand), SINK]

    def elements(self, operand: Operand, count: int) -> Sequence[Operand]:
        items = operand.items if isinstance(operand, Group) and operand.kind == "{" else (operand,)
        if len(items) != count:
            raise self.error(f"needs a vector of {count}, not of {len(items)}")
        return items

    def halves(self, operand: Operand) -> list[Value]:
        """An operand of 128 bits, to read or to write, as its lower and its upper 64."""
        match operand:
            case PtxRegister(name, 128, scope):
                return [self._register(PtxRegister(f"{name}.{h}", 64, scope)) for h in ("lo", "hi")]
            case Number(int() as value):
                return [self.rows.constant(value), self.rows.constant(value >> 64)]
            case Group("{", (inner,)):
                return self.halves(inner)
            case syntax.SINK:
                return [SINK, SINK]
        raise self.error("needs a 128-bit register")

    def _address_of(self, place: Place, offset: int) -> Value:
        address = self.rows.constant(place.address + offset)
        if place.is_in_frame:
            return self.compute("add.s64", [self.target.frame_row, address])
        return address

    def _address_of_element(self, array: Variable, index: PtxRegister) -> Value:
        place = self.layout.place_of(array)
        instruction = self.instruction
        names_space = any(word.partition("::")[0] in SPACES for word in instruction.modifiers)
        is_generic = instruction.opcode in ("ld", "ldu", "st") and not names_space
        start = self._address_of(place, window(place.space) if is_generic else 0)
        wide_index = self.compute(f"cvt.s64.s{index.bits}", [self.value(index)])
        stride = self.rows.constant(element_bytes(array))
        return self.compute("mad.lo.s64", [wide_index, stride, start])

    def _register(self, register: PtxRegister) -> Value:
        if register.bits > 64:
            raise self.error("cannot take a 128-bit register")
        key = register.name, register.bits, register.scope  # quicker to hash than the register
        known = self._registers.get(key)
        if known is None:
            known = self.register(register.name, register.bits)
            self._registers[key] = known
        return known
