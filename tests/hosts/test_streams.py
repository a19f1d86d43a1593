"""Streams and events order work as CUDA does, and what they leave unordered races."""

import asyncio
import threading

import numpy as np
import pytest
from numba import cuda

import redlab

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")


@cuda.jit
def fill(x, first, step):
    x[first + step * cuda.grid(1)] = 7


@cuda.jit
def add_up(values, total):
    cuda.atomic.add(total, 0, values[cuda.grid(1)])


def zeros(size=8):
    return cuda.to_device(np.zeros(size, np.int64))


def findings_of(program, **options):
    with redlab.checking(**options) as reports:
        program()
    return [finding for report in reports for finding in report.findings]


def outcome(program, **options):
    return sorted({f"{f.severity} {f.kind}" for f in findings_of(program, **options)})


def recorded(stream):
    event = cuda.event()
    event.record(stream)
    return event


def through_a_third(first, second):
    third = cuda.stream()
    recorded(first).wait(third)
    recorded(third).wait(second)


def recorded_again(first, second):
    event = recorded(first)
    event.record(cuda.stream())
    event.wait(second)


async def awaiting(stream):
    await stream.async_done()


ORDERING = {
    "event": lambda a, b: recorded(a).wait(b),
    "chain of events": through_a_third,
    "stream.synchronize": lambda a, b: a.synchronize(),
    "event.synchronize": lambda a, b: recorded(a).synchronize(),
    "event.query": lambda a, b: recorded(a).query(),
    "cuda.synchronize": lambda a, b: cuda.synchronize(),
    "a launch in the default stream": lambda a, b: fill[1, 1](cuda.device_array(1, "i8"), 0, 1),
    "an event in the default stream": lambda a, b: recorded(0),
    "a copy to pageable memory": lambda a, b: cuda.to_device(np.ones(1), a).copy_to_host(stream=a),
    "a host array as an argument": lambda a, b: fill[1, 1, a](np.zeros(1, "i8"), 0, 1),
    "async_done": lambda a, b: asyncio.run(awaiting(a)),
}
NOT_ORDERING = {
    "nothing": lambda a, b: None,
    "the wrong way round": lambda a, b: recorded(b).wait(a),
    "an event never recorded": lambda a, b: cuda.event().wait(b),
    "an event recorded again": recorded_again,
    "waiting for the wrong stream": lambda a, b: b.synchronize(),
    "a copy from pageable memory": lambda a, b: cuda.to_device(np.ones(1), a),
    "the per-thread stream": lambda a, b: cuda.per_thread_default_stream().synchronize(),
}


def two_stages(between):
    def program():
        values = zeros()
        total = zeros(1)
        first = cuda.stream()
        second = cuda.stream()
        fill[1, 8, first](values, 0, 1)
        between(first, second)
        add_up[1, 8, second](values, total)
        assert total.copy_to_host()[0] == 56

    return program


@pytest.mark.parametrize("name", [*ORDERING, *NOT_ORDERING])
def test_two_streams_race_unless_something_orders_them(name):
    wanted = [] if name in ORDERING else ["error race"]
    assert outcome(two_stages((ORDERING | NOT_ORDERING)[name])) == wanted


def test_a_race_names_both_ends():
    (race,) = findings_of(two_stages(NOT_ORDERING["nothing"]))
    assert "the launch of fill and the launch of add_up" in race.message
    assert [site.source for site in race.sites] == [
        "x[first + step * cuda.grid(1)] = 7",
        "fill[1, 8, first](values, 0, 1)",
        "cuda.atomic.add(total, 0, values[cuda.grid(1)])",
        "add_up[1, 8, second](values, total)",
    ]
    assert not findings_of(two_stages(NOT_ORDERING["nothing"]), ignore=[race.sites[3].line])


def in_two_streams(first, second):
    def program():
        x = zeros(2048)
        total = zeros(1)
        first(x, total, cuda.stream())
        second(x, total, cuda.stream())

    return outcome(program)


def filling(first, step=1):
    return lambda x, total, stream: fill[1, 4, stream](x, first, step)


def summing(x, total, stream):
    add_up[1, 8, stream](x, total)


def copying_in(start):
    return lambda x, total, stream: x[start : start + 4].copy_to_device(np.ones(4, "i8"), stream)


def copying_out(x, total, stream):
    total.copy_to_host(stream=stream)


