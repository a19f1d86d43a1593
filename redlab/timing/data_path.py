"""What the average block's accesses cost the data path that L1 and shared memory have in common."""

from dataclasses import dataclass

import numpy as np

from redlab.ir import operations as ops
from redlab.lockstep.engine.probes.tallies import BANK_BYTES
from redlab.timing.instruction_costs import is_argument_passing, is_of_floats
from redlab.timing.machine_code import MachineCode
from redlab.timing.pipes import Pipes
from redlab.timing.sampling import Floats, Sample
from redlab.timing.traffic import Misses

# L1 has four banks of tags, and a request's lines fall among them unevenly. This line follows the
# tag cycles that gpu-benches counted for each stride on an A100, an A40 and a GH200.
_CYCLES_A_LINE = 0.25
_UNEVEN_CYCLES = 0.6

_PASSES_A_FILL = 0.5  # a sector from L2 is written into the banks, at the 64 bytes a cycle of L2
_BYTES_A_BROADCAST = 8  # the most that one pass gives each lane


@dataclass(frozen=True)
class Accesses:
    """By pc, for the average block"""

    requests: Floats
    shared_requests: Floats
    local_requests: Floats
    waits: Floats  # the requests that wait for a trip beyond L1
    passes: Floats
    conflicts: Floats  # the passes that bank conflicts in shared memory add
    busy_cycles: Floats  # the passes, and all else that holds the path


def accesses_of(code: MachineCode, sample: Sample, misses: Misses, pipes: Pipes) -> Accesses:
    def mean(name: str) -> Floats:
        return sample.mean(sample.counts.traffic[name])

    requests = mean("requests")
    in_shared = mean("shared_requests")
    in_local = mean("local_requests")
    lines = mean("lines")
    passes = np.maximum(
        mean("passes"), (lines > 0) * (_CYCLES_A_LINE * lines + _UNEVEN_CYCLES * requests)
    )
    conflicts = np.zeros(len(passes))
    for pc in np.flatnonzero(requests).tolist():
        operation = code.operations[pc]
        assert isinstance(operation, ops.MemoryOperation)
        if is_argument_passing(operation):
            requests[pc] = passes[pc] = in_local[pc] = 0
        elif pc in code.absent:
            passes[pc] = in_local[pc] = 0
        elif in_shared[pc]:
            width = code.widths.get(pc, operation.width)
            passes[pc] = max(passes[pc], in_shared[pc] * width / _BYTES_A_BROADCAST)
            if isinstance(operation, ops.Atomic) and is_of_floats(operation):
                # It is a loop of a load and a compare-and-swap. In each round, one of the lanes
                # that compete for an address succeeds.
                passes[pc] *= 1 + (passes[pc] / in_shared[pc] + 1) / 2
            conflicts[pc] = max(passes[pc] - in_shared[pc] * max(width / BANK_BYTES, 1), 0)
    busy_cycles = np.maximum(passes, (passes > 0) * requests * pipes.access_cycles)
    busy_cycles += _PASSES_A_FILL * misses.fills / sample.total_blocks
    waits = misses.waits / sample.total_blocks
    return Accesses(requests, in_shared, in_local, waits, passes, conflicts, busy_cycles)
