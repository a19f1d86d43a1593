import math

import numpy as np
import pytest
from numba import cuda
from numba.cuda import dispatcher
from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32

import redlab

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")


@cuda.jit
def copy(source, target):
    i = cuda.grid(1)
    if i < target.size:
        target[i] = source[i]


def test_host_code_runs_unchanged(capsys):
    with redlab.checking() as reports:

        @cuda.jit("void(float32[:], float32)")
        def scale(x, factor):
            staged = cuda.shared.array(0, np.float32)
            staged[cuda.threadIdx.x] = x[cuda.grid(1)] * factor
            x[cuda.grid(1)] = staged[cuda.threadIdx.x]
            if cuda.grid(1) == 0:
                print("scaled by", factor)

        stream = cuda.stream()
        pinned = cuda.pinned_array(64, np.float32)
        pinned[:] = 1
        x = cuda.to_device(pinned, stream=stream)
        start = cuda.event()
        end = cuda.event()
        start.record(stream)
        scale[2, 32, stream, 128](x, 3)
        end.record(stream)
        y = cuda.device_array_like(x)
        copy.forall(64)(x, y)
        cuda.synchronize()
        assert cuda.reduce(lambda a, b: a + b)(y) == 192
        assert cuda.is_available() and cuda.get_current_device().WARP_SIZE == 32
        assert math.isnan(start.elapsed_time(end))
    assert len(reports) >= 3 and {report.verdict for report in reports} == {"clean"}
    assert capsys.readouterr().out == "scaled by 3.000000\n"


def test_device_arrays_stay_uninitialized_until_written():
    with redlab.checking() as reports:
        fresh = cuda.device_array(8)
        moved = cuda.device_array(8)
        out = np.zeros(8)
        copy[1, 8](np.ones(4), fresh[:4])
        moved.copy_to_device(fresh)
        copy[1, 8](moved, out[:4])
        copy[1, 8](moved, out)
    assert [report.kinds for report in reports] == [[], [], ["uninitialized"]]
    assert "source[4]" in reports[2].findings[0].message


def test_the_generator_gives_uniform_numbers():
    @cuda.jit
    def draw(states, out):
        out[cuda.grid(1)] = xoroshiro128p_uniform_float32(states, cuda.grid(1))

    out = np.zeros(512, np.float32)
    with redlab.checking() as reports:
        draw[2, 256](create_xoroshiro128p_states(512, seed=1), out)
    reports[0].require_clean()
    assert 0.45 < out.mean() < 0.55 and len(set(out)) > 500


def test_debug_exceptions_are_raised_and_reported():
    @cuda.jit(debug=True, opt=False)
    def picky(x):
        if x[cuda.threadIdx.x] < 0:
            raise ValueError("negative")

    with (
        redlab.checking() as reports,
        pytest.raises(ValueError, match=r"tid=\[0, 0, 1\].*negative"),
    ):
        picky[1, 2](np.array([1, -1]))
    assert reports[0].findings[0].sites[0].source == 'raise ValueError("negative")'


def test_everything_is_restored_even_after_an_error():
    def state():
        return cuda.is_available(), dict(vars(dispatcher._Kernel)), dispatcher.get_current_device

    before = state()
    with pytest.raises(redlab.RedlabError), redlab.checking(), redlab.checking(seed=1):
        copy[1, 2048](np.ones(1), np.ones(1))
    assert state() == before


TESTS = """
import numpy as np
from numba import cuda

@cuda.jit("void(float64[:])")
def count(x):
    x[0] += 1

def test_alone():
    count[1, 1](np.zeros(1))

def test_racing():
    count[2, 1](np.zeros(1))
"""


@pytest.mark.parametrize(("flag", "failed"), [("--redlab", 1), ("--redlab=warn", 0)])
def test_the_pytest_plugin_fails_or_warns_of_a_race(
    pytester, monkeypatch, engine_cache, flag, failed
):
    monkeypatch.setenv("REDLAB_CACHE_DIR", engine_cache)  # pytester moves the home folder
    result = pytester.runpytest_subprocess(flag, pytester.makepyfile(TESTS))
    result.assert_outcomes(passed=2 - failed, failed=failed)
    result.stdout.fnmatch_lines(["*error[[]race[]]*"])


OPTIONS = """
from redlab.runtime import sessions

def test_options(request):
    options = sessions.options_for(sessions.covering())
    assert (options.strict, options.schedules) == (True, 3)

def test_no_fixture_of_ours(initialize_from_pytest_config):
    pass
"""


def test_pytest_plugin_passes_options_and_adds_no_fixture(pytester):
    flags = "--redlab", "--redlab-strict", "--redlab-schedules=3"
    result = pytester.runpytest_subprocess(*flags, pytester.makepyfile(OPTIONS))
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["*fixture 'initialize_from_pytest_config' not found"])


def test_a_scalar_of_the_wrong_type_is_a_type_error_as_on_a_gpu():
    with redlab.checking() as reports:
        kernel = cuda.jit("void(int32)")(lambda n: None)
        with pytest.raises(TypeError, match="n must be int32, not complex"):
            kernel[1, 1](2j)
    assert not reports
