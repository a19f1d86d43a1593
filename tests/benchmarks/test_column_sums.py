import pytest

from tests.benchmarks import column_sums


@pytest.mark.parametrize("entry", ["by_thread", "by_block"])
def test_each_kernel_is_right_and_gets_its_two_times(entry):
    assert len(column_sums.seconds(entry, [32], sizes=[(70, 40)])) == 2
