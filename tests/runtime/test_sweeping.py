import os
import re
import signal
import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import pytest

import redlab
from redlab.studies.all_reduce import compiled, model
from tests.support import kernel_text


def test_the_store_conflict_is_on_832_sizes():
    table = next(iter(compiled.unedited().values())).sweep(range(1, 1025))
    assert [kinds == ("store-conflict",) for kinds in table.kinds] == list(
        map(model.is_affected, table.block)
    )
    assert (table.verdict == "error").sum() == 832 and table.correct.all()


def test_a_launch_that_fails_is_a_row():
    def arguments(grid, block):
        return np.zeros(64 // (block[0] - 2), np.int32), 0

    table = redlab.sweep(
        redlab.load_ptx(kernel_text("st.global.u32 [%at], 1;")), [3, 2, 2048, (32, 1)], arguments
    )
    assert list(table.verdict) == ["clean", "failed", "failed", "error"]
    assert "ZeroDivisionError" in table.error[1] and "block must be" in table.error[2]
    assert list(table.block) == [3, 2, 2048, 32]


def test_launches_may_share_arrays_and_keep_their_overlap():
    x = np.zeros(65, np.int32)

    def arguments(grid, block):
        x[:] = 0
        return x[:-1], x[1:]

    use = "setp.eq.u32 %p1, %r1, 7; @%p1 trap;"
    body = f"st.global.u32 [%at], 1; ld.global.u32 %r1, [%ct]; {use}"
    kernel = redlab.load_ptx(kernel_text(body))
    sums = []
    table = redlab.sweep(kernel, [1, 2, 64], arguments, expected=lambda a, c: sums.append(a.sum()))
    assert sums == [1, 2, 64] and list(table.verdict) == ["clean", "error", "error"]


CELL = """
import numpy as np, redlab
from dask.distributed import Client, LocalCluster
from numba import cuda
from redlab.campaign import run_campaign

@cuda.jit
def rotate(x):
    x[cuda.threadIdx.x] = x[(cuda.threadIdx.x + 1) % x.size]

def sweep(**options):
    arguments, expected = lambda grid, block: (np.arange(block[0]),), lambda x: x[-1] == 0
    return redlab.sweep(rotate, [1, 2, 40, 2048, 64], arguments, expected=expected, seed=1, **options)

with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
    with Client(cluster) as client:
        table = sweep(executor=client.get_executor())
        campaign = run_campaign(3, executor=client.get_executor())
assert table.equals(sweep()) and list(table.verdict) == ["clean", "error", "error", "failed", "error"]
assert campaign.equals(run_campaign(3)) and "failed" not in set(campaign.verdict)
print(redlab.check(rotate, 1, 2, (np.arange(2),)))
"""


def test_dask_workers_run_a_kernel_from_a_notebook_cell():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    nbclient.execute(notebook, kernel_name="python3")
    printed = "".join(output.get("text", "") for output in notebook.cells[0].outputs)
    assert re.search(r"Cell In\[1\], line \d+, in rotate   x\[cuda.threadIdx.x\] = ", printed), (
        printed
    )


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_stops_an_endless_sweep():
    script = f"""
import numpy as np, redlab, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
kernel = redlab.load_ptx({kernel_text("L: red.global.add.u32 [%a], 1; bra L;")!r})
def arguments(grid, block):
    print(flush=True)
    return np.zeros(1), 0
redlab.check(kernel, 1, 1, arguments(1, 1), max_steps=9)
redlab.sweep(kernel, [1, 2, 3], arguments, max_steps=2**60)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        for _ in range(4):
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
