"""The checks of `make gpu` notice a reduction that is a little wrong."""

import numpy as np
import pytest

import redlab
from redlab.hardware import gpu_checks
from tests.faulty_inputs import FAULTS


@pytest.mark.parametrize("fault", FAULTS)
def test_the_comparisons_notice_a_lost_or_doubled_element(fault, monkeypatch):
    """NumPy stands in for the device, so that the comparisons can run at their full size."""

    def faulty(x, op, axis):
        if axis is None:
            return gpu_checks.NUMPY_REDUCTIONS[op](FAULTS[fault](x))
        along = np.ravel(axis)[0]
        changed = np.moveaxis(FAULTS[fault](np.moveaxis(x, along, 0)), 0, along)
        return gpu_checks.NUMPY_REDUCTIONS[op](changed, axis=axis)

    monkeypatch.setattr(redlab, "reduce", faulty, raising=False)
    monkeypatch.setattr(gpu_checks, "_strategy_result", lambda _, x: FAULTS[fault](x).sum())
    for row in gpu_checks.reduction_comparisons():
        is_harmless = fault == "doubles the last" and row["kernel"].split()[1] in ("min", "argmax")
        assert row["device_is_right"] == (fault == "none" or is_harmless), row
        assert not row["checker_is_clean"]  # it checked no launch


def test_a_rehearsal_keeps_the_tail_elements():
    assert gpu_checks._scaled((2**20 + 3,), 20)[0] % 4 == 3
