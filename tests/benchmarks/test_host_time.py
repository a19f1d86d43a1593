from tests.benchmarks import host_time


def test_the_benchmark_runs_each_kind_of_call(monkeypatch):
    monkeypatch.setattr(host_time, "_ROUNDS", 1)
    times = host_time.microseconds()
    assert host_time.PLAIN in times and len(times) == 5
    assert all(0 < spent < float("inf") for spent in times.values())
