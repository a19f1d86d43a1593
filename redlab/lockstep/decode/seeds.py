"""Find the plain loads that seed a compare-and-swap, and make them relaxed.

A stale value there only costs a retry, so such a load does not race with other atomics.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from redlab.lockstep import codes
from redlab.lockstep.decode.layout import window
from redlab.lockstep.decode.steps import Rows, Step
from redlab.lockstep.instructions import MEANINGS

_MAX_DEPTH = 12


class _Addresses:
    """Tells whether two accesses have the same address, from how each was computed."""

    def __init__(self, writers: dict[int, list[Step]], rows: Rows) -> None:
        self._writers = writers
        self._constants = {~row: value for value, row in rows.constants.items()}
        self._sums: dict[int, tuple[Counter[Hashable], int]] = {}
        self._is_opaque = False

    def may_be_equal(self, first: Step, second: Step) -> bool:
        self._sums.clear()
        self._is_opaque = False
        return self._of(first) == self._of(second) or self._is_opaque

    def _of(self, access: Step) -> tuple[Counter[Hashable], int]:
        terms, constant = self._sum(access.base, 0)
        return terms, constant + access.fields["offset"] + window(access.fields["space"])

    def _sum(self, register: int, depth: int) -> tuple[Counter[Hashable], int]:
        if register not in self._sums:
            self._sums[register] = self._expand(register, depth)
        return self._sums[register]

    def _expand(self, register: int, depth: int) -> tuple[Counter[Hashable], int]:
        if register in self._constants:
            return Counter(), self._constants[register]
        writers = self._writers.get(register, [])
        # Unoptimised code reloads its pointers from the stack, which hides that they are equal.
        self._is_opaque |= any(step.family == codes.LOAD for step in writers)
        if len(writers) != 1 or writers[0].family != codes.COMPUTE or depth > _MAX_DEPTH:
            return Counter([register]), 0
        parts = [self._sum(source, depth + 1) for source in writers[0].sources]
        opcode = MEANINGS[writers[0].fields["op"]].opcode
        if opcode in ("mov", "add"):
            return sum((terms for terms, _ in parts), Counter()), sum(c for _, c in parts)
        shape = hash((opcode, *((frozenset(terms.items()), c) for terms, c in parts)))
        return Counter([("computed", shape)]), 0


def relax_seeds(steps: Sequence[Step], rows: Rows) -> None:
    swaps = [s for s in steps if s.family == codes.ATOMIC and s.fields["mode"] & codes.COMPARES]
    writers: dict[int, list[Step]] = defaultdict(list)
    for step in steps if swaps else ():
        for register in step.writes:
            writers[register].append(step)
    addresses = _Addresses(writers, rows)
    for swap in swaps:
        feeding = [swap.sources[0]]
        for register in feeding:
            for step in writers.get(register, ()):
                if step.family == codes.COMPUTE:
                    feeding += [source for source in step.sources if source not in feeding]
                elif step.family == codes.LOAD and addresses.may_be_equal(step, swap):
                    step.fields["access"] |= codes.STRONG
