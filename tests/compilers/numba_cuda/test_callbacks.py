"""The setup and teardown callbacks of linked code."""

import contextlib

import numpy as np
import pytest
from cuda.core import ObjectCode
from numba import cuda

import redlab

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")

ONE = 'extern "C" __device__ int one(int *result) { *result = 1; return 0; }'


def kernel_with(**callbacks):
    one = cuda.declare_device("one", "int32()", link=cuda.CUSource(ONE, **callbacks))

    @cuda.jit
    def kernel(x):
        x[0] = one()

    return lambda: kernel[1, 1](np.zeros(1, "i4"))


def test_setup_runs_once_and_teardown_at_a_reset():
    set_up = []
    torn_down = []
    launch = kernel_with(setup_callback=set_up.append, teardown_callback=torn_down.append)
    with redlab.checking() as reports:
        launch()
        launch()
        assert len(set_up) == 1 and not torn_down
        cuda.current_context().reset()
    assert torn_down == set_up and isinstance(set_up[0], ObjectCode) and b".entry" in set_up[0].code
    assert [report.verdict for report in reports] == ["clean", "clean"]


def test_a_setup_that_needs_the_driver_leaves_every_launch_incomplete():
    def fill_table(module):
        with contextlib.suppress(Exception):
            return module.handle

    launch = kernel_with(setup_callback=fill_table)
    with redlab.checking() as reports:
        launch()
        launch()
    assert [report.verdict for report in reports] == ["incomplete", "incomplete"]
    assert "setup callback fill_table" in str(reports[1])


def test_a_setup_that_fails_stops_the_launch():
    with redlab.checking() as reports, pytest.raises(ZeroDivisionError):
        kernel_with(setup_callback=lambda module: 1 / 0)()
    assert not reports


def test_check_and_sweep_run_the_setup_too():
    seen = []

    def fill_table(module):
        seen.append(module)
        return module.handle

    one = cuda.declare_device("one", "int32()", link=cuda.CUSource(ONE, setup_callback=fill_table))

    @cuda.jit
    def kernel(x):
        x[0] = one()

    report = redlab.check(kernel, 1, 1, (np.zeros(1, "i4"),))
    assert report.verdict == "incomplete" and "setup callback fill_table" in str(report)
    table = redlab.sweep(kernel, [1], lambda grid, block: (np.zeros(1, "i4"),))
    assert list(table.verdict) == ["incomplete"] and len(seen) == 1
