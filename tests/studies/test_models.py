import numpy as np
import pytest

from redlab.errors import RedlabError
from redlab.studies.atomics_by_destination import model as atomic_combine
from redlab.studies.subgroup_reduce import model as subgroup_reduce


def test_the_largest_launch_has_a_sum_that_float32_holds_exactly():
    region = atomic_combine.scenarios(1000, 1024)["thread-only, several blocks"]
    x, _ = atomic_combine.model(region, "after").arguments((1000, 1, 1), (1024, 1, 1))
    assert x.sum(dtype=np.int64) < 2**24


def test_a_support_table_with_no_cell_is_refused():
    with pytest.raises(RedlabError, match="bitwise operators need integers"):
        subgroup_reduce.grid_of_requests(["xor"], ["float16"])
