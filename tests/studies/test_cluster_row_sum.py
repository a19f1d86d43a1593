import pytest

from redlab import RedlabError
from redlab.studies.cluster_row_sum import cases as bug


@pytest.mark.parametrize("given", ["2; 4", "4, 2", " 2 4 ", "[2, 4]", [4, "2", 2]])
def test_cluster_sizes_as_people_write_them(given):
    assert bug.parse_clusters(given) == [2, 4]


@pytest.mark.parametrize("given", ["", "2x2", 17])
def test_a_wrong_cluster_size_is_refused(given):
    with pytest.raises(RedlabError, match="clusters"):
        bug.parse_clusters(given)


def test_rows_must_be_whole_copies():
    with pytest.raises(RedlabError, match="multiple of 4"):
        bug.parse_columns(1001)


def test_the_trace_shows_that_the_fix_keeps_every_block_alive():
    events = bug.case(bug.FIXED, 4, 1, 512).run(32, trace=True).report.trace.events
    last_read = max(n for n, event in enumerate(events) if event.variable == "partial")
    assert {e.block[0] for e in events[last_read:] if e.kind == "barrier"} == {0, 1, 2, 3}
