"""Which branches decide whether a block runs (Ferrante, Ottenstein and Warren, TOPLAS 1987)."""

from collections import defaultdict
from collections.abc import Sequence

from redlab.ir.functions import BasicBlock
from redlab.ir.operations import Exit, Return, Trap


def controlling_blocks(blocks: Sequence[BasicBlock]) -> dict[BasicBlock, list[BasicBlock]]:
    """For each block, those from which one way must lead to it while another need not."""
    following = _post_dominators(blocks)
    controlling: dict[BasicBlock, list[BasicBlock]] = defaultdict(list)
    for place, block in enumerate(blocks):
        decided = 0
        for successor in block.successors:
            decided |= following[successor]
        unavoidable = following[block] & ~(1 << place)  # a loop's branch may decide on itself
        decided &= ~unavoidable
        while decided:
            last = decided.bit_length() - 1
            controlling[blocks[last]].append(block)
            decided ^= 1 << last
    return controlling


def _post_dominators(blocks: Sequence[BasicBlock]) -> dict[BasicBlock, int]:
    """For each block, a bit for each one that lies on every way from it to the function's end."""
    everything = (1 << len(blocks)) - 1
    following = dict.fromkeys(blocks, everything)
    has_changed = True
    while has_changed:
        has_changed = False
        for place, block in reversed(list(enumerate(blocks))):
            may_end = isinstance(block.last, (Exit, Return, Trap)) or not block.successors
            common = 0 if may_end else everything
            for successor in block.successors:
                common &= following[successor]
            common |= 1 << place
            has_changed |= common != following[block]
            following[block] = common
    return following
