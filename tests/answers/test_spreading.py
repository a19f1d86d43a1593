"""`verify` and `compare` give one table wherever their calls run."""

import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numba import cuda

import redlab
from redlab import RedlabError
from redlab._support import forked_workers, parallel
from redlab._support.captured_state import captured_state

SETTINGS = {"axis": 0, "blocks": [2, 3], "sizes": [(1, 1), (4, 2), (3, 5), (7, 4)]}


@cuda.jit
def pairs(x, out):
    """A block takes two rows, which misses some unless it has two threads."""
    row = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
    if row < x.shape[0] and cuda.threadIdx.x < 2:
        for column in range(x.shape[1]):
            cuda.atomic.add(out, column, x[row, column])


def column_sums(x, block):
    out = np.zeros(x.shape[1], np.float32)
    pairs[-(-len(x) // block), block](np.ascontiguousarray(x), out)
    return out


@pytest.fixture
def cores(monkeypatch):
    """Set how many there are. Forks are made at once, however little work there is."""
    monkeypatch.setattr(forked_workers, "WORTHWHILE_SECONDS", 0)
    return lambda count: monkeypatch.setattr(forked_workers, "core_share", lambda: count)


def assert_same(table, other):
    pd.testing.assert_frame_equal(table, other)
    assert table.attrs == other.attrs


def test_the_table_is_the_same_on_any_cores_or_executor(cores):
    def verify(**more):
        return redlab.verify(lambda x, block: column_sums(x, block), **SETTINGS, **more)

    cores(1)
    alone = verify()
    assert alone.correct.tolist() == [True, False] and "Row 2 is missed" in alone.diagnosis[1]
    cores(3)
    assert_same(verify(), alone)
    with ThreadPoolExecutor(3) as threads:
        assert_same(verify(executor=threads), alone)
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as processes:
        assert_same(verify(executor=processes), alone)


def test_compare_is_the_same_on_any_cores_or_executor(cores):
    x = np.ones((6, 4), np.float32)

    def compare(**more):
        functions = {"sums": column_sums}
        return redlab.compare(functions, x, blocks=[2, 3], expected=lambda r: r[0] == 6, **more)

    cores(1)
    alone = compare()
    assert alone.correct.tolist() == [True, False]
    cores(2)
    assert_same(compare(), alone)
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as processes:
        assert_same(compare(executor=processes), alone)


def test_one_block_shape_is_spread_over_the_cores(cores, tmp_path):
    def reduction(x, block):
        (tmp_path / str(os.getpid())).touch()
        return x.sum()

    cores(3)
    assert redlab.verify(reduction, blocks=[1], sizes=range(1, 9)).correct[0]
    assert len(list(tmp_path.iterdir())) == 4  # this process makes the plan


def test_a_worker_starts_no_workers_of_its_own(cores, tmp_path):
    def reduction(x, block):
        (tmp_path / str(os.getpid())).write_text(str(parallel.core_count()))
        return x.sum()

    cores(2)
    redlab.verify(reduction, blocks=[1], sizes=range(1, 9))
    (tmp_path / str(os.getpid())).unlink()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["1", "1"]


@pytest.mark.parametrize(("sharers", "share"), [("1", 16), ("5", 3), ("40", 1), ("?", 16)])
def test_notebooks_that_run_together_divide_the_cores(monkeypatch, sharers, share):
    monkeypatch.setattr(parallel, "core_count", lambda: 16)
    monkeypatch.setenv(parallel.SHARERS_VARIABLE, sharers)
    assert parallel.core_share() == share


def test_a_function_that_keeps_state_sees_every_call(cores):
    def calls_on(count):
        cores(count)
        calls = []
        redlab.verify(lambda x, b: calls.append(x.size) or x.sum(), blocks=[1], sizes=range(1, 9))
        return calls

    assert calls_on(2) == calls_on(1)


@pytest.mark.parametrize("trouble", ["raises", "dies", "waits"])
def test_what_goes_wrong_only_in_a_fork_is_run_again_here(cores, monkeypatch, trouble):
    here = os.getpid()

    def reduction(x, block):
        if os.getpid() != here:
            if trouble == "raises":
                raise RuntimeError("this library cannot be forked")
            if trouble == "dies":
                os._exit(1)
            threading.Event().wait()
        return x.sum()

    cores(2)
    monkeypatch.setattr(forked_workers, "STUCK_SECONDS", 0.1)
    assert redlab.verify(reduction, blocks=[1], sizes=[1, 2, 3]).correct[0]


def test_an_enclosing_block_gets_the_reports_of_all_cores(cores):
    def reports_on(count):
        cores(count)
        with redlab.checking() as reports:
            redlab.verify(column_sums, **SETTINGS | {"blocks": [2]})
            return len(reports)

    assert reports_on(2) == reports_on(1) > 50


def test_a_function_that_cannot_be_sent_is_refused():
    lock = threading.Lock()

    def reduction(x, block):
        with lock:
            return x.sum()

    with ProcessPoolExecutor(1) as processes, pytest.raises(RedlabError, match="cannot be sent"):
        redlab.verify(reduction, blocks=[1], sizes=[3], executor=processes)


class Tally:
    def __init__(self):
        self.calls = 0

    def add(self):
        self.calls += 1


def test_changes_to_captured_variables_are_noticed():
    tally = Tally()
    nested = {"sizes": set()}
    counter = np.zeros(1)
    scratch = np.zeros(100)

    def helper():
        nested["sizes"].add(3)

    for function in (tally.add, lambda: tally.add(), lambda: helper(), lambda: counter.fill(1)):
        before = captured_state(function)
        function()
        assert captured_state(function) != before

    def reusing():
        scratch.fill(1)

    before = captured_state(reusing)
    reusing()
    assert captured_state(reusing) == before
