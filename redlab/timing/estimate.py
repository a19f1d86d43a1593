"""What `redlab.estimate` returns."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

from redlab._support.terminal import printable_line
from redlab.errors import RedlabError
from redlab.findings.render import plural, shape_text
from redlab.findings.storage import dump, require_format
from redlab.model.launch import Dim3
from redlab.timing import CERTAIN_ENOUGH

_FORMAT = "redlab-estimate"
_VERSION = 1

# What may limit a launch, each with what to do about it
LIMITS = {
    "launch": "the kernel is so short that launching it takes longest",
    "block starts": "blocks end faster than new ones start; give each more work",
    "memory latency": "too few loads are in flight; raise the occupancy, or load more at a time",
    "memory bandwidth": "memory is busy; only moving fewer bytes helps",
    "L2 bandwidth": "L2 is busy; coalesce accesses, or reuse data within a block",
    "L1 bandwidth": "the data path of L1 and shared memory is busy; keep more in registers",
    "bank conflicts": "lanes take turns at the banks of shared memory; pad or reorder the array",
    "instruction issue": "the schedulers or their arithmetic units are busy; do less per element",
    "instruction latency": "too few warps have an instruction ready; shorten the serial part",
    "barriers": "warps wait at barriers; use fewer, or give each thread more work between them",
    "atomics": "atomics queue up in L2; combine values within a warp or a block first",
    "last block": "the last block to finish works on alone; leave it less to combine",
}


@dataclass(frozen=True, repr=False)
class Estimate:
    """A model's figure for the time of one launch. It is no measurement.

    Attributes:
        kernel: The kernel's name.
        grid: The launch's blocks.
        block: The threads of each block.
        gpu: The name of the GPU that was modelled.
        seconds: The time of one of many launches that run back to back on the same data.
        limited_by: The name of the largest of `limits`.
        limits: For each limit that applies, the seconds that it would take alone.
        occupancy: The share of a multiprocessor's warps that may be resident.
        waves: How many times over the grid fills the GPU.
        memory_bytes: The bytes that are read from memory or written to it, and not just to L2.
        sampled_blocks: How many blocks ran in the checker.
        uncertainty: How far the sample may misjudge the whole grid's work, as a share of it. The
            model's own error comes on top.
        clock_mhz: The clock of the cores that was assumed.
        basis: Where the GPU's speeds come from. These last three are None in an estimate that
            was stored without them.
    """

    kernel: str
    grid: Dim3
    block: Dim3
    gpu: str
    seconds: float
    limited_by: str
    limits: Mapping[str, float]
    occupancy: float
    waves: float
    memory_bytes: float
    sampled_blocks: int
    uncertainty: float | None = None
    clock_mhz: float | None = None
    basis: str | None = None

    @property
    def reason(self) -> str:
        """A sentence on what limits the launch, and what to do about it."""
        return f"limited by {self.limited_by}: {LIMITS[self.limited_by]}"

    def to_json(self) -> str:
        """The estimate in the format `redlab-estimate`."""
        known = {name: value for name, value in asdict(self).items() if value is not None}
        return dump({"format": _FORMAT, "version": _VERSION, **known})

    @staticmethod
    def from_json(text: str | bytes) -> "Estimate":
        """Read what `to_json` or `redlab estimate --json` wrote, in any release."""
        try:
            stored = json.loads(text)
            require_format(stored, _FORMAT, _VERSION)
            return Estimate(
                kernel=str(stored["kernel"]),
                grid=_sizes(stored["grid"]),
                block=_sizes(stored["block"]),
                gpu=str(stored["gpu"]),
                seconds=float(stored["seconds"]),
                limited_by=_limit(stored["limited_by"]),
                limits={_limit(name): float(time) for name, time in stored["limits"].items()},
                occupancy=float(stored["occupancy"]),
                waves=float(stored["waves"]),
                memory_bytes=float(stored["memory_bytes"]),
                sampled_blocks=int(stored["sampled_blocks"]),
                uncertainty=float(stored["uncertainty"]) if "uncertainty" in stored else None,
                clock_mhz=float(stored["clock_mhz"]) if "clock_mhz" in stored else None,
                basis=str(stored["basis"]) if "basis" in stored else None,
            )
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
            raise RedlabError(f"this is not a whole redlab estimate: {error!r:.200}") from None

    def __repr__(self) -> str:
        launch = f"grid {shape_text(self.grid)}, block {shape_text(self.block)}"
        largest = Counter(self.limits).most_common(4)
        gpu = printable_line(self.gpu) + (f" at {self.clock_mhz:,g} MHz" if self.clock_mhz else "")
        lines = [
            f"estimate: {printable_line(self.kernel)} ({launch}) takes about"
            f" {time_text(self.seconds)} on the {gpu}",
            f"  {self.reason}",
            "  each alone: " + ", ".join(f"{name} {time_text(time)}" for name, time in largest),
            f"  {self.occupancy:.0%} occupancy, {self.waves:,.2f} waves;"
            f" modelled from {plural(self.sampled_blocks, 'block')}, not measured",
        ]
        if self.uncertainty is not None:
            lines.append(f"  {_sampling_text(self.uncertainty)}")
        if self.basis:
            lines.append(f"  the GPU's speeds come from {printable_line(self.basis)}")
        return "\n".join(lines)


def _sampling_text(uncertainty: float) -> str:
    if uncertainty <= CERTAIN_ENOUGH:
        return f"the sample fixes the grid's work to within {CERTAIN_ENOUGH:.0%}"
    return f"the blocks differ, so the sample may misjudge the grid's work by {uncertainty:.0%}"


def _sizes(stored: Iterable[int]) -> Dim3:
    x, y, z = map(int, stored)
    return x, y, z


def _limit(name: str) -> str:
    if name not in LIMITS:
        raise ValueError(f"unknown limit {name!r}")
    return name


def combined(estimates: Iterable[Estimate]) -> tuple[float, str]:
    """The seconds of launches that follow one another, and what limits most of that time."""
    seconds: dict[str, float] = {}
    for each in estimates:
        seconds[each.limited_by] = seconds.get(each.limited_by, 0.0) + each.seconds
    return sum(seconds.values()), max(seconds, key=seconds.__getitem__, default="")


def time_text(seconds: float) -> str:
    """A time to three digits, which is more than an estimate is good for."""
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"
