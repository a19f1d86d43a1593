import numpy as np
import pytest

from redlab.errors import RedlabError
from redlab.studies import byref_descriptor
from redlab.studies.all_reduce import model as all_reduce
from redlab.studies.atomics_by_destination import model as atomics_by_destination
from redlab.studies.subgroup_reduce import model as subgroup_reduce


def test_the_largest_launch_has_a_sum_that_float32_holds_exactly():
    region = atomics_by_destination.scenarios(1000, 1024)["thread-only, several blocks"]
    x, _ = atomics_by_destination.model(region, "after").arguments((1000, 1, 1), (1024, 1, 1))
    assert x.sum(dtype=np.int64) < 2**24


def test_a_support_table_with_no_cell_is_refused():
    with pytest.raises(RedlabError, match="bitwise operators need integers"):
        subgroup_reduce.grid_of_requests(["xor"], ["float16"])


@pytest.mark.parametrize("op", ["sum", "min", "max"])
def test_no_case_is_right_before_its_kernel_runs(op):
    for case in (all_reduce.model("fixed", op), byref_descriptor.model(None, op=op)):
        assert not case.is_right(*case.arguments((case.grid, 1, 1), (96, 1, 1)))
