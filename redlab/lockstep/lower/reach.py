"""Find the functions and variables that a kernel can reach."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from redlab.errors import PtxError
from redlab.ptx.syntax import (
    FunctionName,
    Group,
    Module,
    Number,
    Offset,
    Operand,
    PtxFunction,
    PtxInstruction,
    PtxRegister,
    Special,
    Variable,
)

MAX_INSTRUCTIONS = 1 << 20


@dataclass
class Reach:
    entry: PtxFunction
    functions: list[PtxFunction]  # callees before their callers, without the entry
    variables: list[Variable]  # may leave out those in .param
    specials: set[str]
    recursive: set[str]
    address_taken: set[str]
    external_functions: set[str]  # those that it names, and that have no body
    maps_addresses: bool  # whether it can name the shared memory of another block
    sets_registers: bool  # whether it has a setmaxnreg


def leaves(operands: Iterable[Operand]) -> list[Operand]:
    found: list[Operand] = []
    for operand in operands:
        while isinstance(operand, Offset):
            operand = operand.base
        if isinstance(operand, Group):
            found += leaves(operand.items)
        else:
            found.append(operand)
    return found


def _is_local(operand: Operand) -> bool:
    """Whether an operand plainly names nothing outside its function."""
    base = operand.base if isinstance(operand, Offset) else operand
    if isinstance(base, Variable):
        return base.space == "param" and not (base.initial or base.external)
    return isinstance(base, (PtxRegister, Number))


def require_size(instructions: int) -> None:
    if instructions > MAX_INSTRUCTIONS:
        raise PtxError(f"the kernel has more than the limit of {MAX_INSTRUCTIONS:,} instructions")


def find_reach(module: Module, entry: PtxFunction, pointed_to: Collection[str] = ()) -> Reach:
    """What `entry` reaches, if it may also be handed pointers to the functions `pointed_to`."""
    callees: dict[str, set[str]] = {}
    variables: dict[Variable, None] = {}
    specials: set[str] = set()
    address_taken = set(pointed_to)
    external_functions: set[str] = set()
    calls_indirectly: set[str] = set()
    pending = [*(module.functions[name] for name in sorted(pointed_to)), entry]
    maps_addresses = False
    sets_registers = False
    size = 0

    def visit(operands: Iterable[Operand], names: set[str]) -> None:
        """Note what some operands name, and add the functions among them to `names`."""
        stack = leaves(operands)
        own = len(stack)  # those above are from the variables' initial values
        while stack:
            leaf = stack.pop()
            is_own = len(stack) < own
            own -= is_own
            if isinstance(leaf, Variable):
                variable = definition(module, leaf)
                if variable not in variables:
                    variables[variable] = None
                    stack += leaves(variable.initial)
            elif isinstance(leaf, Special):
                specials.add(leaf.name)
            elif isinstance(leaf, FunctionName):
                if leaf.name not in module.functions:
                    external_functions.add(leaf.name)
                elif not module.functions[leaf.name].is_entry:
                    (names if is_own else address_taken).add(leaf.name)
                    pending.append(module.functions[leaf.name])

    while pending:
        function = pending.pop()
        if function.name in callees:
            continue
        callees[function.name] = set()
        instructions = [item for item in function.body if isinstance(item, PtxInstruction)]
        size += len(instructions)
        require_size(size)
        for instruction in instructions:
            is_call = instruction.opcode == "call"
            if instruction.opcode == "mapa" or "multicast::cluster" in instruction.modifiers:
                maps_addresses = True
            elif instruction.opcode == "setmaxnreg":
                sets_registers = True
            for operand in instruction.operands:
                if not _is_local(operand):
                    visit(
                        instruction.operands, callees[function.name] if is_call else address_taken
                    )
                    break
            if is_call and not any(isinstance(o, FunctionName) for o in instruction.operands):
                calls_indirectly.add(function.name)
    for name in calls_indirectly:
        callees[name] |= address_taken

    del callees[entry.name]
    bit = {name: 1 << place for place, name in enumerate(callees)}
    below = _descendants(callees, bit)
    ordered = sorted(below, key=lambda name: ((below[name] | bit[name]).bit_count(), name))
    return Reach(
        entry,
        [module.functions[name] for name in ordered],
        list(variables),
        specials,
        {name for name in below if below[name] & bit[name]},
        address_taken,
        external_functions,
        maps_addresses,
        sets_registers,
    )


def definition(module: Module, variable: Variable) -> Variable:
    return module.variables.get(variable.name, variable) if variable.external else variable


def _descendants(callees: dict[str, set[str]], bit: dict[str, int]) -> dict[str, int]:
    """For each function, the bits of those that a call of it can lead to."""
    below = dict.fromkeys(callees, 0)
    order = list(callees)
    has_changed = True
    while has_changed:
        has_changed = False
        order.reverse()  # a chain of calls then takes one sweep, whichever way it runs
        for name in order:
            before = below[name]
            for callee in callees[name]:
                below[name] |= bit[callee] | below[callee]
            has_changed |= below[name] != before
    return below
