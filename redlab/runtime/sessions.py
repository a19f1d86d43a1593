"""Sessions: the one source of ambient options, and the receivers of a program's reports.

A `checking()` block opens a session, and so do `verify`, `compare`, `redlab run` and
`pytest --redlab`.

A thread is covered by its own sessions, and by those that were open where it was started, or where
its task was submitted to a thread pool. A thread with no session of its own is a worker, so it is
also covered by whatever the threads that it descends from have opened since. Every thread descends
from the main one. Sibling threads never see each other's launches.

A child process also has the sessions that are open in its parents, and sends them its reports.
"""

import contextlib
import os
import threading
import uuid
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.model.gpus import DEFAULT_GPU, Gpu
from redlab.model.options import DEFAULT_OPTIONS, Options, parse_options
from redlab.runtime.children.family import FAMILY
from redlab.runtime.children.mailbox import Mailbox


@dataclass(eq=False)
class Session:
    options: Options
    is_private: bool = False  # whether it covers its own thread and no other
    # Whether it runs a user's host function, for `verify` or `compare`. Its options are for every
    # launch, so they are also the defaults of a `checking()` block inside that function.
    runs_host_function: bool = False
    thread: threading.Thread = field(default_factory=threading.current_thread)
    reports: list[Report] = field(default_factory=list)
    key: str = field(default_factory=lambda: uuid.uuid4().hex)  # its name among processes
    parent: Mailbox | None = None  # of the process that opened it, if that is another


@dataclass(frozen=True)
class ThreadOrigin:
    """Where a thread was started, or its present task submitted."""

    sessions: weakref.WeakSet[Session]
    ancestors: weakref.WeakSet[threading.Thread]


_open: list[Session] = []  # oldest first
_lock = threading.RLock()  # for changes to that list
_origins: weakref.WeakKeyDictionary[threading.Thread, ThreadOrigin] = weakref.WeakKeyDictionary()
_UNKNOWN = ThreadOrigin(weakref.WeakSet(), weakref.WeakSet([threading.main_thread()]))


@contextlib.contextmanager
def opened(session: Session) -> Iterator[None]:
    with _lock:
        _open.append(session)
        _publish()
    try:
        yield
    finally:
        with _lock:
            _open[:] = [other for other in _open if other is not session]
            _publish()


def is_only(session: Session) -> bool:
    return _open == [session]


def covering() -> list[Session]:
    """The sessions that cover this thread, the innermost last."""
    thread = threading.current_thread()
    sessions = _all_open()
    origin = _origins.get(thread, _UNKNOWN)
    own = [session for session in sessions if session.thread is thread]
    others = [
        session for session in sessions if session.thread is not thread and not session.is_private
    ]
    if own:
        return [session for session in others if session in origin.sessions] + own
    return [each for each in others if each in origin.sessions or each.thread in origin.ancestors]


def receivers() -> list[Session]:
    """The sessions that get this thread's launch. One that no session covers may be anyone's."""
    return covering() or [session for session in _all_open() if not session.is_private]


def require_receivers() -> list[Session]:
    if sessions := receivers():
        return sessions
    if FAMILY.parents:
        raise RedlabError("this process has outlived the checking() block that it was started in")
    raise RedlabError(
        "another thread has put the checker in the GPU's place; launch inside checking() too"
    )


def current_gpu() -> Gpu:
    """The GPU that this thread's next launch would run on."""
    sessions = receivers()
    return sessions[-1].options.gpu if sessions else DEFAULT_GPU


def options_for(sessions: list[Session]) -> Options:
    """The innermost session's options, made as thorough as any of the sessions asks."""
    return replace(
        sessions[-1].options,
        strict=any(session.options.strict for session in sessions),
        has_baseline=any(session.options.has_baseline for session in sessions),
        schedules=max((session.options.schedules for session in sessions), key=_thoroughness),
    )


def ambient_options(**given: Any) -> Options:
    """The options of a call such as `check`: those that were given, and else this thread's."""
    sessions = covering()
    # `verify` and `compare` have already weighed the sessions around them against their arguments.
    sessions = _from_host_function(sessions) or sessions
    if not sessions:
        return parse_options(given)
    # The caller judges these reports itself, so no baseline needs their hidden findings.
    return parse_options(given, replace(options_for(sessions), has_baseline=False))


def options_of_new_block(**given: Any) -> Options:
    """The options of a `checking()` block, which inherits only from `verify` and `compare`.

    Taking an outer block's `ignore`, say, would hide findings from the test that opens the inner.
    """
    sessions = _from_host_function(covering())
    return parse_options(given, sessions[0].options if sessions else DEFAULT_OPTIONS)


def _from_host_function(sessions: list[Session]) -> list[Session]:
    """The innermost session that runs a host function and those inside it, or none."""
    starts = [index for index, session in enumerate(sessions) if session.runs_host_function]
    return sessions[starts[-1] :] if starts else []


def _thoroughness(schedules: int | None) -> float:
    """None runs a second schedule, but only where that can matter."""
    return 1.5 if schedules is None else schedules


def origin_here() -> ThreadOrigin:
    thread = threading.current_thread()
    ancestors = [thread, *_origins.get(thread, _UNKNOWN).ancestors]
    return ThreadOrigin(weakref.WeakSet(covering()), weakref.WeakSet(ancestors))


def note_origin(thread: threading.Thread) -> None:
    """Record that the running thread is about to start `thread`."""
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


def own_sessions() -> list[Session]:
    """The sessions that this process has opened, and that its children report to."""
    return [session for session in list(_open) if not (session.parent or session.is_private)]


def take_over_from_parent(*, keeps_sessions: bool) -> None:
    """Stop reporting to the nearest parent. A test runner's worker has its own way to do that."""
    with _lock:
        nearest = FAMILY.parents.pop() if FAMILY.parents else None
        for session in [session for session in _open if nearest and session.parent is nearest]:
            if keeps_sessions:
                session.parent = None
            else:
                _open.remove(session)
        _publish()


def _publish() -> None:
    FAMILY.publish({session.key: session.options for session in own_sessions()})


def _all_open() -> list[Session]:
    """All open sessions. Parents may open and close theirs while a child lives, as in a pool."""
    if FAMILY.parents:
        with _lock:
            known = {session.key: session for session in _open}
            of_parents = [
                known.get(key)
                or Session(options, thread=threading.main_thread(), key=key, parent=parent)
                for parent in FAMILY.parents
                for key, options in parent.open_sessions().items()
            ]
            _open[:] = of_parents + [session for session in _open if not session.parent]
    return list(_open)


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()  # another thread may have held it
    for session in own_sessions():
        session.parent = FAMILY.own
    FAMILY.become_child()


os.register_at_fork(after_in_child=_after_fork)
