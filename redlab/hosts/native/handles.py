"""The things that a program refers to by handles: streams, events, graphs and so on."""

from __future__ import annotations

import itertools
import weakref
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from redlab.compilers.kernel import Kernel
from redlab.model.global_memory import HostLine
from redlab.runtime.work_clocks import Clock, Stream

# Handles look like pointers to nothing, so that a program which follows one crashes at once.
_handles = itertools.count(0x1000_0000_0000, 16)


@dataclass(eq=False)
class Handled:
    NOUN: ClassVar[str]
    handle: int = field(default_factory=_handles.__next__, init=False)


class NodeWork(Protocol):
    """What a stream or a graph runs. See stream_work.py."""

    NODE_TYPE: ClassVar[int]  # a cudaGraphNodeType


@dataclass(eq=False)
class CudaFunction(Handled):
    NOUN = "kernel"

    kernel: Kernel
    module: int  # the handle of its module
    settings: dict[int, int] = field(default_factory=dict)  # by cudaFuncAttribute


@dataclass(eq=False)
class Node(Handled):
    NOUN = "graph node"

    work: NodeWork
    line: HostLine
    graph: Graph
    dependencies: list[Node]
    is_enabled: bool = True
    original: Node | None = None  # of a clone


class GraphPool:
    """Memory that a library has allocated during a capture and freed, which the graph still uses."""

    def __init__(self) -> None:
        self._freed: list[Callable[[], None]] = []
        weakref.finalize(self, _call_each, self._freed).atexit = False

    def keep(self, free: Callable[[], None]) -> None:
        """Call `free` once no graph has this pool."""
        self._freed.append(free)


def _call_each(functions: list[Callable[[], None]]) -> None:
    for function in functions:
        function()


@dataclass(eq=False)
class Graph(Handled):
    NOUN = "graph"

    nodes: list[Node] = field(default_factory=list)
    objects: Counter[UserObject] = field(default_factory=Counter)  # with its references to each
    pool: GraphPool = field(default_factory=GraphPool)


@dataclass(eq=False)
class UserObject(Handled):
    NOUN = "user object"

    destructor: int
    data: int
    references: int


@dataclass(eq=False)
class Capture:
    """Streams that add their work to a graph, and do not run it."""

    graph: Graph
    origin: Queue
    mode: int  # a cudaStreamCaptureMode
    thread: int
    began_at: HostLine
    queues: list[Queue] = field(default_factory=list)
    is_invalid: bool = False


@dataclass(eq=False)
class Queue(Handled):
    """A stream, as the API sees it."""

    NOUN = "stream"

    stream: Stream
    priority: int = 0
    capture: Capture | None = None
    tails: list[Node] = field(default_factory=list)  # what its next captured node depends on
    asked_about: Clock | None = None  # the work that a query has found not ready


@dataclass(eq=False)
class CudaEvent(Handled):
    NOUN = "event"

    has_timing: bool = True
    recorded: Clock | None = None
    capture: Capture | None = None  # if it was last recorded during one
    tails: list[Node] = field(default_factory=list)
    asked_about: Clock | None = None


@dataclass(eq=False)
class MemoryPool(Handled):
    NOUN = "memory pool"

    is_default: bool = False
    is_on_host: bool = False  # pinned or managed
    is_managed: bool = False
    used: int = 0  # bytes
    most_used: int = 0
    settings: dict[int, int] = field(default_factory=dict)  # by cudaMemPoolAttr

    def count(self, size: int) -> None:
        self.used += size
        self.most_used = max(self.most_used, self.used)


@dataclass(eq=False)
class DriverContext(Handled):
    NOUN = "context"

    flags: int = 0
