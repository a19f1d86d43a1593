"""From a PTX module to a program: lay out memory, lower each function, run the passes, encode."""

from collections.abc import Callable
from dataclasses import dataclass

from redlab.ir.functions import Function, IrKernel
from redlab.ir.operands import Rows
from redlab.ir.operations import Operation
from redlab.ir.passes import Passes
from redlab.ir.source import Source
from redlab.ir.verify import verify
from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.lower.descriptor_addresses import mask_descriptor_addresses
from redlab.lockstep.lower.emitter import Emitter
from redlab.lockstep.lower.encode import Encoding, encode
from redlab.lockstep.lower.linkage import function_address
from redlab.lockstep.lower.placement import Layout
from redlab.lockstep.lower.reach import Reach, find_reach, require_size
from redlab.lockstep.lower.translate import translate_function
from redlab.ptx import syntax


@dataclass(eq=False)
class LoweredKernel:
    """One kernel, as PTX, as IR and as the engine's arrays. Launches do not change it."""

    entry: syntax.PtxFunction
    layout: Layout
    instructions: dict[Source, syntax.PtxInstruction]  # what each operation was lowered from
    kernel: IrKernel
    encoding: Encoding

    @property
    def operations(self) -> list[Operation]:
        """The operations of all its functions, by pc."""
        return self.kernel.operations

    @property
    def rows(self) -> Rows:
        return self.kernel.rows

    @property
    def entry_pc(self) -> int:
        return self.kernel.entry.blocks[0].pc

    @property
    def seeds(self) -> list[int]:
        return self.kernel.seeds


def decode(
    module: syntax.Module,
    entry: str,
    on_lowered: Callable[[Function], object] | None = None,
    reach: Reach | None = None,
) -> LoweredKernel:
    """Lower one kernel of a module, and encode it for the engine.

    `on_lowered` sees each function before the passes change it. Give `reach` if it is at hand. With
    REDLAB_DEBUG=1 in the environment, each function is verified before and after the passes.
    """
    reach = reach or find_reach(module, module.functions[entry])
    layout = Layout(module, reach)
    rows = Rows()
    passes = Passes(rows)
    instructions: dict[Source, syntax.PtxInstruction] = {}
    size = 0  # in operations, of which one instruction may become thousands
    for written in (*reach.functions, reach.entry):
        emitter = Emitter(written, _declare(written, reach, layout, rows), layout, rows)
        size += translate_function(emitter, size)
        function = emitter.finish()
        mask_descriptor_addresses(emitter)
        instructions |= emitter.instructions
        if on_lowered is not None:
            on_lowered(function)
        if IS_DEBUG:
            verify(function, rows, len(reach.functions))
        passes.run(function)
        if IS_DEBUG:
            verify(function, rows, len(reach.functions))
    kernel = passes.kernel()
    require_size(len(kernel.operations))
    return LoweredKernel(reach.entry, layout, instructions, kernel, encode(kernel))


def _declare(written: syntax.PtxFunction, reach: Reach, layout: Layout, rows: Rows) -> Function:
    """The function, as yet without a body."""
    name = written.name
    function = Function(name, number=None, blocks=[], registers=[], frame=layout.frames[name])
    if not written.is_entry:
        function.number = layout.function_number(name)
        function.address = function_address(layout.module, name)
        function.is_recursive = name in reach.recursive
        function.is_address_taken = name in reach.address_taken
        function.return_row = rows.new("return pc")
        function.stack_row = rows.new("caller's stack top")
        function.frame_row = rows.new("frame")
    return function
