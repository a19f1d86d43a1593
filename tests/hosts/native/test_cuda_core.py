"""cuda.core and cuda.bindings in Python, each in a process of its own, since they bind to a driver for good."""

import subprocess
import sys

PRELUDE = '''
import numpy as np
from cuda.core import Device, LaunchConfig, LegacyPinnedMemoryResource, Program, ProgramOptions, launch

CODE = """
template <class T> __global__ void total(const T *x, T *y) {
  __shared__ T s[64];
  s[threadIdx.x] = x[threadIdx.x];
  BARRIER;
  if (threadIdx.x == 0) for (int i = *y = 0; i < 64; i++) *y += s[i];
}"""

def total(barrier, waits=True, in_graph=False):
    device = Device()
    device.set_current()
    stream = device.create_stream()
    options = ProgramOptions(arch=f"sm_{device.arch}", define_macro=("BARRIER", barrier))
    code = Program(CODE, code_type="c++", options=options).compile("cubin", name_expressions=("total<float>",))
    host = LegacyPinnedMemoryResource().allocate(256)
    values = np.from_dlpack(host).view(np.float32)
    values[:] = 1
    x = device.allocate(256, stream=stream)
    y = device.allocate(256, stream=stream)
    host.copy_to(x, stream=stream)
    x.copy_to(y, stream=stream)
    queue = stream.create_graph_builder().begin_building() if in_graph else stream
    launch(queue, LaunchConfig(grid=1, block=64), code.get_kernel("total<float>"), x, y)
    if in_graph:
        queue.end_building().complete().launch(stream)
    y.copy_to(host, stream=stream)
    if waits:
        stream.sync()
    return float(values[0]), device.pci_bus_id
'''


def python(tmp_path, body, *before):
    script = tmp_path / "script.py"
    script.write_text(PRELUDE + body)
    return subprocess.run([sys.executable, *before, script], capture_output=True, text=True)


def test_an_unchanged_script_has_its_race_found_in_its_own_source(tmp_path):
    done = python(tmp_path, "print(total('(void)0'))", "-m", "redlab", "run")
    assert done.returncode == 1, done.stderr
    assert "script.py:8   s[threadIdx.x] = x[threadIdx.x];" in done.stderr
    assert "launch(queue, LaunchConfig(grid=1, block=64)" in done.stderr


def test_there_is_a_gpu_only_inside_a_block(tmp_path):
    body = """
import redlab
from cuda.bindings import driver
from numba import cuda

for options, verdict in [({}, "clean"), ({"in_graph": True}, "clean"), ({"waits": False}, "error")]:
    with redlab.checking() as reports:
        value, _ = total("__syncthreads()", **options)
    assert [report.verdict for report in reports] == [verdict], reports
    assert value == 64 or verdict == "error"
assert "a read by the host" in str(reports)
assert driver.cuInit(0) == (driver.CUresult.CUDA_ERROR_NO_DEVICE,)
assert not cuda.is_available()
"""
    done = python(tmp_path, body)
    assert done.returncode == 0, done.stderr
