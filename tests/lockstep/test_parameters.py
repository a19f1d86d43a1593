"""Each .param variable has bounds of its own."""

import numpy as np
import pytest

import redlab
from tests.support import found, run


def call(place):
    callee = f""".func (.param .u32 out) less(.param .u32 x[2], .param .u32 y) {{
        .reg .u32 r<2>; .reg .u64 at; {place} ld.param.u32 r1, [y];
        sub.u32 r0, r0, r1; st.param.u32 [out], r0; }}"""
    body = """{ .param .u32 pair[2]; .param .u32 p<2>;
        st.param.u32 [pair], 40; st.param.u32 [pair+4], 50; st.param.u32 [p0], %t;
        call (p1), less, (pair, p0); ld.param.u32 %r1, [p1]; } st.global.u32 [%ct], %r1;"""
    return run(body, outside=callee, assemble=True)


@pytest.mark.parametrize(
    "load", ["ld.param.u32 r0, [x+{}];", "mov.u64 at, x; ld.local.u32 r0, [at+{}];"]
)
def test_a_read_past_a_functions_parameter_is_out_of_bounds(load):
    report, _, c = call(load.format(4))
    assert (found(report), c[:32].tolist()) == ([], [50 - t for t in range(32)])
    assert report.counters["static_local_bytes"] == 0
    (finding,) = call(load.format(8))[0].findings
    assert finding.message == "a read of local x[2] lies outside its 2 elements"


def test_an_array_in_a_kernel_s_struct_does_not_run_into_the_next_parameter():
    source = """struct Shape { int sizes[4]; };
        __global__ void size(const __grid_constant__ Shape shape, int axis, int *out) {
          *out = shape.sizes[axis];
        }"""
    kernel = redlab.compile_cuda(source)
    out = np.zeros(1, np.int32)
    shape = tuple(np.arange(5, 9, dtype=np.int32))
    assert (found(redlab.check(kernel, 1, 1, (shape, 3, out))), out[0]) == ([], 8)
    (finding,) = redlab.check(kernel, 1, 1, (shape, 4, out)).findings
    assert finding.message == "a read of parameter shape[4] lies outside its 4 elements"
