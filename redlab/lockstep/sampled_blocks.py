"""Run some of a launch's blocks on lazy copies of its arrays, and return what each of them did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redlab.findings import Finding
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.structs import ctype, size_of
from redlab.lockstep.engine.machine.memory.lazy_copies import Preset
from redlab.lockstep.engine.probes.profile import (
    MOST_TOUCHES,
    RECENT_ENTRIES,
    InstructionTraffic,
    LineTouch,
    Profile,
    RecentLine,
)
from redlab.lockstep.engine.probes.tallies import Tallies
from redlab.lockstep.execution.launch_run import Run, execute
from redlab.lockstep.execution.probe_results import (
    TALLY_NAMES,
    atomic_queues,
    logged_touches,
    tallies_by_pc,
)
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

_STOPPING_KINDS = ("stack-overflow", "trap", "hang", "unsupported")
_QUEUE = np.dtype([(name, np.int64) for name in ("address", "block", "pc", "turns")])


@dataclass(frozen=True)
class Sampled:
    """What some blocks did. They are numbered as they ran, and a group's counts are summed."""

    groups: Counts  # by block
    # By group and pc
    issued: Counts
    most_issued: Counts  # by any one of a block's warps
    executed: Counts  # the issues in which some lane passed the guard
    most_executed: Counts
    lanes: Counts  # those that passed the guard
    traffic: NDArray[Any]  # with the fields of `InstructionTraffic`

    touches: NDArray[Any]  # with the fields of `LineTouch`
    thinning: int  # they are those of one line in 2 ** thinning
    queues: NDArray[Any]  # the `turns` that atomics of a `block` and a `pc` took at an `address`
    global_bytes: int  # of all that the kernel can reach
    obstacle: Finding | None  # why the blocks did not run to their end


def joined(parts: Sequence[Sampled]) -> Sampled:
    """The counts of several runs of one launch, as if they were one run."""
    first_blocks = np.cumsum([0, *(len(part.groups) for part in parts)])
    first_groups = np.cumsum([0, *(len(part.issued) for part in parts)])

    def records(name: str) -> NDArray[Any]:
        tables = [getattr(part, name) for part in parts]
        table = np.concatenate(tables)
        table["block"] += first_blocks[:-1].repeat([len(each) for each in tables])
        return table

    touches = records("touches")
    thinning = max(part.thinning for part in parts)
    while len(touches := touches[touches["hash"] % (1 << thinning) == 0]) > MOST_TOUCHES:
        thinning += 1
    by_group = ("issued", "most_issued", "executed", "most_executed", "lanes", "traffic")
    tables: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in by_group
    }
    return replace(
        parts[0],
        groups=np.concatenate([part.groups + first_groups[i] for i, part in enumerate(parts)]),
        touches=touches,
        thinning=thinning,
        queues=records("queues"),
        **tables,
    )


@dataclass(frozen=True)
class Sampler:
    """One launch, of which any blocks can be run."""

    listing: Listing
    shape: Shape
    arguments: Sequence[Argument]
    options: Options
    attachment: Attachment | None
    turn_rules: NDArray[np.uint8]  # see `Profile`

    def run(self, blocks: Counts, groups: int, preset: tuple[int, int] = (0, 0)) -> Sampled:
        """Run these blocks, and deal them in turn into groups.

        `preset` is the address of a word, and the value that it starts with.
        """
        program = self.listing.program
        pcs = len(program.operations)
        traffic = np.zeros((groups, pcs), ctype(InstructionTraffic))
        touches = zeroed(MOST_TOUCHES * size_of(LineTouch)).view(ctype(LineTouch))
        recent = zeroed(RECENT_ENTRIES * size_of(RecentLine))
        profile = {
            "traffic": address_of(traffic),
            "touches": address_of(touches),
            "recent": address_of(recent),
            "turn_rules": address_of(self.turn_rules),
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
        tallies = run.result_of(tallies_by_pc).reshape(groups, self.shape.block_warps, pcs, -1)
        issued = tallies[..., TALLY_NAMES.index("issued")]
        executed = tallies[..., TALLY_NAMES.index("executed")]
        touch_count, thinning = run.result_of(logged_touches)
        return Sampled(
            groups=np.arange(len(blocks)) % groups,
            issued=issued.sum(axis=1),
            most_issued=issued.max(axis=1),
            executed=executed.sum(axis=1),
            most_executed=executed.max(axis=1),
            lanes=tallies[..., TALLY_NAMES.index("active_lanes")].sum(axis=1),
            traffic=traffic,
            touches=touches[:touch_count].copy(),
            thinning=thinning,
            queues=_queues(run.result_of(atomic_queues), pcs),
            global_bytes=sum(area.size for area in run.memory.areas if area.space == codes.GLOBAL),
            obstacle=self._obstacle(run),
        )

    def _obstacle(self, run: Run) -> Finding | None:
        if run.status == codes.FINISHED and not run.lost_threads:
            return None
        findings = explain_faults(RunView(self.listing, run)).shown
        return min(findings, key=lambda finding: finding.kind not in _STOPPING_KINDS)


def _queues(entries: NDArray[Any] | None, pcs: int) -> NDArray[Any]:
    if entries is None:
        return np.zeros(0, _QUEUE)
    queues = np.zeros(len(entries), _QUEUE)
    queues["address"] = entries["key"]
    queues["block"], queues["pc"] = np.divmod(entries["subkey"], pcs)
    queues["turns"] = entries["stamp"]
    return queues