@pytest.mark.parametrize(
    ("first", "second", "races"),
    [
        (filling(0), filling(4), False),
        (filling(0), filling(3), True),
        (filling(0, 2), filling(1, 2), False),
        (filling(0, 600), filling(1800, 7), True),
        (filling(510), filling(513), True),  # across a page of the footprint
        (summing, summing, False),  # reads, and atomics
        (summing, filling(7), True),
        (summing, filling(8), False),
        (summing, lambda x, total, stream: fill[1, 1, stream](total, 0, 1), True),
        (summing, copying_out, True),
        (copying_in(0), copying_in(4), False),
        (copying_in(0), copying_in(3), True),
        (copying_in(7), summing, True),
        (filling(8), lambda x, total, stream: total.copy_to_device(x[9:10], stream), True),
        (lambda x, total, stream: x.gpu_data.memset(1, stream=stream), summing, True),
        (lambda x, total, stream: fill[1, 2, stream](x[8:], 0, 1), filling(9), True),
    ],
)
def test_only_bytes_that_are_really_touched_race(first, second, races):
    assert in_two_streams(first, second) == (["error race"] if races else [])


@pytest.mark.parametrize(
    ("stream", "races"),
    [(cuda.per_thread_default_stream, True), (cuda.legacy_default_stream, False)],
)
def test_two_threads_race_in_their_own_default_streams_but_not_in_the_legacy_one(stream, races):
    def program():
        x = zeros()
        thread = threading.Thread(target=lambda: fill[1, 1, stream()](x, 0, 1))
        thread.start()
        thread.join()
        fill[1, 1, stream()](x, 0, 1)
        fill[1, 1, stream()](x, 0, 1)

    assert outcome(program) == (["error race"] if races else [])


def test_the_default_stream_may_be_switched_to_each_threads(monkeypatch):
    monkeypatch.setenv("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM", "1")
    assert outcome(two_stages(ORDERING["a launch in the default stream"])) == ["error race"]


def with_pending_copy(touch, to_host=True, waits=False):
    """The outcome if the host touches a pinned array while its first half is being copied."""

    def program():
        pinned = cuda.pinned_array(8, np.int64)
        stream = cuda.stream()
        x = zeros(4)
        pinned[:] = 0
        if to_host:
            x.copy_to_host(pinned[:4], stream=stream)
        else:
            x.copy_to_device(pinned[:4], stream=stream)
        if waits:
            recorded(stream).synchronize()
        touch(pinned)
        stream.synchronize()

    return outcome(program)


READS = [
    "p[0]", "p[-5]", "p[[6, 1]]", "p.sum()", "p + 1", "p[:4].copy()", "list(p)", "p.tolist()",
    "str(p)", "repr(p)", "np.concatenate([p, p])", "p.item(3)", "p.reshape(2, 4)[0, 1]",
    "np.testing.assert_array_equal(p, 0)", "p.astype(float)", "np.mean(p)",
]  # fmt: skip
WRITES = ["p[0] = 0", "p[:] = 0", "p += 0", "p.fill(0)", "np.copyto(p, 0)", "np.asarray(p)[1] = 5"]
HARMLESS = [
    "p[4]", "p[4:] = 1", "p[[4, 7]]", "p[4:].sum()", "p[:4]", "p.shape, len(p), p.nbytes",
    "np.split(p, 2)", "np.empty_like(p)", "p.reshape(2, 4)[1].max()", "p.item(-1)", "p[:0].sum()",
]  # fmt: skip


@pytest.mark.parametrize("code", READS + WRITES + HARMLESS)
def test_the_host_races_with_a_pending_copy_only_on_conflicting_bytes(code):
    def touch(p):
        exec(code, {"np": np, "p": p})

    assert with_pending_copy(touch) == ([] if code in HARMLESS else ["error race"])
    assert with_pending_copy(touch, to_host=False) == (["error race"] if code in WRITES else [])
    assert with_pending_copy(touch, waits=True) == []


@pytest.mark.parametrize("waits", [False, True])
def test_an_array_that_was_pinned_in_place_may_be_refilled_only_after_a_wait(waits):
    def program():
        staging = np.zeros(8, np.int64)
        stream = cuda.stream()
        x = zeros()
        with cuda.pinned(staging):
            for chunk in range(3):
                staging[:] = chunk
                x.copy_to_device(staging, stream=stream)
                if waits:
                    stream.synchronize()
        staging[:] = 9

    assert outcome(program) == ([] if waits else ["error race"])


def test_pageable_memory_may_be_refilled_at_once():
    def program():
        staging = np.zeros(8, np.int64)
        stream = cuda.stream()
        x = zeros()
        x.copy_to_device(staging, stream=stream)
        staging[:] = 1

    assert outcome(program) == []


@pytest.mark.parametrize("make", ["managed_array", "mapped_array"])
@pytest.mark.parametrize(
    ("index", "waits", "races"), [(0, False, True), (0, True, False), (7, False, False)]
)
def test_the_host_may_read_what_a_launch_writes_only_after_a_wait(make, index, waits, races):
    def program():
        x = getattr(cuda, make)(8, np.int64)
        x[:] = 7
        fill[1, 4](x, 0, 1)
        if waits:
            cuda.synchronize()
        assert x[index] == 7

    assert outcome(program) == (["error race"] if races else [])


