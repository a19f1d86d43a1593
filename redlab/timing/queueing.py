"""The model: from a launch's work and a GPU's speeds to a time.

A multiprocessor holds a few blocks, and starts another when one ends. So by Little's law a wave of
blocks lasts as long as one block lives. A block lives for its own path, its trips to memory and its
waits at what it shares with others. Those waits grow with the rate at which blocks finish, so the
life is found as a fixed point, as in the mean-value analysis of a closed queueing network. No
resource can be more than fully busy, which gives the bounds of a roofline model.

All times here are in nanoseconds, so that bytes over GB/s is one.
"""

import math
from dataclasses import dataclass, replace

from redlab.lockstep.engine.probes.profile import LINE_BYTES
from redlab.timing import instruction_costs
from redlab.timing.paths import Path
from redlab.timing.speeds import Speeds
from redlab.timing.work import Work

_PORT_BYTES = 64  # that a multiprocessor exchanges with L2 in a cycle
_L2_HALVES = 2  # a store goes through both
_MULTIPROCESSORS_AN_ATOMIC = 4  # L2 updates a sector in a cycle for so many
_BISECTIONS = 30

Times = dict[str, float]  # by the name of a limit


@dataclass(frozen=True)
class Prediction:
    seconds: float
    limits: Times  # in seconds; see Estimate


def predict(work: Work, speeds: Speeds) -> Prediction:
    whole = _predict_evenly(work, speeds)
    if work.busy_blocks is None:
        return whole
    # Blocks with nothing to do thin out the average block, but they make no launch shorter.
    busy = _predict_evenly(replace(work.busy_blocks, tail=work.tail), speeds)
    return max(whole, busy, key=lambda prediction: prediction.seconds)


def _predict_evenly(work: Work, speeds: Speeds) -> Prediction:
    """Predict as if every block but the longest were the average one."""
    model = _Model(work, speeds)
    multiprocessors = work.gpu.multiprocessors
    wave = work.resident * multiprocessors
    full_waves, rest = divmod(work.blocks, wave)
    lives = full_waves * model.life(wave) if full_waves else 0.0
    lives += model.life(rest) if rest else 0.0

    most_blocks = math.ceil(work.blocks / multiprocessors)  # of one multiprocessor
    busy = {name: most_blocks * time for name, time in model.local.items()}
    busy = _larger(busy, {name: work.blocks * time for name, time in model.shared.items()})
    # A resource idles until the first block reaches it, and after the last has left it.
    idle = model.turnover + min(work.path.trips, 1) * model.latency(0)
    longest = model.alone(work.longest_path)
    running = max(lives, idle + max(busy.values()), _total(longest))

    tail = work.tail.cycles / speeds.clock_ghz + work.tail.trips * model.l2_latency
    once = {"launch": speeds.launch_ns, "last block": tail}
    waves = math.ceil(work.blocks / wave)
    waiting = {name: waves * time for name, time in model.alone(work.path).items()}
    limits = _larger(busy, max(waiting, longest, key=_total)) | once
    return Prediction((running + _total(once)) / 1e9, {name: t / 1e9 for name, t in limits.items()})


def _total(times: Times) -> float:
    return sum(times.values())


def _larger(some: Times, others: Times) -> Times:
    return {name: max(some.get(name, 0), others.get(name, 0)) for name in some | others}


def _miss_share(work: Work) -> float:
    """The share of trips to L2 that go on to memory. A trip lasts until its last line arrives."""
    traffic = work.traffic
    if not (traffic.read_bytes and work.path.trips):
        return 0.0
    of_lines = min(traffic.read_bytes / traffic.uncached / traffic.l2_read_bytes, 1)
    trips = work.blocks * work.block_warps * work.path.trips
    lines = max(traffic.l2_read_bytes / LINE_BYTES / trips, 1)
    return traffic.uncached * (1 - (1 - of_lines) ** lines)


