"""Formats of plain numbers are printed a run at a time, and just as they would be one by one."""

from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from redlab.lockstep.engine import codes
from redlab.lockstep.explain import printing

CONVERSIONS = ["%d", "%5hhd", "%-7hu", "%08lx", "%+.3llo", "%u", "%#X", "%.2f", "%10e", "%g", "%c"]
WORDS = [b" ", b"%%", b"\n", b"(.*)\\", "é".encode(), b"\xff", b"%y"]
formats = st.lists(st.sampled_from([*map(str.encode, CONVERSIONS), *WORDS]), max_size=5)


@st.composite
def logs(draw):
    log = b""
    for parts in draw(st.lists(formats, max_size=3)):
        for _ in range(draw(st.integers(1, 3))):
            log += bytes([codes.PRINTED_FORMAT]) + b"".join(parts) + b"\0"
            for _ in range(sum(part not in WORDS for part in parts)):
                log += bytes([codes.PRINTED_NUMBER]) + draw(st.binary(min_size=8, max_size=8))
    return log[: len(log) - draw(st.sampled_from([0, 0, 1, 9]))]  # as when memory runs out


@given(logs())
def test_printing_a_run_at_once_gives_the_same_text_as_call_by_call(log):
    text = printing.printed_text(log)
    with mock.patch.object(printing, "_plain", return_value=None):
        assert printing.printed_text(log) == text


def test_each_call_of_a_run_is_printed():
    call = b"\0%d of %u%%\n\0\2" + b"\xff" * 8 + b"\2\7" + bytes(7)
    assert printing.printed_text(2 * call) == 2 * "-1 of 7%\n"
