import numpy as np
import pytest

from redlab.errors import RedlabError
from redlab.studies.all_reduce import model as all_reduce
from redlab.studies.atomics_by_destination import model as atomics_by_destination
from redlab.studies.byref_descriptor import model as byref_descriptor
from redlab.studies.subgroup_reduce import forms


def test_the_largest_launch_has_a_sum_that_float32_holds_exactly():
    x = atomics_by_destination.rows_for_blocks(1000, 1024, "sum", "float32")
    assert x.sum(dtype=np.int64) < 2**24


def test_a_support_table_with_no_cell_is_refused():
    with pytest.raises(RedlabError, match="bitwise operators need integers"):
        forms.grid_of_requests(["xor"], ["float16"])


@pytest.mark.parametrize("extents", [(), (2, 2, 2, 2), (5, 13)])
def test_an_array_that_the_model_cannot_hold_is_refused(extents):
    with pytest.raises(RedlabError, match="rank 1 to 3 and 1 to 64 elements"):
        byref_descriptor.require_extents(extents)


@pytest.mark.parametrize("op", ["sum", "min", "max"])
def test_no_case_is_right_before_its_kernel_runs(op):
    cases = [
        all_reduce.model("fixed", op),
        atomics_by_destination.model("fixed", 2, op),
        byref_descriptor.model("fixed", op),
    ]
    for case in cases:
        assert not case.is_right(*case.arguments((case.grid, 1, 1), (96, 1, 1)))


def test_a_kernel_from_a_notebook_is_quoted_in_its_findings():
    (finding, *_) = all_reduce.model("broken").run(96).report.findings
    assert (finding.kind, finding.sites[0].source) == ("store-conflict", "partials[0] = total")
