import pytest

from redlab import RedlabError
from redlab.studies.cluster_row_sum import cases


@pytest.mark.parametrize("given", ["2; 4", "4, 2", " 2 4 ", "[2, 4]", [4, "2", 2]])
def test_cluster_sizes_are_read_as_people_write_them(given):
    assert cases.parse_clusters(given) == [2, 4]


@pytest.mark.parametrize("given", ["", "2x2", 17])
def test_a_wrong_cluster_size_is_refused(given):
    with pytest.raises(RedlabError, match="clusters"):
        cases.parse_clusters(given)


def test_a_row_length_that_is_no_multiple_of_a_copy_is_refused():
    with pytest.raises(RedlabError, match="multiple of 4"):
        cases.parse_columns(1001)


def test_the_trace_shows_that_the_fix_keeps_every_block_alive():
    events = cases.case(cases.FIXED, 4, 1, 512).run(32, trace=True).report.trace.events
    last_read = max(n for n, event in enumerate(events) if event.variable == "partial")
    assert {e.block[0] for e in events[last_read:] if e.kind == "barrier"} == {0, 1, 2, 3}
