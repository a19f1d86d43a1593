"""Run a program on the engine and on the oracle, and compare the races that they find."""

import os
from dataclasses import replace

import numpy as np

from redlab import ptx
from redlab.findings.context import SourceContext
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.probes.tracing import Tracing
from redlab.lockstep.engine.races.copies.lifetimes import AFTER_EXIT, EXITS_DURING_COPY
from redlab.lockstep.engine.races.detector import Detector
from redlab.lockstep.engine.races.search import RACE
from redlab.lockstep.execution.launch_run import execute
from redlab.lockstep.execution.probe_results import recorded_events
from redlab.lockstep.explain.listing import Listing
from redlab.lockstep.explain.run_view import RunView
from redlab.lockstep.lower import decode
from redlab.model.launch import Schedule, parse_shape
from redlab.model.options import Options
from tests.lockstep.async_oracle import ASYNCHRONOUS, BULK_BYTES, SOURCES, AsyncOracle
from tests.lockstep.oracle import BLOCKS, WARPS, Oracle, memory_of
from tests.lockstep.program_text import MOST_OPS, THREADS, program_text
from tests.support import PROLOGUE

EXAMPLES = int(os.environ.get("REDLAB_ORACLE_EXAMPLES", 200))
FIRST_LINE = PROLOGUE.count("\n") + 2


class EngineRun:
    def __init__(self, program, schedule, blocks, cluster):
        self.program = program
        self.seen = np.zeros((MOST_OPS, THREADS), np.uint64)
        decoded = decode(ptx.parse(program_text(program, blocks, bool(cluster))), "k")
        arguments = [("a", np.zeros(1024, np.int32)), ("c", self.seen)]
        launch = parse_shape(blocks, 32 * WARPS, 0, cluster), arguments, Options(), schedule
        settings = {Detector: {"reports_each_word": 1}, Tracing: {"limit": 9999}}
        self.run = execute(decoded, *launch, settings=settings)
        self.listing = Listing(self.run.program, SourceContext())
        assert self.run.status == codes.FINISHED

    def index_of(self, pc):
        return self.listing.line_of(pc)[1] - FIRST_LINE

    def replay_on(self, oracle):
        def swapped(op, found):
            mask = (1 << (8 * op.size)) - 1
            return lambda thread: (
                int(found[thread]) & mask == (op.value * 0x0101010101010101) & mask
            )

        for event in self.run.result_of(recorded_events)[0]:
            index = self.index_of(event["pc"])
            if index < 0 or (op := self.program[index]).kind in ASYNCHRONOUS:
                continue
            lanes = [n for n in range(32) if (event["lanes"] >> n) & 1]
            if op.kind == "st" or self.listing.access_of(event["pc"]) != "write":
                oracle.replay(index, int(event["warp"]), lanes, swapped(op, self.seen[index]))
        return oracle

    def faults(self, *causes):
        return [fault for fault in self.run.faults if fault.cause in causes]

    def word_of(self, fault):
        area = self.run.memory.areas[fault.region]
        address = RunView(self.listing, self.run).without_rank(fault.address)
        space = "shared" if address == fault.address else "peer"
        memory = "global" if area.space == codes.GLOBAL else memory_of(space, fault.thread)
        return memory, (address - area.start) // 4


def _in_known_order(program, schedule):
    """The trace does not say in which order lanes got to one place."""
    if schedule == Schedule():
        return program
    return [
        replace(op, lanes=op.lanes & -op.lanes)
        if op.is_strong and op.kind not in ("fence", *ASYNCHRONOUS)
        else op
        for op in program
    ]


def _compare_races(engine, races, unit=1):
    """A race may be reported anywhere in its aligned run of `unit` words."""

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
    assert places(race for race in certain if race.is_error) - excusable <= errors, "excused"
    assert errors <= places(race for race in races if race.is_error)


def compare(program, schedule):
    """On two blocks, and no cluster."""
    program = _in_known_order(program, schedule)
    engine = EngineRun(program, schedule, 2, None)
    _compare_races(engine, engine.replay_on(Oracle(program)).races)


def compare_in_clusters(program, schedule, clusters=1):
    program = _in_known_order(program, schedule)
    blocks = clusters * BLOCKS
    engine = EngineRun(program, schedule, blocks, BLOCKS)
    oracle = engine.replay_on(AsyncOracle(program, blocks))
    oracle.finish()
    # A race with a copy in flight is reported once, where the two begin to overlap.
    has_copies = any(op.kind in SOURCES for op in program)
    _compare_races(engine, oracle.races, BULK_BYTES // 4 if has_copies else 1)
    if not any(op.is_strong and op.kind not in ("fence", *ASYNCHRONOUS) for op in program):
        _compare_exits(engine, oracle, blocks)
    return oracle.races


def _compare_exits(engine, oracle, blocks):
    """An access must precede its owner's exit. Happens-before is enough, and less may be."""
    late = {engine.index_of(fault.pc) for fault in engine.faults(AFTER_EXIT)}
    accesses = {index for index in late if engine.program[index].kind in ("ld", "st")}
    assert accesses <= oracle.outliving_accesses(), "a false alarm about an exit"
    if oracle.outliving_accesses():
        lenient = engine.replay_on(AsyncOracle(engine.program, blocks, only_timing=True))
        lenient.finish()
        is_reported = engine.faults(AFTER_EXIT, EXITS_DURING_COPY)
        assert is_reported or not lenient.outliving_accesses(), "a missed exit"