class _Model:
    """The queueing network of one launch on one GPU.

    `local` says how long an average block keeps each resource of its multiprocessor busy, and
    `shared` each resource of the whole GPU.
    """

    def __init__(self, work: Work, speeds: Speeds) -> None:
        self._work = work
        self._speeds = speeds
        traffic = work.traffic
        clock = speeds.clock_ghz
        self.turnover = (speeds.turnover_cycles + work.block_warps * speeds.warp_cycles) / clock
        self.l2_latency = (speeds.l2_cycles - instruction_costs.L1_CYCLES) / clock
        self._miss_share = _miss_share(work)

        banks = "bank conflicts" if work.conflict_passes > work.passes / 3 else "L1 bandwidth"
        issue_cycles = work.issue_cycles
        if work.resident == 1 or work.blocks <= work.gpu.multiprocessors:
            # A block that is alone ends with its busiest scheduler.
            even = work.block_warps / work.gpu.schedulers
            issue_cycles *= math.ceil(even) / even
        self._queued = {
            "instruction issue": issue_cycles / clock,
            banks: work.passes / clock,
            "barriers": work.barrier_arrivals * instruction_costs.BARRIER_WARP_CYCLES / clock,
        }
        loaded = traffic.l2_read_bytes / work.blocks
        stored = traffic.l2_written_bytes / work.blocks
        self.local = self._queued | {
            "L2 bandwidth": max(loaded, stored) / _PORT_BYTES / clock,
            "block starts": speeds.start_ns,
        }

        moved = traffic.read_bytes + traffic.written_bytes
        # 0 for reads alone or writes alone, and 1 for as many writes as reads
        self._mix = 4 * traffic.read_bytes * traffic.written_bytes / moved**2 if moved else 0.0
        bandwidth = speeds.memory_gb_per_s * (1 - self._mix * (1 - speeds.mixed_efficiency))
        l2_bandwidth = speeds.l2_cycle_bytes * work.gpu.multiprocessors * clock
        contention = work.contention
        atomics = max(
            contention.hottest_cycles,
            contention.cycles * _MULTIPROCESSORS_AN_ATOMIC / work.gpu.multiprocessors,
            contention.serial_trips * max(speeds.l2_cycles, contention.rivals),
        )
        self.shared = {
            "memory bandwidth": moved / bandwidth / work.blocks,
            "L2 bandwidth": (loaded + _L2_HALVES * stored) / l2_bandwidth,
            "atomics": atomics / clock / work.blocks,
        }

    def latency(self, load: float) -> float:
        """The latency of a trip beyond L1, while memory is busy for the share `load` of the time."""
        speeds = self._speeds
        beyond_l2 = (speeds.memory_cycles - speeds.l2_cycles) / speeds.clock_ghz
        beyond_l2 += (
            speeds.queueing_ns * load / (1 - load) + speeds.turnaround_ns * self._mix * load
        )
        return self.l2_latency + self._miss_share * beyond_l2

    def alone(self, path: Path) -> Times:
        """The parts of a block's life on an idle GPU."""
        clock = self._speeds.clock_ghz
        other_cycles = max(path.cycles - path.barrier_cycles - path.conflict_cycles, 0)
        return {
            "block starts": self.turnover,
            "memory latency": path.trips * self.latency(0),
            "barriers": path.barrier_cycles / clock,
            "bank conflicts": path.conflict_cycles / clock,
            "instruction latency": other_cycles / clock,
        }

    def _idle(self, each: int, latency: float) -> float:
        """How long all the blocks of a multiprocessor wait at once, in the life of one.

        Blocks that start together share their units fairly, and so stay in step. Where a barrier
        holds their warps back until the data is there, only the time between starts parts them.
        """
        path = self._work.path
        if each == 1:
            return self.turnover + path.later_share * path.trips * latency
        lead = self.turnover + path.lead_cycles / self._speeds.clock_ghz + path.lead_trips * latency
        return path.later_share * lead - (each - 1) * self._speeds.start_ns

    def life(self, blocks: int) -> float:
        """How long a block lives while this many are on the GPU."""
        path = self._work.path
        each = math.ceil(blocks / self._work.gpu.multiprocessors)
        clock = self._speeds.clock_ghz
        busiest = max(self._queued.values())
        own = self.turnover + path.cycles / clock

        def needed(life: float) -> float:
            """The life that follows if blocks finish at the rate that this one implies."""
            latency = self.latency(blocks * self.shared["memory bandwidth"] / life)
            total = own + path.trips * latency
            for time in self._queued.values():
                others = (each - 1) * time / life  # the share of the time that they keep it busy
                total += time * others / (1 - others)
            return max(total, each * busiest + self._idle(each, latency))

        low = max(each * max(self.local.values()), blocks * max(self.shared.values())) * (1 + 1e-9)
        high = 2 * low + needed(2 * low)
        for _ in range(_BISECTIONS):
            middle = math.sqrt(low * high)
            if needed(middle) > middle:
                low = middle
            else:
                high = middle
        return high
