"""Order a function's basic blocks so that running the lowest pc first makes lanes reconverge.

Compilers put blocks in any order. Here each comes after all that lead to it, a loop's blocks lie
together, and all of a loop's back edges meet in one last block, its *latch*.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from redlab.ir.functions import BasicBlock
from redlab.ir.operations import Call, Latch, Operation, Transfer

MAX_LOOP_DEPTH = 64

Label = Hashable  # anything but an operation
_Ranks = Mapping[BasicBlock, int]  # some blocks, each with its place in the text


def ordered_blocks(
    body: Sequence[Operation | Label], destinations: Mapping[Operation, Sequence[Label]]
) -> list[BasicBlock]:
    """The blocks of a body that can be reached, in order. `destinations` has each branch's labels."""
    blocks = _split(body, destinations)
    return _order(blocks[0], {block: rank for rank, block in enumerate(blocks)}, 0)


def falls_through(operation: Operation) -> bool:
    """Whether any lane can go on to what follows."""
    always_leaves = isinstance(operation, Transfer) and not isinstance(operation, Call)
    return not always_leaves or operation.guard is not None


def _split(
    body: Sequence[Operation | Label], destinations: Mapping[Operation, Sequence[Label]]
) -> list[BasicBlock]:
    blocks = [BasicBlock()]
    starts: dict[Label, BasicBlock] = {}
    # Debug information brings many labels that nothing branches to. They need no block.
    branched_to = {label for labels in destinations.values() for label in labels}
    operations = blocks[0].operations
    has_ended = False
    for item in body:
        if isinstance(item, Operation):
            if has_ended:
                blocks.append(BasicBlock(operations := []))
            operations.append(item)
            has_ended = isinstance(item, Transfer)
        elif item in branched_to:
            if operations:
                blocks.append(BasicBlock(operations := []))
            starts[item] = blocks[-1]
            has_ended = False
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        labels = destinations.get(block.last, ())
        if not all(label in starts for label in labels):
            raise block.last.source.error("a branch must go to a label on an instruction")
        block.targets = [starts[label] for label in labels]
        block.fallthrough = following if falls_through(block.last) else None
    return blocks


def _order(entry: BasicBlock, within: _Ranks, depth: int) -> list[BasicBlock]:
    if depth > MAX_LOOP_DEPTH:
        source = entry.operations[0].source
        raise source.error(f"loops are nested deeper than the limit of {MAX_LOOP_DEPTH}")
    ordered: list[BasicBlock] = []
    for component in _components(entry, within):
        header = component[0]
        going_back = [block for block in component if header in block.successors]
        if not going_back:
            ordered.append(header)
            continue
        source = max(going_back, key=within.__getitem__).last.source
        latch = BasicBlock([Latch(source)], fallthrough=header)
        for block in going_back:
            block.redirect(header, latch)
        # With its back edges gone, the cycles that remain in the component are inner loops.
        latch.loop = _order(header, {block: within[block] for block in component}, depth + 1)
        ordered += [*latch.loop, latch]
    return ordered


def _components(entry: BasicBlock, within: _Ranks) -> Iterator[list[BasicBlock]]:
    """Strongly connected components in topological order, each with its header first (Kosaraju)."""

    def onward(block: BasicBlock) -> Iterator[BasicBlock]:
        # Visiting later blocks first keeps the result close to the text's own order.
        inside = (successor for successor in block.successors if successor in within)
        return iter(sorted(inside, key=within.__getitem__, reverse=True))

    finished: list[BasicBlock] = []
    predecessors: dict[BasicBlock, list[BasicBlock]] = {entry: []}
    path = [(entry, onward(entry))]
    while path:
        block, remaining = path[-1]
        successor = next(remaining, None)
        if successor is None:
            finished.append(path.pop()[0])
            continue
        if successor not in predecessors:
            predecessors[successor] = []
            path.append((successor, onward(successor)))
        predecessors[successor].append(block)

    placed: set[BasicBlock] = set()
    for header in reversed(finished):
        if header not in placed:
            placed.add(header)
            component = [header]
            for block in component:
                new = [p for p in dict.fromkeys(predecessors[block]) if p not in placed]
                placed.update(new)
                component += new
            yield component
