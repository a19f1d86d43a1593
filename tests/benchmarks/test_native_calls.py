from tests.benchmarks import native_calls


def test_the_timed_program_is_clean_and_times_calls_and_launches():
    times = native_calls.microseconds(repeats=5)
    assert any("launch" in name for name in times) and any("cudaMemcpy" in name for name in times)
