"""`reduce` against the stream rules of the CUDA Array Interface, from the driver calls it makes."""

import contextlib
import itertools
import threading
from unittest import mock

import numpy as np
import pytest
from numba import cuda
from numba.cuda import dispatcher
from numba.cuda.cudadrv.driver import driver

import redlab
from redlab.kernels import workspaces
from redlab.kernels.device_arrays import KernelArray
from tests.benchmarks.host_time import stubbed_driver
from tests.kernels.support import View

X = np.ones(20_000, "f4")  # enough for several blocks, which then need scratch memory
STREAMS = [None, 1, 2, 700, 800]


class Timeline:
    """Which work is known to be done before what is queued next in each stream, or on the host."""

    def __init__(self):
        self.before = {}
        self.events = {}
        self.host = set()
        self.launches = []  # for each: the work that it follows, and its scratch memory

    def seen_by(self, stream):
        return self.before.setdefault(stream or 1, set())

    def launch(self, kernel, args, grid, block, stream, shared_bytes):
        seen = self.seen_by(int(stream.handle))
        self.launches.append((seen | self.host, {array.ptr for array in args[2:4]}))
        seen.add("reduce")

    def cuEventRecord(self, event, stream):
        self.events[event] = set(self.seen_by(stream))

    def cuStreamWaitEvent(self, stream, event, flags):
        self.seen_by(stream).update(self.events[event])

    def cuStreamSynchronize(self, stream):
        self.host |= self.seen_by(stream)

    def cuMemcpyDtoHAsync(self, target, source, size, stream):
        if "reduce" in self.seen_by(stream):
            self.seen_by(stream).add("copy of the result")

    def cuMemcpyHtoDAsync(self, target, source, size, stream):
        self.seen_by(stream).add(("copy to", target))


@pytest.fixture
def timeline():
    timeline = Timeline()
    with redlab.checking(), contextlib.ExitStack() as patches:
        workspaces.discard_all()
        patches.callback(workspaces.discard_all)  # their tickets are never really written
        patches.enter_context(
            mock.patch.object(dispatcher._Kernel, "launch", lambda *args: timeline.launch(*args))
        )
        for name in (name for name in vars(Timeline) if name.startswith("cu")):
            patches.enter_context(mock.patch.object(driver, name, getattr(timeline, name)))
        yield timeline


def result(stream):
    return View(np.zeros(1, "f4"), stream=stream)


@pytest.mark.parametrize(("of_x", "of_out"), [*itertools.product(STREAMS, STREAMS)])
def test_both_streams_are_ordered_around_the_launch(timeline, of_x, of_out):
    x = View(X, stream=of_x)
    out = result(of_out)
    redlab.reduce(x, out=out)  # the first call may wait, to allocate
    timeline.before.clear()
    timeline.seen_by(of_x).add("writing x")
    timeline.seen_by(of_out).add("reading out")
    timeline.host.clear()
    redlab.reduce(x, out=out)
    assert {"writing x", "reading out"} <= timeline.launches[-1][0]
    assert "reduce" in timeline.seen_by(of_x) & timeline.seen_by(of_out)
    assert not timeline.host


@pytest.mark.parametrize("stream", STREAMS)
def test_a_result_for_the_host_is_waited_for(timeline, stream):
    timeline.seen_by(stream).add("writing x")
    redlab.reduce(View(X, stream=stream))
    assert "writing x" in timeline.launches[0][0]
    assert "copy of the result" in timeline.host


def test_host_input_arrives_before_the_launch(timeline):
    timeline.seen_by(None).add("the end of the copy")
    redlab.reduce(X, out=result(700))
    assert "the end of the copy" in timeline.launches[0][0]


def test_the_result_of_empty_input_is_written_in_the_stream_of_out(timeline):
    out = result(700)
    redlab.reduce(X[:0], out=out)
    assert timeline.seen_by(700) == {("copy to", out.__cuda_array_interface__["data"][0])}


def test_only_launches_in_one_stream_share_scratch_memory(timeline):
    def reduce_in(stream):
        redlab.reduce(View(X, stream=stream), out=result(stream))

    for stream in (700, 700, 800, None, 2):
        reduce_in(stream)
    other = threading.Thread(target=reduce_in, args=(2,))
    other.start()
    other.join()
    first, *scratch = (addresses for _, addresses in timeline.launches)
    assert first == scratch[0] and len(set().union(*scratch)) == 2 * 5
    for earlier, addresses in timeline.launches:
        assert any(("copy to", address) in earlier for address in addresses)  # zeroes the tickets


def test_scratch_memory_is_freed_only_after_a_wait(timeline):
    out = result(700)
    redlab.reduce(View(X), out=out)
    assert "reduce" not in timeline.host
    redlab.reduce(View(np.tile(X, 4)), out=out)
    assert "reduce" in timeline.host


def test_workspaces_do_not_pile_up(timeline):
    context = cuda.current_context()
    x = View(X)
    free = []
    with mock.patch.object(context, "synchronize") as wait:
        for stream in range(100, 101 + workspaces.MAX_STREAMS):
            redlab.reduce(x, out=result(stream))
            free.append(context.get_memory_info().free)
    assert wait.call_count == 1 and free[-1] > free[len(free) // 2]


@pytest.mark.parametrize("stream", [0, -1, "default"])
def test_a_stream_that_the_interface_forbids_is_refused(timeline, stream):
    for x, out in ((View(X, stream=stream), None), (X, result(stream))):
        with pytest.raises(redlab.RedlabError, match="does not allow stream"):
            redlab.reduce(x, out=out)
    assert not timeline.launches


def test_numbas_own_default_stream_is_accepted():
    with redlab.checking():
        x = cuda.to_device(X).bind(cuda.default_stream())
        assert x.__cuda_array_interface__["stream"] == 0 and redlab.reduce(x) == X.size


def test_the_driver_gets_the_same_parameters_as_for_numbas_own_arrays():
    def numbers(stream, config, kernel, *parameters):
        seen.append(list(parameters))

    @cuda.jit
    def first(x):
        x[0, 0] = 1

    seen = []
    with redlab.checking(), stubbed_driver(numbers):
        x = cuda.to_device(np.zeros((4, 6)))[1:, ::2]
        first[128, 1](x)
        (overload,) = first.overloads.values()
        overload.launch([KernelArray.of(x)], (1, 1, 1), (1, 1, 1))
    assert seen[0] == seen[1] and seen[0][-4:] == [3, 3, 48, 16]
