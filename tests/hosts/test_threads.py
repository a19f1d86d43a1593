"""Which blocks get a launch, when blocks nest and threads run."""

import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.hosts.checking import emulating
from redlab.hosts.numba.patches import is_checking
from redlab.model.options import Options

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")

PATIENCE = 120


@cuda.jit
def racy(x):
    x[0] = cuda.threadIdx.x


def launch(threads):
    """The block's size tells the launches apart."""
    racy[1, threads](np.zeros(1))


def sizes(reports):
    return sorted(report.block[0] for report in reports)


def in_thread(function, *args):
    thread = threading.Thread(target=function, args=args)
    thread.start()
    thread.join()


def test_outer_blocks_get_the_reports_of_inner_ones():
    with redlab.checking() as outer:
        launch(2)
        with redlab.checking(seed=1) as inner:
            launch(3)
    assert [report.seed for report in outer] == [None, 1] and inner == outer[1:]


def test_an_outer_block_applies_its_own_ignore():
    with redlab.checking(ignore=["store-conflict"]) as outer, redlab.checking() as inner:
        launch(2)
    assert (outer[0].verdict, len(outer[0].ignored), inner[0].verdict) == ("clean", 1, "error")


def test_an_inner_block_is_as_thorough_as_the_outer_one(monkeypatch):
    seen = []
    monkeypatch.setattr(
        "redlab.hosts.numba.patches.launch_overload", lambda *args: seen.append(args[3])
    )
    with redlab.checking(strict=True, schedules=3), redlab.checking(seed=1):
        launch(2)
    assert seen == [Options(seed=1, strict=True, schedules=3)]


def test_sibling_threads_get_their_own_launches_and_the_enclosing_block_gets_all():
    together = threading.Barrier(3, timeout=PATIENCE)
    got = {}

    def with_a_block(size):
        with redlab.checking() as got[size]:
            together.wait()
            launch(size)
            in_thread(launch, size + 10)
            together.wait()

    def without_one():
        together.wait()
        launch(4)
        together.wait()

    with redlab.checking() as outer, ThreadPoolExecutor(3) as pool:
        for job in [*(pool.submit(with_a_block, n) for n in (2, 3)), pool.submit(without_one)]:
            job.result()
    assert (sizes(got[2]), sizes(got[3]), sizes(outer)) == ([2, 12], [3, 13], [2, 3, 4, 12, 13])


@pytest.mark.parametrize("make_pool", [ThreadPoolExecutor, ThreadPool])
def test_a_pool_that_is_older_than_the_block_is_covered(make_pool):
    with redlab.checking() as outer, make_pool(1) as pool:
        list(pool.map(launch, [2]))
        with redlab.checking() as inner:
            list(pool.map(launch, [3]))
    assert (sizes(outer), sizes(inner)) == ([2, 3], [3])


def test_a_shared_pool_reports_to_the_block_that_gave_it_the_task():
    together = threading.Barrier(2, timeout=PATIENCE)

    def client(size):
        with redlab.checking() as reports:
            together.wait()
            shared.submit(launch, size).result()
            together.wait()
        return sizes(reports)

    with ThreadPoolExecutor(1) as shared, ThreadPoolExecutor(2) as clients:
        assert list(clients.map(client, [2, 3])) == [[2], [3]]


def test_a_launch_that_no_block_covers_is_not_lost():
    def client():
        with redlab.checking() as reports:
            older.apply(launch, [2])
        return sizes(reports)

    with ThreadPool(1) as older, ThreadPoolExecutor(1) as clients:
        assert clients.submit(client).result() == [2]


def test_a_private_session_covers_no_other_thread():
    with emulating(Options(), is_private=True) as reports, ThreadPoolExecutor(1) as pool:
        assert is_checking() and not pool.submit(is_checking).result()
        assert not pool.submit(cuda.is_available).result()
        with pytest.raises(redlab.RedlabError, match="another thread"):
            pool.submit(launch, 2).result()
    assert not reports


def test_reductions_in_threads_keep_the_emulated_gpu():
    lengths = [10, 3000, 6000, 9000] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(redlab.reduce, [np.ones(n, "i4") for n in lengths])) == lengths


def test_threads_are_left_as_they_were():
    before = threading.Thread.start, ThreadPoolExecutor.submit
    with redlab.checking():
        pass
    assert (threading.Thread.start, ThreadPoolExecutor.submit) == before


def test_an_outer_line_rule_does_not_swallow_another_race():
    @cuda.jit
    def two_readers(x, out):
        if cuda.threadIdx.x == 0:
            x[0] = 1
        if cuda.threadIdx.x == 32:
            out[0] += x[0] + 1
        if cuda.threadIdx.x == 64:
            out[1] = 3 * x[0]

    first = two_readers.py_func.__code__.co_firstlineno
    out = np.zeros(2)
    with redlab.checking(ignore=[first + 5]) as outer, redlab.checking() as inner:
        two_readers[1, 96](np.ones(1), out)
    assert [line - first for _, line in inner[0].findings[0].lines] == [3, 5, 7]
    assert [line - first for _, line in outer[0].findings[0].lines] == [3, 7]
    assert (outer[0].verdict, len(outer[0].ignored), out[0]) == ("error", 1, 2)
