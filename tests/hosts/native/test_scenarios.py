"""The runtime's and the driver's functions, as whole programs use them. See scenarios.py."""

import pytest

from redlab.hosts.native import stream_callbacks
from tests.hosts.native.scenarios import each_scenario, require_as_marked, run


@each_scenario("memory.cu")
def test_memory(name):
    require_as_marked("memory.cu", name)


@each_scenario("streams.cu")
def test_streams_and_launches(name):
    require_as_marked("streams.cu", name)


@each_scenario("graphs.cu")
def test_graphs(name):
    require_as_marked("graphs.cu", name)


@each_scenario("driver.cu")
def test_driver(name):
    require_as_marked("driver.cu", name)


@each_scenario("tensor_maps.cu")
def test_tensor_maps(name):
    require_as_marked("tensor_maps.cu", name)


@each_scenario("thrust.cu")
def test_thrust(name):
    require_as_marked("thrust.cu", name)


def test_a_kernels_output_comes_where_a_gpu_would_put_it():
    _, output = run("streams.cu", "kernels_print_at_the_next_wait")
    assert output.splitlines() == ["before", "meanwhile", "kernel 1", "after", "kernel 2"]


def test_a_crash_is_placed_and_keeps_the_findings():
    ending, _ = run("memory.cu", "the_host_reads_device_memory")
    assert ending.failure.startswith("it got SIGSEGV at memory.cu:")
    assert ending.reports[-1].kinds == ["out-of-bounds"]


@pytest.mark.parametrize("name", ["a_second_free", "a_kernel_goes_past_managed_memory"])
def test_findings_can_be_ignored_by_kind(name):
    ending, _ = run("memory.cu", name, ignore="out-of-bounds")
    assert {report.verdict for report in ending.reports} == {"clean"}
    assert any(report.ignored for report in ending.reports)


def test_the_host_is_seen_not_to_wait_for_a_callback(monkeypatch):
    monkeypatch.setattr(stream_callbacks, "_DELAY_SECONDS", 60)  # however busy this machine is
    require_as_marked("callbacks.cu", "the_host_does_not_wait_for_its_callback")


def test_a_callback_that_holds_its_stream_back_ends_the_check(monkeypatch):
    monkeypatch.setattr(stream_callbacks, "_PATIENCE_SECONDS", 0.1)
    require_as_marked("callbacks.cu", "a_callback_waits_for_more_work_to_be_queued")
