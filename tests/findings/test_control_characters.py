import numpy as np
import pytest

import redlab
from tests.support import kernel_text


def test_an_error_message_escapes_control_characters():
    with pytest.raises(redlab.RedlabError) as raised:
        redlab.load_ptx("missing\x1b[2J.ptx")
    assert r"missing\x1b[2J.ptx" in str(raised.value)


def test_counters_by_line_escape_control_characters(tmp_path):
    path = tmp_path / "a\x1b.ptx"
    path.write_text(kernel_text("mov.u32 %r1, 1; // \x1b[2J"))
    kernel = redlab.load_ptx(path)
    arrays = [np.zeros(1)] * len(kernel.module.functions[kernel.entry].parameters)
    table = redlab.check(kernel, 1, 1, arrays).counters.by_line()
    assert table.file[0].endswith(r"a\x1b.ptx") and r"// \x1b[2J" in "".join(table.source)
