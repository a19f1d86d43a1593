"""Accesses to pinned memory that NumPy does not report are found by protecting its pages."""

import numpy as np
import pytest
from numba import cuda

import redlab

LARGE = 4096  # elements, which cover whole pages wherever they start


def assigned(host):
    plain = np.zeros(host.size)
    plain[...] = host
    return plain


def through_the_buffer(host):
    return np.frombuffer(bytes(memoryview(host)))


def download(host, read, waits):
    """The findings, what `read` got during or after the copy, and what the array holds in the end."""
    with redlab.checking() as reports:
        stream = cuda.stream()
        array = host()
        with cuda.pinned(*[array] * (type(array) is np.ndarray)):
            cuda.to_device(np.ones(array.size)).copy_to_host(array, stream=stream)
            if waits:
                stream.synchronize()
            seen = read(array)
            stream.synchronize()
        final = np.array(array)
    return [finding for report in reports for finding in report.findings], seen, final


HOSTS = {
    "small": lambda: cuda.pinned_array(8),
    "large": lambda: cuda.pinned_array(LARGE),
    "registered": lambda: np.zeros(LARGE),
}


@pytest.mark.parametrize("read", [np.array, assigned, through_the_buffer])
@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_a_read_races_only_before_the_wait(host, read):
    (finding,), _, final = download(host, read, waits=False)
    assert (finding.severity, finding.kind) == ("error", "race")
    assert {site.file for site in finding.sites} == {__file__}
    assert (final == 1).all()

    findings, seen, _ = download(host, read, waits=True)
    assert not findings
    assert (seen == 1).all()


def test_an_early_read_of_a_shared_page_gets_no_right_value():
    _, seen, final = download(lambda: np.zeros(8), np.array, waits=False)
    assert not (seen == 1).any()
    assert (final == 1).all()


def test_an_upload_may_be_read_while_it_is_pending():
    with redlab.checking() as reports:
        stream = cuda.stream()
        host = cuda.pinned_array(LARGE)
        host[:] = 2
        cuda.to_device(host, stream=stream)
        assert np.array(host).sum() == 2 * LARGE
        stream.synchronize()
    assert not any(report.findings for report in reports)
