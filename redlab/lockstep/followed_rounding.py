"""Choose the operations whose rounding checks/butterflies.py follows, for some stores.

They are those between a shuffle and the store, and the float arithmetic just before them, where a
compiler may have fused a multiply.
"""

import functools
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from redlab.ir import operations as ops
from redlab.ir.functions import Function, operations_of
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks import butterflies
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.lower import LoweredKernel, decode
from redlab.lockstep.lower.lookup import look_up
from redlab.lockstep.lower.reach import Reach
from redlab.model.arrays import Array, address_of
from redlab.ptx import Module

_ACTIONS = {
    "neg": butterflies.NEGATES,
    "add": butterflies.ADDS,
    "sub": butterflies.SUBTRACTS,
    "mul": butterflies.MULTIPLIES,
    "fma": butterflies.FUSES,
    "div": butterflies.DIVIDES,
    "rcp": butterflies.INVERTS,
}
# The bits of the fraction and of the exponent, and a prime whose residues fit in the float's bits
_FORMATS = {
    "f16": (10, 5, 65_521),
    "bf16": (7, 8, 65_521),
    "f32": (23, 8, 2_147_483_629),
    "f64": (52, 11, 2_147_483_629),
}
_MOVES = (codes.MOVES_FIRST, codes.MOVES_TWO, codes.SELECTS, codes.ANDS, codes.ORS)
_FUSED_DEPTH = 2  # of float operations before a butterfly: a product, and a sum that takes it in


class Butterflies:
    """The rules by which the engine follows one kernel's rounding. They are empty until `add`."""

    def __init__(self, program: LoweredKernel, module: Module, reach: Reach | None) -> None:
        self._program = program
        self._module = module
        self._reach = reach
        self._operations = program.operations
        self._stores: set[int] = set()  # those that have been looked at
        self.rules: Array | None = None  # a TwinRule for each pc

    def add(self, pcs: Iterable[int]) -> None:
        """Follow the values of these stores, where they come out of shuffles and float arithmetic."""
        stores = {pc for pc in pcs if isinstance(self._operations[pc], ops.Store)} - self._stores
        if not stores or not self._has_shuffles:
            return
        rules = np.zeros(len(self._operations), ctype(butterflies.TwinRule))
        if self.rules is not None:
            rules[:] = self.rules  # a copy, since another thread's launch may be reading them
        for store in stores:
            core = self._between_shuffles_and(store)
            if any(self._action(pc) != butterflies.REPEATS for pc in core):
                rules[store]["action"] = butterflies.STORES
                for pc in core | self._fused_into(core):
                    rules[pc] = self._rule(pc)
        is_new = self.rules is None or not np.array_equal(rules, self.rules)
        if is_new and rules["action"].any():
            self.rules = rules
        self._stores |= stores

    @functools.cached_property
    def _has_shuffles(self) -> bool:
        return any(isinstance(operation, ops.Shuffle) for operation in self._operations)

    @functools.cached_property
    def _makers(self) -> dict[int, list[int]]:
        """For each pc, the arithmetic and the shuffles that may have made the values it takes.

        Rows are shared between values, so this lowers the kernel again to see its registers.
        """
        makers: dict[ops.Operation, list[ops.Operation]] = {}

        def note(function: Function) -> None:
            if not function.is_recursive:  # a call would put its twins in the caller's place
                makers.update(_makers_in(function))

        program = decode(self._module, self._program.entry.name, note, self._reach)
        pcs = {operation: pc for pc, operation in enumerate(program.operations)}
        return {pcs[taker]: [pcs[maker] for maker in made] for taker, made in makers.items()}

    def _between_shuffles_and(self, store: int) -> set[int]:
        """The pcs that pass a value on from some shuffle to this store, the shuffles among them."""
        takers = defaultdict(list)
        pending = [store]
        while pending:
            taker = pending.pop()
            for maker in self._makers.get(taker, ()):
                if maker not in takers:
                    pending.append(maker)
                takers[maker].append(taker)
        core: set[int] = set()
        pending = [pc for pc in takers if isinstance(self._operations[pc], ops.Shuffle)]
        while pending:
            pc = pending.pop()
            if pc not in core and pc != store:
                core.add(pc)
                pending += takers[pc]
        return core

    def _fused_into(self, core: set[int]) -> set[int]:
        """The pcs of `core`, and of the float arithmetic just before it, which may have been fused."""
        depths = dict.fromkeys(core, 0)
        pending = list(core)
        while pending:
            taker = pending.pop()
            for maker in self._makers.get(taker, ()):
                is_arithmetic = self._action(maker) > butterflies.NEGATES
                depth = depths[taker] + is_arithmetic
                is_wanted = depth <= _FUSED_DEPTH and (is_arithmetic or self._only_moves(maker))
                if is_wanted and depth < depths.get(maker, _FUSED_DEPTH + 1):
                    depths[maker] = depth
                    pending.append(maker)
        return set(depths)

    def _only_moves(self, pc: int) -> bool:
        operation = self._operations[pc]
        if self._action(pc) == butterflies.NEGATES or not isinstance(operation, ops.Compute):
            return True
        return look_up(operation.arithmetic.mnemonic).meaning.rule in _MOVES

    def _action(self, pc: int) -> int:
        operation = self._operations[pc]
        if not isinstance(operation, ops.Compute):
            return butterflies.REPEATS
        opcode, *modifiers = operation.arithmetic.mnemonic.split(".")
        is_float = operation.arithmetic.result_type.name in _FORMATS
        is_clamped = "sat" in modifiers or "relu" in modifiers
        if is_float and not is_clamped:
            return _ACTIONS.get(opcode, butterflies.REPEATS)
        return butterflies.REPEATS

    def _rule(self, pc: int) -> tuple[int, ...]:
        """The fields of a TwinRule."""
        operation = self._operations[pc]
        action = self._action(pc)
        if action == butterflies.REPEATS or not isinstance(operation, ops.Compute):
            return action, 0, 0, 0, 0, 0
        name = operation.arithmetic.result_type.name
        return action, len(operation.operands), *_FORMATS[name], address_of(_scales(name))


def _makers_in(function: Function) -> dict[ops.Operation, list[ops.Operation]]:
    operations = operations_of(function.blocks)
    writers: dict[object, list[ops.Operation]] = defaultdict(list)
    for operation in operations:
        if isinstance(operation, (ops.Compute, ops.Shuffle)):
            writers[operation.result].append(operation)
    makers: dict[ops.Operation, list[ops.Operation]] = {}
    for operation in operations:
        if isinstance(operation, (ops.Compute, ops.Shuffle, ops.Store)):
            is_shuffle = isinstance(operation, ops.Shuffle)
            taken = operation.operands_in(("value",) if is_shuffle else operation.SOURCES)
            makers[operation] = [w for value in ops.registers_among(taken) for w in writers[value]]
    return makers


@functools.cache
def _scales(name: str) -> Array:
    """For each exponent field of a float type, the value of the last place, modulo its prime."""
    fraction_bits, exponent_bits, prime = _FORMATS[name]
    least = 2 - (1 << (exponent_bits - 1)) - fraction_bits  # the exponent of the smallest float
    exponents = (least + max(field - 1, 0) for field in range(1 << exponent_bits))
    return np.array([pow(2, exponent, prime) for exponent in exponents], np.int64)
