from tests.benchmarks import host_time


def test_each_timed_call_goes_through_numba_as_far_as_the_driver(monkeypatch):
    """A call that stopped short of the driver, or ran in the checker, would time something else."""
    launches = []
    stubbed_driver = host_time.stubbed_driver
    counting_driver = stubbed_driver(lambda *arguments: launches.append(arguments))
    monkeypatch.setattr(host_time, "stubbed_driver", lambda _: counting_driver)
    monkeypatch.setattr(host_time, "_ROUNDS", 1)
    monkeypatch.setattr(host_time, "_CALLS", 2)
    kinds_of_call = host_time.microseconds()
    assert host_time.PLAIN in kinds_of_call
    assert len(launches) == 2 * len(kinds_of_call)
