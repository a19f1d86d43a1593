"""Run a program on the engine and on the oracle, and compare the races that they find."""

import os
from dataclasses import dataclass, replace

import numpy as np

from redlab import ptx
from redlab.findings.context import SourceContext
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.machine.collectors import collects
from redlab.lockstep.engine.probes.tracing import Tracing
from redlab.lockstep.engine.races.copies.lifetimes import AFTER_EXIT, EXITS_DURING_COPY
from redlab.lockstep.engine.races.detector import Detector
from redlab.lockstep.engine.races.search import RACE
from redlab.lockstep.execution.launch_run import execute
from redlab.lockstep.execution.probe_results import recorded_events
from redlab.lockstep.explain.listing import Listing
from redlab.lockstep.explain.run_view import RunView
from redlab.lockstep.lower import decode
from redlab.model.launch import Schedule, launch_shape
from redlab.model.options import Options
from tests.lockstep.async_oracle import ASYNCHRONOUS, BULK_BYTES, SOURCES, AsyncOracle
from tests.lockstep.oracle import BLOCKS, WARPS, Oracle, lowest, memory_of
from tests.lockstep.program_text import MOST_OPS, THREADS, program_text
from tests.support import PROLOGUE

EXAMPLES = int(os.environ.get("REDLAB_ORACLE_EXAMPLES", 200))
FIRST_LINE = PROLOGUE.count("\n") + 2  # that of a program's first op


@collects
def freed_clock_nodes(launch, program):
    """How many nodes of vector clocks are on the free list when a launch ends."""
    clocks = attached(launch, Detector).clocks
    return max(clocks.nodes.count - 1, 0) - clocks.in_use


class EngineRun:
    """A program's run on the engine, with its trace and a fault for each word that has a race."""

    def __init__(self, program, schedule, blocks, cluster, block_warps, collects_every_turn):
        self.program = program
        self.block_warps = block_warps
        self.results = np.zeros((MOST_OPS, THREADS), np.uint64)
        text = program_text(program, blocks, bool(cluster), block_warps)
        self.run = execute(
            decode(ptx.parse(text), "k"),
            launch_shape(blocks, 32 * block_warps, 0, cluster),
            [("a", np.zeros(1024, np.int32)), ("c", self.results)],
            Options(),
            schedule,
            settings={
                Detector: {"reports_each_word": 1, "collects_every_turn": collects_every_turn},
                Tracing: {"limit": 9999},
            },
        )
        self.listing = Listing(self.run.program, SourceContext())
        assert self.run.status == codes.FINISHED

    def index_of(self, pc):
        """The index in the program of the op that an instruction belongs to."""
        return self.listing.line_of(pc)[1] - FIRST_LINE

    def replay_on(self, oracle):
        events, dropped = self.run.result_of(recorded_events)
        assert not dropped
        for event in events:
            index = self.index_of(event["pc"])
            if index < 0:  # the set-up
                continue
            op = self.program[index]
            stores_result = op.kind != "st" and self.listing.access_of(event["pc"]) == "write"
            if stores_result or op.kind in ASYNCHRONOUS:
                continue
            warp = int(event["warp"])
            # Of an atomic, the trace has the operand and not what was read.
            values = self.results[index, 32 * warp :] if op.kind == "cas" else event["values"]
            lanes = [lane for lane in range(32) if event["lanes"] & (1 << lane)]
            found = {lane: int(values[lane]) % 256**op.size for lane in lanes}
            oracle.replay(index, warp, found, _elements(op, event["places"][lanes[0]]))
        return oracle

    def faults(self, *causes):
        return [fault for fault in self.run.faults if fault.cause in causes]

    def word_of(self, fault):
        """Where a fault is, as the oracle names places: a memory and a word."""
        area = self.run.memory.areas[fault.region]
        address = RunView(self.listing, self.run).without_rank(fault.address)
        space = "shared" if address == fault.address else "peer"
        if area.space == codes.GLOBAL:
            space = "global"
        return memory_of(space, fault.thread, self.block_warps), (address - area.start) // 4


