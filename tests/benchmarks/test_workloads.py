import pytest

import redlab
from tests.benchmarks import cores, costly, everyday, pocl
from tests.benchmarks.workloads import BLOCK, WORKLOADS, arguments


@pytest.mark.parametrize("name", WORKLOADS)
def test_each_benchmark_kernel_is_clean_and_right(name):
    args = arguments(name, 5 * BLOCK)
    redlab.check(WORKLOADS[name], 5, BLOCK, args, seed=1).require_clean()
    assert args[1].sum() == 5 * BLOCK


def test_the_costly_kernels_are_clean_and_each_gets_a_line(capsys):
    costly.report(threads=512)
    assert capsys.readouterr().out.count("x the tree sum") == len(costly.ENTRIES)


def test_the_waiting_kernels_are_clean_and_each_gets_a_line(capsys):
    costly.report_waiting(growth=1)
    assert capsys.readouterr().out.count("x one schedule") == len(costly.WAITING)


def test_the_model_of_cores_gives_a_line_for_each_kernel(capsys, monkeypatch):
    monkeypatch.setattr(cores, "_REPEATS", 1)
    monkeypatch.setattr(cores, "core_count", lambda: 2)
    cores.report(threads=1 << 15)
    lines = capsys.readouterr().out.strip().splitlines()
    assert len(lines) == 3 + len(everyday.WORKLOADS) + len(costly.SCREENED)


@pytest.mark.parametrize("workload", everyday.WORKLOADS.values(), ids=everyday.WORKLOADS)
def test_pocl_gives_the_same_answers(workload):
    if not pocl.is_installed():
        pytest.skip(pocl.ADVICE)
    assert pocl.seconds(workload, everyday.LEAST_THREADS) > 0
