"""Tell apart the times that one aligned barrier is reached: by loop pass, and by chain of calls.

Threads may meet at an aligned barrier only if they took the same way there (PTX ISA, `barrier`).
So each function and loop that holds one gets a *context*, a number for each thread. A call or a
loop's entry derives it from the context outside, and each pass of the loop adds one. Matrix
operations are aligned too, among the lanes of a warp.
"""

from redlab.ir.functions import BasicBlock, Function, predecessors_of, reachable
from redlab.ir.matrix_operations import MatrixOperation
from redlab.ir.operations import NO_CONTEXT, Barrier, Call, EnterContext, Latch, Operation


class Contexts:
    """Numbers the contexts of one kernel. Give it callees before their callers."""

    def __init__(self) -> None:
        self.count = NO_CONTEXT + 1
        self._waiting: set[int] = set()  # the functions that reach an aligned barrier

    def track(self, function: Function) -> None:
        waits = {block: list(filter(self._waits, block.operations)) for block in function.blocks}
        waiting = {block for block in waits if waits[block]}
        if not waiting:
            return
        if function.number is not None:
            self._waiting.add(function.number)
        if function.is_recursive:
            return  # an inner call would overwrite the outer one's contexts
        if function.number is not None:
            function.context = self._new_context()
        contexts = self._track_loops(function, waiting)
        for block in waiting:
            for operation in waits[block]:
                assert isinstance(operation, (Barrier, Call, MatrixOperation))
                operation.context = contexts[block]

    def _new_context(self) -> int:
        self.count += 1
        return self.count - 1

    def _waits(self, operation: Operation) -> bool:
        """Whether an operation is aligned (a barrier or a matrix one), or a call that may reach one."""
        if isinstance(operation, Call):
            is_indirect = operation.callee is None
            return bool(self._waiting) if is_indirect else operation.callee in self._waiting
        if isinstance(operation, MatrixOperation):
            return True
        return isinstance(operation, Barrier) and operation.is_aligned

    def _track_loops(self, function: Function, waiting: set[BasicBlock]) -> dict[BasicBlock, int]:
        """Give a context to each loop that has a waiting block. Returns each block's innermost."""
        contexts = dict.fromkeys(function.blocks, function.context)
        predecessors = predecessors_of(function.blocks)

        new_before: dict[BasicBlock, BasicBlock] = {}
        for latch in reversed(function.blocks):  # outer loops first
            if waiting.isdisjoint(latch.loop):
                continue
            header = latch.loop[0]
            inside = {latch, *latch.loop}
            if not all(inside.issuperset(predecessors[block]) for block in latch.loop[1:]):
                continue  # a loop with several ways in has no one place to start its count
            context = self._new_context()
            enter = EnterContext(header.operations[0].source, context, contexts[header])
            new_before[header] = BasicBlock([enter], fallthrough=header)
            for block in predecessors[header]:
                if block not in inside:
                    block.redirect(header, new_before[header])
            contexts.update(dict.fromkeys(inside, context))
            assert isinstance(latch.last, Latch)
            latch.last.context = context
            if uncounted := _latch_for_shortcuts(latch, waiting):
                new_before[latch] = uncounted
        _insert(function, new_before)
        return contexts


def _is_barrier(operation: Operation) -> bool:
    return isinstance(operation, (Barrier, Call))


def _latch_for_shortcuts(latch: BasicBlock, waiting: set[BasicBlock]) -> BasicBlock | None:
    """Send the ways round that no barrier leads to through a second latch, which counts no pass.

    Such a way is really an inner loop that shares its header with this one.
    """
    inside = set(latch.loop)
    # Warps that meet at a barrier may have gone round a matrix operation unequally often.
    with_barriers = {b for b in inside & waiting if any(map(_is_barrier, b.operations))}
    after_barrier = reachable(
        with_barriers or inside & waiting, lambda block: inside.intersection(block.successors)
    )
    shortcuts = [b for b in latch.loop if latch in b.successors and b not in after_barrier]
    if not shortcuts:
        return None
    inner = BasicBlock([Latch(shortcuts[-1].last.source)], latch.fallthrough, loop=latch.loop)
    for block in shortcuts:
        block.redirect(latch, inner)
    return inner


def _insert(function: Function, new_before: dict[BasicBlock, BasicBlock]) -> None:
    """Put each new block before an old one, and into the loops that lie around it."""
    blocks: list[BasicBlock] = []
    for block in function.blocks:
        if block in new_before:
            blocks.append(new_before[block])
        blocks.append(block)
    places = {block: place for place, block in enumerate(blocks)}
    for block in blocks:
        if block.loop:
            block.loop = blocks[places[block.loop[0]] : places[block]]
    function.blocks = blocks