@dataclass(frozen=True)
class Outcome:
    """What came of a comparison in which the engine and the oracle agreed."""

    races: list
    freed_clock_nodes: int


def _elements(op, address):
    """The elements of an op's vector that one event of the trace stands for.

    The engine runs a vector of atomics one element at a time. A packed pair of halves goes at once.
    """
    if op.kind in ("atom", "red") and op.size > 2:
        return [int(address) // op.size % op.count]
    return range(op.count)


def _is_strong_access(op):
    return op.is_strong and op.kind not in ("fence", *ASYNCHRONOUS)


def _in_known_order(program, schedule):
    """The program, with only the lowest lane of each strong access if the schedule is not friendly.

    The trace does not say in which order lanes got to one place.
    """
    if schedule == Schedule():
        return program
    return [replace(op, lanes=lowest(op.lanes)) if _is_strong_access(op) else op for op in program]


def _compare_races(engine, races, unit=1):
    """Assert that the engine has reported these races, and no others.

    A race may be reported anywhere in its aligned run of `unit` words.
    """

    def places(races):
        return {(memory, word // unit) for race in races for memory, word in race.words}

    reported = set()
    errors = set()
    for fault in engine.faults(RACE):
        memory, word = engine.word_of(fault)
        indices = frozenset(map(engine.index_of, (fault.pc, fault.other_pc)))
        matches = [
            race for race in races if race.indices == indices and (memory, word) in race.words
        ]
        assert matches, f"a false alarm on {memory, word} between {set(indices)}"
        reported.add((memory, word // unit))
        if not fault.exemption:
            errors.add((memory, word // unit))
    certain = [race for race in races if not race.may_be_missed]
    assert places(certain) <= reported, "a missed race"
    excusable = places(race for race in races if race.may_be_excused)
    assert places(race for race in certain if race.is_error) - excusable <= errors, (
        "an error was excused"
    )
    assert errors <= places(race for race in races if race.is_error), "an excuse was missed"


def compare(program, schedule, block_warps=WARPS, collects_every_turn=False):
    """Assert that the engine agrees with the oracle, on two blocks that are in no cluster."""
    program = _in_known_order(program, schedule)
    engine = EngineRun(program, schedule, BLOCKS, None, block_warps, collects_every_turn)
    oracle = engine.replay_on(Oracle(program, block_warps))
    _compare_races(engine, oracle.races)
    return Outcome(oracle.races, engine.run.result_of(freed_clock_nodes))


def compare_in_clusters(program, schedule, clusters=1, collects_every_turn=False):
    """Assert that the engine agrees with the asynchronous oracle, on clusters of two blocks."""
    program = _in_known_order(program, schedule)
    blocks = clusters * BLOCKS
    engine = EngineRun(program, schedule, blocks, BLOCKS, WARPS, collects_every_turn)
    oracle = engine.replay_on(AsyncOracle(program, blocks))
    oracle.finish()
    # A race with a copy in flight is reported once, where the two begin to overlap.
    has_copies = any(op.kind in SOURCES for op in program)
    _compare_races(engine, oracle.races, BULK_BYTES // 4 if has_copies else 1)
    if not any(map(_is_strong_access, program)):
        _compare_exits(engine, oracle, blocks)
    return Outcome(oracle.races, engine.run.result_of(freed_clock_nodes))


def _compare_exits(engine, oracle, blocks):
    """Assert that the two agree on which accesses to another block may come after its exit.

    Happens-before is enough to rule that out, and mere timing may be.
    """
    late = {engine.index_of(fault.pc) for fault in engine.faults(AFTER_EXIT)}
    accesses = {index for index in late if engine.program[index].kind in ("ld", "st")}
    assert accesses <= oracle.outliving_accesses(), "a false alarm about an exit"
    if oracle.outliving_accesses():
        lenient = engine.replay_on(AsyncOracle(engine.program, blocks, only_timing=True))
        lenient.finish()
        is_reported = engine.faults(AFTER_EXIT, EXITS_DURING_COPY)
        assert is_reported or not lenient.outliving_accesses(), "a missed exit"
