import codecs

import numpy as np
import pytest

import redlab
from redlab._support.bundle import COMPILER_OUTPUT
from redlab.ptx.names import readable_name
from tests.support import PROLOGUE, kernel_text, run

BODY_LINE = PROLOGUE.count("\n") + 1


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("add.u32 %r1, %r99, 1;", "%r99 is not declared"),
        ("bra nowhere;", "nowhere is not declared"),
        ("add.u32 %r1, %r1;", "takes 3 operands, not 2"),
        ("add.u32 %r1 %r1, 1;", "expected ',' or ';'"),
        ("mov.u32 5, %r1;", "must write to a register"),
        ("ld.global.u32 %r1, %a;", "needs an address in brackets"),
        ("mov.u32 %r1, 1/0;", "division by zero"),
        ("mov.u32 %r1, `;", "unexpected character"),
        ("/* never closed", "unclosed comment"),
        ("{" * 100 + "}" * 100, "nested deeper than the limit"),
        ("mov.u32 %r1, " + "(" * 5000 + "1" + ")" * 5000 + ";", "nested deeper than the limit"),
        (".local .b8 huge[99999999999];", "larger than the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_malformed_ptx_names_its_line(body, problem):
    with pytest.raises(redlab.RedlabError, match=f"line {BODY_LINE}: .*{problem}"):
        run(body)


def test_every_truncation_is_refused():
    text = kernel_text("st.global.u32 [%at], %t;")
    for end in range(text.index("{") + 1, text.rindex("}"), 7):
        with pytest.raises(redlab.RedlabError, match=r"line \d+"):
            redlab.load_ptx(text[:end])


def test_names_are_scoped_and_initialisers_and_expressions_are_evaluated():
    outside = ".const .u32 table[2][3] = {{1, 2}, {0x10, 010, 0b11}}; .global .u64 to = generic(table)+12;"
    body = """{ .reg .u32 x; L: mov.u32 x, (2 + 3) * 4 - ~0; st.global.u32 [%c], x; }
        { .reg .u32 x; L: ld.global.u64 %rd1, [to]; ld.u32 x, [%rd1+4]; st.global.u32 [%c+4], x; }"""
    report, _, c = run(body, 1, outside=outside)
    assert (report.verdict, c[:2].tolist()) == ("clean", [21, 8])


def test_an_unknown_or_ambiguous_entry_lists_the_entries():
    for entry in (None, "nope"):
        with pytest.raises(redlab.RedlabError, match=r"choose one of:\s+add_i32\s+minsi_i32"):
            redlab.load_ptx(COMPILER_OUTPUT / "mlir" / "output" / "subgroup_unaided.ptx", entry)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("latin-1"),
        lambda text: text.encode() + b"\0",
    ],
)
def test_a_file_keeps_its_lines_and_text_in_any_usual_encoding(tmp_path, save):
    path = tmp_path / "déjà vu.ptx"
    path.write_bytes(save(kernel_text("st.global.u32 [%a], %t; // café")))
    (finding,) = redlab.check(redlab.load_ptx(path), 1, 2, (np.zeros(1, np.int32),) * 2).findings
    assert (finding.sites[0].line, finding.sites[0].source[-4:]) == (BODY_LINE, "café")


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_Z3sumPf", "sum"),
        ("_ZN2ns3sumIfEEvPT_", "ns::sum"),
        ("_ZZ3sumPfE4tile", "tile"),
        ("plain", "plain"),
    ],
)
def test_a_readable_name_has_no_argument_types_or_template_arguments(symbol, name):
    assert readable_name(symbol) == name
