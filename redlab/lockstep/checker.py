"""A decoded kernel that can be launched many times."""

import functools
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from redlab._support.garbage import collector_paused
from redlab.findings import Report
from redlab.findings.context import SourceContext
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.butterflies import Twinning
from redlab.lockstep.engine.checks.definedness import UNDEFINED_USE
from redlab.lockstep.engine.checks.exemptions import PADDING
from redlab.lockstep.engine.dialect.structs import Struct
from redlab.lockstep.engine.machine.calls import BAD_CALL
from redlab.lockstep.engine.probes.nonfinite_tags import Following
from redlab.lockstep.engine.probes.overlap import Overlap
from redlab.lockstep.engine.probes.touched_bytes import Footprint
from redlab.lockstep.engine.probes.tracing import Tracing
from redlab.lockstep.engine.races.conflicts import STORE_CONFLICT
from redlab.lockstep.engine.races.detector import Detector
from redlab.lockstep.engine.races.search import RACE
from redlab.lockstep.execution.elements import element_types_of
from redlab.lockstep.execution.journal import Journal
from redlab.lockstep.execution.launch_run import Run, execute
from redlab.lockstep.execution.probe_results import depends_on_order
from redlab.lockstep.execution.suspects import ExactLines
from redlab.lockstep.explain.footprint import record_footprint
from redlab.lockstep.explain.grouping import explain_faults
from redlab.lockstep.explain.line_counters import Counting
from redlab.lockstep.explain.listing import Listing
from redlab.lockstep.explain.marks import read_trace
from redlab.lockstep.explain.nonfinite import Follower
from redlab.lockstep.explain.printing import printed_text
from redlab.lockstep.explain.run_view import RunView
from redlab.lockstep.followed_rounding import Butterflies
from redlab.lockstep.lower import decode
from redlab.lockstep.lower.linkage import pointed_functions
from redlab.lockstep.lower.reach import Reach, find_reach
from redlab.model.arrays import Array, EmptyArray, address_of
from redlab.model.footprints import Attachment
from redlab.model.launch import Schedule, Shape
from redlab.model.launch_arguments import Argument
from redlab.model.options import Options
from redlab.ptx import Module

MAX_EVENTS = 20_000  # of a trace


@dataclass
class Outcome:
    """What one run of a launch under one schedule came to."""

    report: Report
    variables: dict[str, bytes]  # the first bytes of each global one, as the launch left them
    depends_on_order: bool  # whether another schedule could have other findings
    journal: Journal
    commit: Callable[[], None]  # makes the run's calls of malloc and free last


