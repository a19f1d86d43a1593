"""What one host thread, or a callback, has waited for orders another only if it waits too."""

import asyncio
import concurrent.futures
import contextlib
import os
import queue
import threading
import time
from multiprocessing.pool import ThreadPool

import pytest
from numba import cuda

import redlab

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")


@cuda.jit
def fill(x):
    x[cuda.grid(1)] = 7


def fill_and_wait(x):
    stream = cuda.stream()
    fill[1, 8, stream](x)
    stream.synchronize()


def outcome(program, **options):
    with redlab.checking(**options) as reports:
        program(cuda.device_array(8))
    return sorted({f"{f.severity} {f.kind}" for report in reports for f in report.findings})


@contextlib.contextmanager
def producer(x, signal):
    thread = threading.Thread(target=lambda: (fill_and_wait(x), signal()))
    thread.start()
    yield thread
    fill_and_wait(x)
    thread.join()


def by_join(x):
    with producer(x, int) as thread:
        thread.join()


def by_event(x):
    done = threading.Event()
    with producer(x, done.set):
        done.wait()


def by_queue(x):
    done = queue.Queue()
    with producer(x, lambda: done.put(1)):
        done.get()


def by_simple_queue(x):
    done = queue.SimpleQueue()
    with producer(x, lambda: done.put(1)):
        done.get()


def by_lock(x):
    lock = threading.Lock()
    lock.acquire()
    with producer(x, lock.release):
        lock.acquire()


def by_polling(x):
    done = []
    with producer(x, lambda: done.append(1)):
        while not done:
            time.sleep(0.01)


def by_start(x):
    fill_and_wait(x)
    with producer(x, int) as thread:
        thread.join()


def by_futures(x):
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        pool.submit(fill_and_wait, x).result()
        concurrent.futures.wait([pool.submit(fill_and_wait, x)])
        fill_and_wait(x)


def by_a_librarys_pool(x):
    with ThreadPool(2) as pool:
        for _ in range(3):
            pool.apply(fill_and_wait, [x])
            fill_and_wait(x)


def by_awaiting(x):
    async def stages():
        await asyncio.to_thread(fill_and_wait, x)
        fill_and_wait(x)

    asyncio.run(stages())


@pytest.mark.parametrize(
    "program",
    [
        *(by_join, by_event, by_queue, by_simple_queue, by_lock, by_polling),
        *(by_start, by_futures, by_a_librarys_pool, by_awaiting),
    ],
)
def test_a_thread_that_waits_for_another_knows_what_it_knows(program):
    assert outcome(program) == []


@contextlib.contextmanager
def lucky_order():
    """A pipe stands for luck: it fixes the order of this run, and redlab knows nothing of it."""
    reader, writer = os.pipe()
    yield (lambda: os.write(writer, b"x")), (lambda: os.read(reader, 1))
    os.close(reader)
    os.close(writer)


def test_a_thread_does_not_know_what_another_happened_to_wait_for():
    def program(x):
        with lucky_order() as (go, pause), producer(x, go):
            pause()

    assert outcome(program) == ["error race"]


def test_two_tasks_of_a_pool_race_even_if_one_ends_first():
    def program(x):
        with lucky_order() as (go, pause), concurrent.futures.ThreadPoolExecutor(2) as pool:
            pool.submit(lambda: (pause(), fill_and_wait(x)))
            pool.submit(lambda: (fill_and_wait(x), go()))

    assert outcome(program) == ["error race"]


def download(x, callback):
    pinned = cuda.pinned_array(8)
    stream = cuda.stream()
    fill[1, 8, stream](x)
    x.copy_to_host(pinned, stream=stream)
    stream.add_callback(lambda *_: callback())
    return pinned


@pytest.mark.parametrize("waits", [False, True])
def test_the_host_must_wait_for_a_callbacks_signal(waits):
    def program(x):
        done = threading.Event()
        pinned = download(x, done.set)
        if waits:
            done.wait()
        assert pinned[0] == 7

    assert outcome(program) == ([] if waits else ["error race"])


def test_a_wait_for_a_callback_that_cannot_be_seen_leaves_a_warning():
    def program(x):
        done = []
        pinned = download(x, lambda: done.append(1))
        while not done:
            pass
        assert pinned[0] == 7

    assert outcome(program) == ["warning race"]
    assert outcome(program, strict=True) == ["error race"]
