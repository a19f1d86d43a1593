"""The open `checking()` blocks, and which of them cover the running thread.

A thread is covered by its own blocks, and by those that were open where it was started, or where
its task was submitted to a thread pool. A thread with no block of its own is a worker, so it is
also covered by whatever the threads that it descends from have opened since. Every thread descends
from the main one. Sibling threads never see each other's launches.
"""

import contextlib
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

from redlab.errors import RedlabError
from redlab.findings import Finding, Report
from redlab.findings.causes import cause_key, combine, in_report_order
from redlab.findings.report import host_report
from redlab.model.gpus import DEFAULT_GPU, Gpu
from redlab.model.ignoring import Rule
from redlab.model.launch import Options


@dataclass(eq=False)
class Block:
    options: Options
    is_private: bool  # whether it covers its own thread and no other
    thread: threading.Thread = field(default_factory=threading.current_thread)
    reports: list[Report] = field(default_factory=list)


@dataclass(frozen=True)
class Origin:
    """Where a thread was started, or its present task submitted."""

    blocks: weakref.WeakSet[Block]
    ancestors: weakref.WeakSet[threading.Thread]


_open: list[Block] = []  # oldest first
_origins: weakref.WeakKeyDictionary[threading.Thread, Origin] = weakref.WeakKeyDictionary()
_UNKNOWN = Origin(weakref.WeakSet(), weakref.WeakSet([threading.main_thread()]))


@contextlib.contextmanager
def opened(block: Block) -> Iterator[None]:
    _open.append(block)
    try:
        yield
    finally:
        _open.remove(block)


def is_only(block: Block) -> bool:
    return _open == [block]


def covering() -> list[Block]:
    """The blocks that cover this thread, the innermost last."""
    thread, blocks = threading.current_thread(), list(_open)
    origin = _origins.get(thread, _UNKNOWN)
    own = [block for block in blocks if block.thread is thread]
    others = [block for block in blocks if block.thread is not thread and not block.is_private]
    if own:
        return [block for block in others if block in origin.blocks] + own
    return [b for b in others if b in origin.blocks or b.thread in origin.ancestors]


def receivers() -> list[Block]:
    """The blocks that get this thread's launch. One that no block covers may be anyone's."""
    return covering() or [block for block in list(_open) if not block.is_private]


def require_receivers() -> list[Block]:
    if blocks := receivers():
        return blocks
    raise RedlabError(
        "another thread has put the checker in the GPU's place; launch inside checking() too"
    )


def current_gpu() -> Gpu:
    """The one that this thread's next launch would run on."""
    blocks = receivers()
    return blocks[-1].options.gpu if blocks else DEFAULT_GPU


def options_for(blocks: list[Block]) -> Options:
    """The innermost block's, but as thorough as any of them asks."""
    return replace(
        blocks[-1].options,
        strict=any(block.options.strict for block in blocks),
        schedules=max(block.options.schedules for block in blocks),
    )


def _rules_of(block: Block, innermost: Options) -> tuple[Rule, ...]:
    return tuple(dict.fromkeys(innermost.ignore + block.options.ignore))


class Run(Protocol):
    def __call__(self, options: Options, /, *, on_copies: bool) -> Report:
        """Launch a kernel. With `on_copies` the launch must change nothing."""


def report_launch(run: Run) -> Report:
    """Make a launch, and give each block that covers this thread its report.

    An outer block adds its own `ignore` to the innermost one's. Rules must apply before findings
    are merged, or an accepted finding takes others with it. So each further set of rules costs a
    further run, on copies.
    """
    blocks = require_receivers()
    options = options_for(blocks)
    rules = [_rules_of(block, options) for block in blocks]
    reports = {
        ignore: run(replace(options, ignore=ignore), on_copies=True)
        for ignore in dict.fromkeys(rules)
        if ignore != rules[-1]
    }
    reports[rules[-1]] = run(options, on_copies=False)
    for block, ignore in zip(blocks, rules, strict=True):
        block.reports.append(reports[ignore])
    return reports[rules[-1]]


def report_finding(finding: Finding) -> None:
    """A finding about host code joins each block's latest report, so that there is one a launch."""
    blocks = receivers()
    if not blocks:
        return
    options = options_for(blocks)
    if options.strict and finding.kind == "race":
        finding = replace(finding, severity="error")
    for block in blocks:
        if not block.reports:
            block.reports.append(host_report())
        latest = len(block.reports) - 1
        # Blocks share reports, so change a copy.
        report = block.reports[latest] = replace(block.reports[latest])
        if any(rule.accepts(finding) for rule in _rules_of(block, options)):
            report.ignored = _with(report.ignored, finding)
        else:
            report.findings = _with(report.findings, finding)


def _with(findings: list[Finding], new: Finding) -> list[Finding]:
    for index, old in enumerate(findings):
        if cause_key(old) == cause_key(new):
            return [*findings[:index], combine(old, new), *findings[index + 1 :]]
    return in_report_order([*findings, new])


def origin_here() -> Origin:
    thread = threading.current_thread()
    ancestors = [thread, *_origins.get(thread, _UNKNOWN).ancestors]
    return Origin(weakref.WeakSet(covering()), weakref.WeakSet(ancestors))


def note_origin(thread: threading.Thread) -> None:
    """This thread is about to start that one."""
    _origins.setdefault(thread, origin_here())


@contextlib.contextmanager
def working_for(origin: Origin) -> Iterator[None]:
    thread = threading.current_thread()
    previous = _origins.get(thread, _UNKNOWN)
    _origins[thread] = origin
    try:
        yield
    finally:
        _origins[thread] = previous