class Checker:
    @collector_paused()
    def __init__(
        self,
        name: str,
        module: Module,
        entry: str,
        context: SourceContext,
        reach: Reach | None = None,
    ) -> None:
        self._name = name
        self.listing = Listing(decode(module, entry, reach=reach), context)
        self._counting = Counting(self.listing)
        # These cost time, so they are brought in only once a fault calls for them.
        self._butterflies = Butterflies(self.listing.program, module, reach)
        self._element_types: Mapping[str, np.dtype] = {}
        self._learning = threading.Lock()
        self._module = module
        self._exact: ExactLines | None = None  # of the latest launch, for its other schedules
        self._wider: Checker | None = None  # for a kernel that calls through others' pointers

    def launch(
        self,
        shape: Shape,
        arguments: Sequence[Argument],
        options: Options,
        schedule: Schedule,
        *,
        allocations: Sequence[EmptyArray] = (),
        attachment: Attachment | None = None,
        trace: bool = False,
        stop: threading.Event | None = None,
        follower: Follower | None = None,
        known_races: Collection[tuple[str, int]] = (),
    ) -> Outcome:
        """Run the kernel under one schedule, and explain what that found.

        An extra schedule's writes are undone before this returns. The race detector keeps accesses
        on the lines of `known_races` apart, so that they hide no races on other lines.
        """
        again = functools.partial(
            Checker.launch,
            shape=shape,
            arguments=arguments,
            options=options,
            schedule=schedule,
            allocations=allocations,
            attachment=attachment,
            trace=trace,
            stop=stop,
            follower=follower,
            known_races=known_races,
        )
        if self._wider:
            return again(self._wider)
        wants_footprint = bool(attachment and attachment.wants_footprint) and not schedule.is_extra
        settings: dict[type[Struct], Mapping[str, int]] = {
            Tracing: {"limit": MAX_EVENTS if trace else 0},
            Footprint: {"is_wanted": wants_footprint},
            Overlap: {"starts_early": bool(attachment and attachment.starts_early)},
            Following: follower.settings(self.listing) if follower else {},
            Detector: {"is_lenient": not options.strict},
        }
        exact = self._exact if schedule.is_extra else None
        while True:
            rules = None if options.strict else self._butterflies.rules
            element_types = self._element_types
            if rules is not None:
                settings[Twinning] = {"rules": address_of(rules), "rule_count": len(rules)}
            run = execute(
                self.listing.program,
                shape,
                arguments,
                options,
                schedule,
                allocations=allocations,
                attachment=attachment,
                accepted=self._accepted(options, known_races),
                element_types=element_types,
                settings=settings,
                stop=stop,
                exact=exact,
            )
            exact = self._exact = run.exact
            if wider := self._widened_for(run):
                run.journal.undo()
                return again(wider)
            if options.strict or not self._learn_from(run, rules, element_types):
                break
            run.journal.undo()
        try:
            if follower:
                follower.collect(self.listing, run)
            if not schedule.is_extra:
                run.memory.read_symbols_back()
            if attachment and wants_footprint:
                record_footprint(self.listing, run, attachment)
            report = self._report(run, schedule, trace)
            is_sensitive = run.result_of(depends_on_order)
            return Outcome(report, _variables(run), is_sensitive, run.journal, run.commit)
        finally:
            if schedule.is_extra:
                run.journal.undo()

    def _widened_for(self, run: Run) -> "Checker | None":
        """A checker with more of the module's functions, if the run called one that this one lacks.

        They are left out at first, since each might be the target of any indirect call. That would
        make functions seem recursive, and add their shared memory.
        """
        targets = {fault.address for fault in run.faults if fault.cause == BAD_CALL}
        pointed = pointed_functions(self._module) if targets else {}
        if targets.isdisjoint(pointed):
            return None
        entry = self.listing.program.entry
        reach = find_reach(self._module, entry, pointed.values())
        self._wider = Checker(self._name, self._module, entry.name, self.listing.context, reach)
        return self._wider

    def _learn_from(self, run: Run, rules: Array | None, element_types: object) -> bool:
        """Prepare what might excuse a run's faults. Returns whether that run lacked any of it."""
        stores: list[int] = []
        stores_undefined = False
        for fault in run.faults:
            if fault.cause == STORE_CONFLICT and not fault.exemption:
                stores.append(fault.pc)
            elif fault.cause == RACE and not fault.exemption:
                pcs = fault.pc, fault.other_pc
                if all(self.listing.access_of(pc) == "write" for pc in pcs):
                    stores += pcs
            elif fault.cause == UNDEFINED_USE and fault.use == codes.USED_IN_STORE:
                stores_undefined |= fault.exemption != PADDING
        if not (stores or stores_undefined):
            return False
        with self._learning:
            self._butterflies.add(stores)
            if stores_undefined and not self._element_types:
                found = element_types_of(self.listing.context, self.listing.program.entry)
                self._element_types = found or self._element_types
        return self._butterflies.rules is not rules or self._element_types is not element_types

    def _report(self, run: Run, schedule: Schedule, trace: bool) -> Report:
        view = RunView(self.listing, run)
        explained = explain_faults(view)
        recorded, findings = read_trace(view, explained.shown) if trace else (None, explained.shown)
        return Report(
            self._name,
            run.shape.grid,
            run.shape.block,
            schedule.seed,
            findings,
            explained.ignored,
            run.status == codes.FINISHED and not run.lost_threads,
            self._counting.counters(run),
            printed_text(run.printed),
            recorded,
            excused=explained.excused,
            cluster=run.shape.cluster,
            hidden=explained.hidden,
        )

    def _accepted(self, options: Options, known_races: Collection[tuple[str, int]]) -> list[int]:
        """The pcs of the accesses on the lines of `known_races`, or where `ignore=` accepts races.

        The detector keeps them apart, as they would otherwise stand in for accesses on other lines.
        """
        rules = [rule for rule in options.ignore if rule.line and rule.kind in (None, "race")]
        if not (rules or known_races):
            return []
        lines = ((pc, self.listing.line_of(pc)[:2]) for pc in self.listing.accesses())
        return [
            pc
            for pc, line in lines
            if line in known_races or any(rule.names(*line) for rule in rules)
        ]


def _variables(run: Run) -> dict[str, bytes]:
    return {
        area.name: area.content[:8].tobytes()
        for area in run.memory.areas
        if area.space == codes.GLOBAL and area.variable and area.content is not None
    }
