import numpy as np
from numba import cuda

import redlab
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.kernels.workspaces import discard_all


class View:
    """A view of a device copy of `whole`, with nothing but the array interface."""

    def __init__(self, whole, view=None, **changes):
        view = whole if view is None else view
        self.owner = cuda.to_device(whole)
        start = self.owner.__cuda_array_interface__["data"][0]
        data = (start + view.ctypes.data - whole.ctypes.data, False)
        self.__cuda_array_interface__ = view.__array_interface__ | {"data": data} | changes


def assert_like_numpy(x, op, axis=None, device=None, seed=None, **options):
    """Check one clean launch of `reduce` against NumPy, and return the names of the kernels that ran.

    If `device` is given, it makes the device array that is reduced in the place of `x`.
    """
    with redlab.checking(seed=seed) as reports:
        discard_all()  # no earlier answer may be left in a workspace
        got = redlab.reduce(x if device is None else device(), op, axis, **options)
    wanted = NUMPY_REDUCTIONS[op](x, axis=axis)
    assert (type(got), got.dtype, got.shape) == (type(wanted), wanted.dtype, wanted.shape)
    np.testing.assert_array_equal(got, wanted)
    assert len(reports) == (1 if x.size else 0)
    for report in reports:
        assert report.verdict == "clean" and not report.findings, report
        assert any(file.endswith("folds.py") for file in report.counters.by_line().file)
    return {report.kernel for report in reports}
