import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.compilers.numba_cuda import front_end as numba_cuda
from redlab.compilers.numba_cuda.driverless import with_lines


@pytest.mark.parametrize("lto", [False, True])
def test_a_kernel_is_checked_without_lines_if_the_compiler_rejects_them(lto, monkeypatch):
    def damaged(library):
        copy = with_lines(library)
        copy._llvm_strs.append("this is no LLVM IR")
        return copy

    @cuda.jit(lto=lto)
    def conflict(x):
        x[0] = cuda.threadIdx.x

    monkeypatch.setattr(numba_cuda, "with_lines", damaged)
    assert redlab.check(conflict, 1, 32, (np.zeros(1),)).kinds == ["store-conflict"]