def test_a_callback_comes_after_its_streams_work_only():
    def program(is_same_stream, reads_afterwards=False):
        pinned = cuda.pinned_array(8, np.int64)
        stream = cuda.stream()
        zeros().copy_to_host(pinned, stream=stream)
        caller = stream if is_same_stream else cuda.stream()
        caller.add_callback(lambda *_: pinned.fill(pinned.sum() + 1))
        return pinned[0] if reads_afterwards else None

    assert outcome(lambda: program(True)) == []
    assert outcome(lambda: program(False)) == ["error race"]
    assert outcome(lambda: program(True, True)) == ["error race"]


@pytest.mark.parametrize(
    ("make_source", "is_per_thread", "races"),
    [(np.zeros, True, True), (np.zeros, False, False), (None, True, False)],
)
def test_a_blocking_upload_may_outlive_its_call(make_source, is_per_thread, races, monkeypatch):
    monkeypatch.setenv("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM", str(int(is_per_thread)))

    def program():
        source = (make_source or cuda.pinned_array)(8, np.int64)
        source[:] = 0
        fill[1, 8, cuda.stream()](cuda.to_device(source), 0, 1)

    assert outcome(program) == (["error race"] if races else [])


def test_a_blocking_upload_waits_for_earlier_work():
    def program():
        x = cuda.managed_array(8, np.int64)
        fill[1, 8](x, 0, 1)
        zeros()
        assert x[0] == 7

    assert outcome(program) == []


@pytest.mark.parametrize(("make", "races"), [("mapped_array", False), ("managed_array", True)])
def test_a_copy_within_host_memory_makes_the_host_wait(make, races):
    def program():
        source = getattr(cuda, make)(8, np.int64)
        target = getattr(cuda, make)(8, np.int64)
        source[:] = 3
        cuda.driver.device_to_device(target, source, 64, cuda.stream())
        assert target[0] == 3

    assert outcome(program) == (["error race"] if races else [])


RECORD = np.dtype([("tag", "i1"), ("value", "i8")], align=True)


@cuda.jit
def fill_records(x):
    x[cuda.grid(1)].tag = 1
    x[cuda.grid(1)].value = 2


@pytest.mark.parametrize(
    ("threads", "step", "copy", "wanted"),
    [
        (8, 1, lambda x: x.copy_to_host(), []),
        (4, 1, lambda x: x.copy_to_host(), ["warning uninitialized"]),
        (4, 1, lambda x: x[:4].copy_to_host(), []),
        (4, 1, lambda x: x[4:].copy_to_host(), ["error uninitialized"]),
        (4, 1, lambda x: x[5], ["error uninitialized"]),
        (4, 2, lambda x: x[::2].copy_to_host(), []),
        (4, 1, lambda x: fill[1, 1](cuda.Out(np.zeros(2, "i8")), 0, 1), ["warning uninitialized"]),
    ],
)
def test_a_copy_of_unwritten_bytes_is_an_error_if_all_are_and_a_warning_if_some_are(
    threads, step, copy, wanted
):
    def program():
        x = cuda.device_array(8, np.int64)
        fill[1, threads](x, 0, step)
        copy(x)

    assert outcome(program) == wanted


def test_padding_need_not_be_written():
    def program():
        x = cuda.device_array(4, RECORD)
        fill_records[1, 4](x)
        x.copy_to_host()

    assert outcome(program) == []


def test_a_launch_that_was_cut_short_is_not_blamed_for_its_output():
    with redlab.checking(max_steps=1) as reports:
        x = cuda.device_array(8, np.int64)
        fill[1, 8](x, 0, 1)
        x.copy_to_host()
    assert [report.verdict for report in reports] == ["incomplete"]


def test_a_host_finding_joins_the_latest_report_or_gets_its_own():
    with redlab.checking() as outer:
        fill[1, 1](zeros(), 0, 1)
        with redlab.checking() as inner:
            for _ in range(3):
                cuda.device_array(1).copy_to_host()
    assert [(r.kernel, r.is_launch) for r in outer + inner] == [
        ("fill", True),
        ("host code", False),
    ]
    assert [finding.count for finding in outer[0].findings] == [3]
    stored = redlab.Report.from_json(inner[0].to_json())
    assert str(stored) == str(inner[0]) and str(stored).endswith("error: host code: 1 error")


def test_volatile_excuses_no_lost_update_between_streams():
    source = """extern "C" __device__ int bump(int *result, long long address) {
        *result = *(volatile int *)address += 1;
        return 0;
    }"""
    bump = cuda.declare_device("bump", "int32(int64)", link=cuda.CUSource(source))

    @cuda.jit
    def count(address):
        bump(address)

    def program():
        total = zeros()
        for stream in (cuda.stream(), cuda.stream()):
            count[1, 1, stream](total.__cuda_array_interface__["data"][0])
        cuda.synchronize()

    assert outcome(program) == ["error race"]
