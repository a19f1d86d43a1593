"""`torch.cuda.CUDAGraph`. Its nodes are operators, copies, and the launches of any library."""

import itertools
import weakref
from typing import Any

from redlab.hosts.native import queues
from redlab.hosts.native.api import capture as capture_calls
from redlab.hosts.native.graph_runs import GraphExec, GraphWork, in_order
from redlab.hosts.native.handles import Graph, GraphPool, Queue
from redlab.hosts.native.own_process import own_context
from redlab.hosts.native.refused_calls import lack
from redlab.hosts.native.stream_work import StreamWork
from redlab.hosts.torch import torch_streams
from redlab.hosts.torch.cuda_calls import cuda_call

_MODES = {
    "global": queues.GLOBAL_CAPTURE,
    "thread_local": queues.THREAD_CAPTURE,
    "relaxed": queues.RELAXED_CAPTURE,
}
_pool_numbers = itertools.count(1)


def new_pool_handle() -> tuple[int, int]:
    return 0, next(_pool_numbers)


# Graphs that share a pool may pass each other tensors that the program has dropped.
_pools: weakref.WeakValueDictionary[tuple[int, int], GraphPool] = weakref.WeakValueDictionary()


@cuda_call
def capture(queue: Queue, work: StreamWork) -> None:
    queues.submit(own_context(), queue, work)


class TorchGraph:
    def __init__(self, keep_graph: bool = False, num_rng_states: int = 0) -> None:
        self._executable: GraphExec | None = None
        self._queue: Queue | None = None  # that of its capture
        self._pool_handle = new_pool_handle()

    @cuda_call
    def capture_begin(
        self, pool: Any = None, capture_error_mode: str = "global", **checks: bool
    ) -> None:
        context = own_context()
        queue = torch_streams.current_queue()
        if self._executable:
            raise RuntimeError("This CUDAGraph instance already owns a captured graph.")
        if queue is context.legacy:
            raise RuntimeError("CUDA graphs must be captured on a non-default stream.")
        if capture_error_mode not in _MODES:
            raise RuntimeError(f"Unknown capture error mode {capture_error_mode!r}")
        self._pool_handle = tuple(pool) if pool else self._pool_handle
        graph = Graph(pool=_pools.setdefault(self._pool_handle, GraphPool()))
        capture_calls.begin_in_graph(context, queue, graph, 0, 0, 0, _MODES[capture_error_mode])
        self._queue = queue

    @cuda_call
    def capture_end(self) -> None:
        queue = torch_streams.current_queue()
        if queue is not self._queue or queue.capture is None:
            raise RuntimeError("Capture must end on the same stream it began on.")
        graph = queue.capture.graph
        capture_calls.end(own_context(), queue, 0)
        self._executable = GraphExec(graph, 0, in_order(graph))

    @cuda_call
    def replay(self) -> None:
        if self._executable is None:
            raise RuntimeError("Called CUDAGraph::replay without a preceding successful capture.")
        queues.submit(own_context(), torch_streams.current_queue(), GraphWork(self._executable))

    def reset(self) -> None:
        self._executable = None

    def pool(self) -> tuple[int, int]:
        return self._pool_handle

    def instantiate(self) -> None:
        """It is ready to run once its capture has ended."""

    def register_generator_state(self, generator: Any) -> None:
        """Each replay draws new numbers from any generator."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **keywords: lack(f"CUDAGraph.{name}")
