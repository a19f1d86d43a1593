"""A module on a device. Its variables, constants and functions keep their addresses for all its kernels."""

import itertools
import re
from collections.abc import Callable, Sequence

import numpy as np

from redlab._support.source_text import SourceText
from redlab.compilers.kernel import Kernel, context_of, parse_anew, with_declaration
from redlab.compilers.openmp.regions import region_name
from redlab.ir.layout import Place, Space
from redlab.lockstep.lower.linkage import initial_bytes
from redlab.lockstep.lower.reach import definition
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.model.global_memory import Allocation, GlobalMemory
from redlab.ptx.names import readable_name
from redlab.ptx.syntax import Module, PtxInstruction, PtxLocation, Variable

_MANAGED = re.compile(r"\.attribute\s*\(\s*\.managed\s*\)[^;=]*?([\w$]+)\s*(?:\[|=|;)")

_numbers = itertools.count(1)


class LoadedModule:
    def __init__(
        self,
        memory: GlobalMemory,
        sources: Sequence[SourceText],
        allocate_managed: Callable[[int], Allocation],
        max_registers: int | None = None,
        inputs: Sequence[SourceText] = (),
    ) -> None:
        """Link valid PTX, and give each of its global variables and constants an allocation.

        `inputs` are the sources that it was compiled from, where those are in no file.
        """
        self._sources = tuple(sources)
        self._max_registers = max_registers
        self._module = parse_anew(self._sources)
        self._module.number = next(_numbers)
        self._context = context_of(self._module, self._sources, inputs)
        self._context.quotes_libraries = True
        self._kernels: dict[str, Kernel] = {}
        self._allocations: dict[Variable, Allocation] = {}
        managed = {name for source in sources for name in _MANAGED.findall(source.text)}
        for variable in _lasting_variables(self._module):
            if variable.name in managed:
                allocation = allocate_managed(variable.size)
            else:
                allocation = memory.add(memory.new_allocation(variable.size))
            allocation.defined = None
            allocation.name = readable_name(variable.name)
            allocation.is_variable = True
            allocation.is_constant = variable.space == "const"
            self._allocations[variable] = allocation
            self._module.addresses[variable] = allocation.address
        _move_constants_to_global(self._module, list(self._allocations))
        self._initialise()

    @property
    def entries(self) -> list[str]:
        return self._module.entries

    @property
    def allocations(self) -> list[Allocation]:
        return list(self._allocations.values())

    def kernel(self, entry: str) -> Kernel | None:
        function = self._module.functions.get(entry)
        if entry not in self._kernels and function and function.is_entry:
            kernel = Kernel(
                region_name(entry) or readable_name(entry), entry, self._sources, self._context
            )
            kernel.loaded_module = self._module
            kernel.max_registers = self._max_registers
            self._kernels[entry] = with_declaration(kernel)
        return self._kernels.get(entry)

    def variable(self, name: str) -> Allocation | None:
        variable = self._module.variables.get(name)
        return self._allocations.get(variable) if variable else None

    def reset(self) -> None:
        """Give the variables their first values again."""
        for allocation in self._allocations.values():
            allocation.data[:] = 0
            allocation.version += 1
        self._initialise()

    def _initialise(self) -> None:
        position = PtxLocation(self._sources[0].name, 1)
        for variable, allocation in self._allocations.items():
            initial = initial_bytes(self._module, variable, self._place_of, position)[
                : variable.size
            ]
            allocation.data[: len(initial)] = np.frombuffer(initial, np.uint8)

    def _place_of(self, variable: Variable) -> Place:
        if address := self._module.addresses.get(definition(self._module, variable)):
            return Place(Space.GLOBAL, address)
        raise UnsupportedError(f"the address of {variable.name}")


def _lasting_variables(module: Module) -> list[Variable]:
    variables = dict.fromkeys([*module.all_variables, *module.shadowed])
    lasting = (each for each in variables if each.space in ("global", "const"))
    return [each for each in lasting if not (each.external or each.type.endswith("ref"))]


def _move_constants_to_global(module: Module, variables: Sequence[Variable]) -> None:
    """Make constants read-only global memory, as on a GPU, where the host can take their address."""
    if all(variable.space != "const" for variable in variables):
        return
    for variable in variables:
        variable.space = "global"
    for function in module.functions.values():
        for statement in function.body:
            if isinstance(statement, PtxInstruction) and "const" in statement.modifiers:
                words = statement.modifiers
                statement.modifiers = tuple("global" if w == "const" else w for w in words)
