"""Run some of a launch's blocks on lazy copies of its arrays, and return what each of them did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redlab.findings import Finding
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.structs import ctype, size_of
from redlab.lockstep.engine.machine.memory.lazy_copies import Preset
from redlab.lockstep.engine.probes.profile import (
    CACHED_LINES,
    LINE_BYTES,
    CachedLine,
    InstructionTraffic,
    Profile,
)
from redlab.lockstep.engine.probes.tallies import Tallies
from redlab.lockstep.execution.launch_run import Run, execute
from redlab.lockstep.execution.probe_results import TALLY_NAMES, atomic_queues, tallies_by_pc
from redlab.lockstep.explain.grouping import explain_faults
from redlab.lockstep.explain.listing import Listing
from redlab.lockstep.explain.run_view import RunView
from redlab.model.arrays import address_of
from redlab.model.footprints import Attachment
from redlab.model.global_memory import zeroed
from redlab.model.launch import Schedule, Shape
from redlab.model.launch_arguments import Argument
from redlab.model.options import Options

Counts = NDArray[np.int64]

_LATEST_LINES = 64  # a warp's last loads are back to back, so others cannot have evicted these
_STOPPING_KINDS = ("stack-overflow", "trap", "hang", "unsupported")


@dataclass(frozen=True)
class Sampled:
    """What a sample of blocks did. They are dealt in turn into groups, whose counts are summed."""

    issued: Counts  # by group, warp and pc
    executed: Counts  # by group, warp and pc: the issues in which some lane passed the guard
    lanes: Counts  # by group and pc: the lanes that passed the guard
    traffic: NDArray[Any]  # by group and pc, with the fields of `InstructionTraffic`
    queues: NDArray[Any] | None  # see `atomic_queues`
    global_bytes: int  # of all that the kernel can reach
    obstacle: Finding | None  # why the blocks did not run to their end


@dataclass(frozen=True)
class Sampler:
    """One launch, of which any blocks can be run."""

    listing: Listing
    shape: Shape
    arguments: Sequence[Argument]
    options: Options
    attachment: Attachment | None
    is_aggregated: NDArray[np.bool_]  # see `Profile`
    l1_bytes: int  # a warp's share of each cache
    l2_bytes: int

    def run(self, blocks: Counts, groups: int, preset: tuple[int, int] = (0, 0)) -> Sampled:
        """Run these blocks. `preset` is the address of a word, and the value that it starts with."""
        program = self.listing.program
        traffic = np.zeros((groups, len(program.operations)), ctype(InstructionTraffic))
        cache = zeroed(CACHED_LINES * size_of(CachedLine))
        profile = {
            "traffic": address_of(traffic),
            "cache": address_of(cache),
            "is_aggregated": address_of(self.is_aggregated),
            "l1_lines": max(self.l1_bytes // LINE_BYTES, _LATEST_LINES),
            "l2_lines": max(self.l2_bytes // LINE_BYTES, _LATEST_LINES),
        }
        run = execute(
            program,
            self.shape,
            self.arguments,
            self.options,
            Schedule(is_extra=True),
            attachment=self.attachment,
            settings={
                Tallies: {"groups": groups},
                Profile: profile,
                Preset: dict(zip(("address", "value"), preset, strict=True)),
            },
            sample=np.ascontiguousarray(blocks, np.int64),
        )
        tallies = run.result_of(tallies_by_pc).reshape(
            groups, self.shape.block_warps, -1, len(TALLY_NAMES)
        )
        return Sampled(
            tallies[..., TALLY_NAMES.index("issued")],
            tallies[..., TALLY_NAMES.index("executed")],
            tallies[..., TALLY_NAMES.index("active_lanes")].sum(axis=1),
            traffic,
            run.result_of(atomic_queues),
            sum(area.size for area in run.memory.areas if area.space == codes.GLOBAL),
            self._obstacle(run),
        )

    def _obstacle(self, run: Run) -> Finding | None:
        if run.status == codes.FINISHED and not run.lost_threads:
            return None
        findings = explain_faults(RunView(self.listing, run)).shown
        return min(findings, key=lambda finding: finding.kind not in _STOPPING_KINDS)
