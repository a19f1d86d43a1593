"""Give each variable that a kernel can reach its place in the address space."""

from collections.abc import Iterable, Sequence

from redlab.ir.layout import (
    MAX_REGIONS_WITH_RANKS,
    SPACES,
    AddressSpace,
    Extent,
    Frame,
    Place,
    Space,
    round_up,
)
from redlab.lockstep.lower.linkage import initial_bytes, missing_function
from redlab.lockstep.lower.reach import Reach, definition, leaves
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import (
    Module,
    Offset,
    Operand,
    PtxFunction,
    PtxInstruction,
    PtxRegister,
    Variable,
    malformed,
)

CALL_AREA = 0  # arguments and results pass through the start of local memory
RESERVED_SHARED = "(reserved)"
DYNAMIC_SHARED = "(dynamic)"
GRID_WORKSPACE = "the grid's workspace"


def passing_offsets(operands: Iterable[Operand]) -> list[int]:
    """Where each argument goes in the call area, and lastly where they end."""
    offsets = [CALL_AREA]
    for operand in operands:
        offsets.append(offsets[-1] + round_up(getattr(operand, "size", 8), 16))
    return offsets


class Layout(AddressSpace[Variable]):
    def __init__(self, module: Module, reach: Reach) -> None:
        super().__init__()
        self.module = module
        self.entry = reach.entry
        self._functions = {function.name: index for index, function in enumerate(reach.functions)}
        self._homes: dict[Variable, tuple[Extent[Variable] | None, int]] = {}  # None: a frame
        self.frames: dict[str, Frame] = {}
        self.on_device: list[Extent[Variable]] = []  # the variables of a loaded module

        self._indexed = _indexed_variables([reach.entry, *reach.functions])
        self.parameters = self.add("the kernel's parameters", Space.PARAMETER, 0)
        for parameter in reach.entry.parameters:
            if not isinstance(parameter, Variable) or parameter.space != "param":
                raise malformed(reach.entry.position, "a kernel's parameters must be .param")
            offset = self.reserve(Space.PARAMETER, parameter.size, parameter.align)
            self._place_parameter(parameter, self.parameters, offset)
        self.parameters.size = self.sizes[Space.PARAMETER]

        # CUDA's libraries keep scratch values in these two, which the driver provides.
        uses_reserved = any(name.startswith("reserved_smem") for name in reach.specials)
        self.reserved = self.add(RESERVED_SHARED, Space.SHARED, 1024 if uses_reserved else 0)
        self.workspace = self.add(GRID_WORKSPACE, Space.GLOBAL, 16)

        self._lay_out_frames(reach)
        for variable in reach.variables:
            if variable not in self._homes and variable.space in ("shared", "const", "global"):
                if not variable.external and not variable.type.endswith("ref"):
                    self._add_variable(variable)
        dynamic = [v for v in reach.variables if v.external and v.space == "shared"]
        align = max((variable.align for variable in dynamic), default=16)
        self.dynamic_shared = self.add(DYNAMIC_SHARED, Space.SHARED, 0, align)
        self.dynamic_shared.variable = next(iter(dynamic), None)
        self._homes.update(dict.fromkeys(dynamic, (self.dynamic_shared, 0)))
        self.stack = self.add("the stack", Space.LOCAL, 0, 256)
        self.assign_addresses(wants_ranks=reach.maps_addresses)

    def require_remote_addresses(self) -> None:
        if not self.has_remote_addresses:
            raise UnsupportedError(
                f"another block's shared memory, in a kernel of over {MAX_REGIONS_WITH_RANKS} variables"
            )

    def place_of(self, variable: Variable) -> Place:
        if variable.external:
            variable = definition(self.module, variable)
        if (home := self._homes.get(variable)) is None:
            raise UnsupportedError(f"the variable {variable.name}, which is defined elsewhere")
        extent, inside = home
        if extent is None:
            return Place(Space.LOCAL, inside, is_in_frame=True)
        return Place(extent.space, extent.address + inside, extent.offset + inside)

    def defines(self, name: str) -> bool:
        return name in self._functions

    def function_number(self, name: str) -> int:
        if not self.defines(name):
            raise missing_function(self.module, name)
        return self._functions[name]

    def initial_bytes(self, variable: Variable) -> bytes:
        """The start of a variable's contents. The rest is zero."""
        return initial_bytes(self.module, variable, self.place_of, self.entry.position)

    def _add_variable(self, variable: Variable) -> None:
        space = SPACES[variable.space]
        extent: Extent[Variable]
        if address := self.module.addresses.get(variable):
            extent = Extent(variable.name, space, 0, variable.size, address=address)
            self.on_device.append(extent)
        else:
            extent = self.add(variable.name, space, variable.size, variable.align)
        extent.variable = variable
        self._homes[variable] = extent, 0

    def _place_parameter(self, parameter: Variable, common: Extent[Variable], offset: int) -> None:
        """Place a parameter. Address ranges are few, so only one that can be overrun gets its own."""
        self._homes[parameter] = common, offset
        if parameter in self._indexed:
            self.small.append(
                Extent(parameter.name, common.space, offset, parameter.size, parameter)
            )
            self._homes[parameter] = self.small[-1], 0

    def _lay_out_frames(self, reach: Reach) -> None:
        functions = [reach.entry, *reach.functions]
        # One region spans the call area and every function's .param variables.
        self.call_area = self.add("call arguments", Space.LOCAL, _call_area_bytes(functions))
        for function in functions:
            frame = Frame(self.sizes[Space.LOCAL])
            self.frames[function.name] = frame
            for variable in [*function.parameters, *function.results, *function.variables]:
                if not isinstance(variable, Variable) or variable in self._homes:
                    continue
                if variable.space == "param":
                    offset = self.reserve(Space.LOCAL, variable.size, max(variable.align, 8))
                    self._place_parameter(variable, self.call_area, offset)
                elif variable.space == "local" and function.name in reach.recursive:
                    offset = round_up(frame.stack_bytes, variable.align)
                    self._homes[variable] = None, offset
                    frame.stack_bytes = offset + variable.size
                    frame.stack_align = max(frame.stack_align, variable.align)
                elif variable.space == "local":
                    self._add_variable(variable)
            frame.static_bytes = self.sizes[Space.LOCAL] - frame.static_offset
        self.call_area.size = self.sizes[Space.LOCAL]


def _indexed_variables(functions: Sequence[PtxFunction]) -> set[Operand]:
    """The variables whose address is taken, or that are accessed at a place outside them."""
    found: set[Operand] = set()
    for statement in (statement for function in functions for statement in function.body):
        if not isinstance(statement, PtxInstruction) or statement.opcode == "call":
            continue
        for operand in statement.operands:
            if isinstance(operand, Variable):
                found.add(operand)
            elif isinstance(operand, Offset) and not isinstance(base := operand.base, PtxRegister):
                is_access = operand.bracketed and statement.opcode in ("ld", "st")
                if not (is_access and isinstance(base, Variable)):
                    found.update(leaf for leaf in leaves([base]) if isinstance(leaf, Variable))
                elif not 0 <= operand.offset < base.size:
                    found.add(base)
    return found


def _call_area_bytes(functions: Sequence[PtxFunction]) -> int:
    lists: list[Sequence[Operand]] = []
    for function in functions:
        if not function.is_entry:
            lists += [function.parameters, function.results]
        calls = (s for s in function.body if isinstance(s, PtxInstruction) and s.opcode == "call")
        lists += [leaves([operand]) for call in calls for operand in call.operands]
    return max((passing_offsets(operands)[-1] for operands in lists), default=0)
