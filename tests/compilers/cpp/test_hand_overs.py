"""Warp-specialised and clustered kernels in `cuda::ptx` are clean and right, but for their bugs."""

from pathlib import Path

import numpy as np
import pytest

import redlab

SOURCE = Path(__file__).parents[2] / "data" / "cuda" / "hand_overs.cu"
X = np.random.default_rng(0).integers(1, 99, (8, 64), np.int32)

# The kind of the first finding, some of its words, and some of the lines that it shows
BUGS = {
    "ring": ("race", "may begin at once", ["sum += stages", "cp_async_bulk"]),
    "tracked": ("hang", "lacks 32 of 32 arrivals", ["wait(&full, 0)"]),
    "all_to_all": ("hang", "1,024 bytes", ["wait(&full, 0)", "expect(&full, bug"]),
    "split": ("race", "wait for its bulk group", ["cp_reduce_async_bulk", "row[t] ="]),
    "last_block": ("race", "without .read", ["cp_async_bulk(", "out[i] ="]),
    "multicast": ("race", "in the block of rank", ["multicast::cluster"]),
}


def launch(entry, bug, **options):
    kernel = redlab.compile_cuda(SOURCE, entry)
    out = np.zeros(1024, np.int32)
    return redlab.check(kernel, 4, 96, (X, out, bug), **options), out


@pytest.mark.parametrize("entry", BUGS)
def test_a_kernel_without_its_bug_is_clean_and_right(entry):
    for options in ({"schedules": 4}, {"seed": 7}):
        report, out = launch(entry, False, **options)
        assert (report.verdict, list(report.findings)) == ("clean", [])
        assert list(out[:256]) == 4 * list(X.sum(axis=0))


@pytest.mark.parametrize("entry", BUGS)
def test_a_kernel_with_its_bug_is_caught_at_the_lines_involved(entry):
    kind, words, lines = BUGS[entry]
    finding = launch(entry, True)[0].findings[0]
    assert (finding.kind, finding.severity) == (kind, "error")
    assert words in str(finding)
    for line in lines:
        assert any(line in site.source for site in finding.sites), str(finding)
