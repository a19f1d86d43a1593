import pytest

from tests.benchmarks import torch_operators


def test_each_operator_is_timed_on_both_sides():
    pytest.importorskip("torch")
    assert len(torch_operators.microseconds(calls=1)["x + y"]) == 2
