"""The open `checking()` blocks, and which of them cover the running thread.

A thread is covered by its own blocks, and by those that were open where it was started, or where
its task was submitted to a thread pool. A thread with no block of its own is a worker, so it is
also covered by whatever the threads that it descends from have opened since. Every thread descends
from the main one. Sibling threads never see each other's launches.

A child process also has the blocks that are open in its parents, and sends them its reports.
"""

import contextlib
import os
import threading
import uuid
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.hosts.children.family import FAMILY
from redlab.hosts.children.mailbox import Mailbox
from redlab.model.gpus import DEFAULT_GPU, Gpu
from redlab.model.launch import Options


@dataclass(eq=False)
class CheckingBlock:
    options: Options
    is_private: bool  # whether it covers its own thread and no other
    thread: threading.Thread = field(default_factory=threading.current_thread)
    reports: list[Report] = field(default_factory=list)
    key: str = field(default_factory=lambda: uuid.uuid4().hex)  # its name among processes
    parent: Mailbox | None = None  # of the process that opened it, if that is another


@dataclass(frozen=True)
class ThreadOrigin:
    """Where a thread was started, or its present task submitted."""

    blocks: weakref.WeakSet[CheckingBlock]
    ancestors: weakref.WeakSet[threading.Thread]


_open: list[CheckingBlock] = []  # oldest first
_lock = threading.RLock()  # for changes to that list
_origins: weakref.WeakKeyDictionary[threading.Thread, ThreadOrigin] = weakref.WeakKeyDictionary()
_UNKNOWN = ThreadOrigin(weakref.WeakSet(), weakref.WeakSet([threading.main_thread()]))


@contextlib.contextmanager
def opened(block: CheckingBlock) -> Iterator[None]:
    with _lock:
        _open.append(block)
        _publish()
    try:
        yield
    finally:
        with _lock:
            _open[:] = [other for other in _open if other is not block]
            _publish()


def is_only(block: CheckingBlock) -> bool:
    return _open == [block]


def covering() -> list[CheckingBlock]:
    """The blocks that cover this thread, the innermost last."""
    thread = threading.current_thread()
    blocks = _all_open()
    origin = _origins.get(thread, _UNKNOWN)
    own = [block for block in blocks if block.thread is thread]
    others = [block for block in blocks if block.thread is not thread and not block.is_private]
    if own:
        return [block for block in others if block in origin.blocks] + own
    return [b for b in others if b in origin.blocks or b.thread in origin.ancestors]


def receivers() -> list[CheckingBlock]:
    """The blocks that get this thread's launch. One that no block covers may be anyone's."""
    return covering() or [block for block in _all_open() if not block.is_private]


def require_receivers() -> list[CheckingBlock]:
    if blocks := receivers():
        return blocks
    if FAMILY.parents:
        raise RedlabError("this process has outlived the checking() block that it was started in")
    raise RedlabError(
        "another thread has put the checker in the GPU's place; launch inside checking() too"
    )


def current_gpu() -> Gpu:
    """The one that this thread's next launch would run on."""
    blocks = receivers()
    return blocks[-1].options.gpu if blocks else DEFAULT_GPU


def options_for(blocks: list[CheckingBlock]) -> Options:
    """The innermost block's, but as thorough as any of them asks."""
    return replace(
        blocks[-1].options,
        strict=any(block.options.strict for block in blocks),
        has_baseline=any(block.options.has_baseline for block in blocks),
        schedules=max((block.options.schedules for block in blocks), key=_thoroughness),
    )


def _thoroughness(schedules: int | None) -> float:
    """None runs a second schedule, but only where that can matter."""
    return 1.5 if schedules is None else schedules


def origin_here() -> ThreadOrigin:
    thread = threading.current_thread()
    ancestors = [thread, *_origins.get(thread, _UNKNOWN).ancestors]
    return ThreadOrigin(weakref.WeakSet(covering()), weakref.WeakSet(ancestors))


def note_origin(thread: threading.Thread) -> None:
    """This thread is about to start that one."""
    _origins.setdefault(thread, origin_here())


@contextlib.contextmanager
def working_for(origin: ThreadOrigin) -> Iterator[None]:
    thread = threading.current_thread()
    previous = _origins.get(thread, _UNKNOWN)
    _origins[thread] = origin
    try:
        yield
    finally:
        _origins[thread] = previous


def own_blocks() -> list[CheckingBlock]:
    """Those that this process has opened, and that its children report to."""
    return [block for block in list(_open) if not (block.parent or block.is_private)]


def take_over_from_parent(*, keeps_blocks: bool) -> None:
    """For a worker of a test runner, which has its own way to report to the nearest parent."""
    with _lock:
        nearest = FAMILY.parents.pop() if FAMILY.parents else None
        for block in [block for block in _open if nearest and block.parent is nearest]:
            if keeps_blocks:
                block.parent = None
            else:
                _open.remove(block)
        _publish()


def _publish() -> None:
    FAMILY.publish({block.key: block.options for block in own_blocks()})


def _all_open() -> list[CheckingBlock]:
    """Parents open and close blocks while a child lives, as when it is a worker of a pool."""
    if FAMILY.parents:
        with _lock:
            known = {block.key: block for block in _open}
            of_parents = [
                known.get(key)
                or CheckingBlock(options, False, threading.main_thread(), [], key, parent)
                for parent in FAMILY.parents
                for key, options in parent.open_blocks().items()
            ]
            _open[:] = of_parents + [block for block in _open if not block.parent]
    return list(_open)


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()  # another thread may have held it
    for block in own_blocks():
        block.parent = FAMILY.own
    FAMILY.become_child()


os.register_at_fork(after_in_child=_after_fork)
