"""The rarer syntax of the ISA. The assembler vouches for each kernel before it runs."""

import numpy as np
import pytest

import redlab
from redlab.errors import PtxError
from tests.support import found

ONE = 0x3F800000
HALF = 0x3F000000
TABLES = """.global .u32 table[4] = {6, 7, 8, 9}; .const .u16 rows[2][2] = {{1, 2}, {3, 4}};
    .func (.reg .b32 o) second(.reg .v2 .u32 w) { mov.u32 o, w.y; ret; }
    .func (.reg .v2 .u32 o) twice(.reg .u32 w) { mov.v2.u32 o, {w, w}; ret; }
    .func (.reg .f32 o) same(.reg .f32 w) { mov.f32 o, w; ret; }"""


def check(body, outside=""):
    """Returns the report, and what the body left in `r`."""
    text = f""".version 8.8
        .target sm_100
        .address_size 64
        {TABLES} {outside}
        .visible .entry k(.param .u64 p) .maxntid WARP_SZ {{
          .reg .b32 r, s, t, u; .reg .b64 a; .reg .v2 .u32 v; .reg .pred q;
          {body}
          ld.param.u64 a, [p]; st.u32 [a], r;
        }}"""
    x = np.zeros(1, np.uint32)
    report = redlab.check(redlab.load_ptx(text, "k"), 1, 1, (x,))
    return report, int(x[0])


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("~0 >> 33", 0x7FFFFFFF),
        ("-1 >> 33", -1),
        ("-1U >> 33", 0x7FFFFFFF),
        ("-8 >> 1U", -4),
        ("0xFFFFFFFFFFFFFFFF >> 60", 15),
        ("(.s64)~0 >> 33", -1),
        ("(.u64)-1 >> 60", 15),
        ("-7 / 2", -3),
        ("-8 / 2U >> 60", 7),
        ("7 % 4", 3),
        ("-7 % 4", 1),
        ("-1 < 0", 1),
        ("-1 < 0U", 0),
        ("(-1 | 0U) > 0", 1),
        ("-1 == 0xFFFFFFFFFFFFFFFF", 1),
        ("(2 >= 2) + (2 <= 1) + (1 != 1)", 1),
        ("!5 + !0", 1),
        ("2 && 0 || 3", 1),
        ("1 | 2 ^ 3 & 2 == 2", 3),
        ("1 + 2 << 1 + 1", 12),
        ("10 - 4 - 3", 3),
        ("(1 < 2) ? 3 : 4", 3),
        ("0 ? 1 : 0 ? 2 : 3", 3),
        ("1.5 > 0.5", 1),
        ("WARP_SZ * 2", 64),
        ("-WARP_SZ", -32),
        ("0x100000005", 5),
    ],
)
def test_an_integer_constant_has_the_value_that_the_isa_gives_it(expression, wanted):
    report, value = check(f"mov.u32 r, {expression};")
    assert (report.verdict, value) == ("clean", wanted % 2**32)


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("mov.f32 r, .5;", HALF),
        ("mov.f32 r, .05e1;", HALF),
        ("mov.f32 r, 1.0 / 2.0;", HALF),
        ("mov.f32 r, -(0d3FF0000000000000 - 2.0 * 1e0);", ONE),
        ("min.f32 r, 3.0, 2.0, 1.0;", ONE),
        ("selp.u32 r, 5, 6, 2;", 5),
        ("mov.pred q, 2; selp.u32 r, 5, 6, !q;", 6),
        ("mov.u32 s, 1; ld.global.u32 r, table[s];", 7),
        ("mov.u32 s, -1; ld.u32 r, table[s + 4];", 9),
        ("mov.u64 a, 2; ld.const.u16 r, rows[a];", 3),
        (".shared .u32 x[4]; mov.u32 s, 3; st.u32 x[s], 5; ld.shared.u32 r, x[1 + 2];", 5),
        ("mov.u32 s, 2; mov.u64 a, table[s]; ld.global.u32 r, [a + -4];", 7),
        ("ld.global.u32 r, [table + 1 << 3];", 8),
        ("mov.u64 a, table; ld.global.u32 r, [a].unified;", 6),
        ("mov.u32 v.r, 5; mov.u32 r, v.x;", 5),
        ("mov.v2.u32 v, {8, 9}; mov.u32 r, v .g;", 9),
        (".reg .v4 .u32 w<2>; ld.global.v2.u32 v, [table]; mov.u32 w1.a, v.y; mov.u32 r, w1.w;", 7),
        ("mov.v4.u32 {r, s, t, u}, %ntid; add.u32 r, r, u;", 1),
        ("mov.u32 r, %nctaid.b;", 1),
        ("mov.v2.u32 v, {8, 9}; call (r), second, (v);", 9),
        ("call (v), twice, (2 + 2); add.u32 r, v.x, v.y;", 8),
        ("call (r), same, (0.5);", HALF),
        (".local .u32 x<3>; st.u32 [x2], 4; ld.local.u32 r, [x2];", 4),
        (".align 8 .local .u32 x[WARP_SZ]; st.u64 [x + 120], 4; ld.u32 r, x[30];", 4),
        (".reg .u32 x<2>; mov.u32 x01, 3; mov.u32 r, x1;", 3),
        (".extern .func later(); mov.u32 r, 1;", 1),
    ],
)
def test_rare_operands_and_declarations_run(body, wanted):
    report, value = check(body)
    assert (report.verdict, value) == ("clean", wanted)


@pytest.mark.parametrize(
    ("outside", "body"),
    [
        (".func (.reg .f32 o) other(.reg .f32 w); .alias other, same;", "call (r), other, (1.0);"),
        (".global .u32 x<2>;", "ld.u32 r, [x1]; add.f32 r, r, 1.0;"),
        (".global .align 131072 .f32 x[] = {.25 * 4.0};", "ld.f32 r, [x];"),
        (".global .attribute(.unified(19, 95)) .f32 x = 1.0;", "mov.f32 r, 1.0;"),
        (".func .attribute(.unified(1, 2)) f() { ret; }", "mov.f32 r, 1.0;"),
        (".global .texref x = { width = 4, filter_mode = nearest };", "mov.f32 r, 1.0;"),
        ("\n.section .debug_x { /* } */ .b8 1 // }\n }", "mov.f32 r, 1.0;"),
    ],
)
def test_rare_statements_outside_a_function_are_accepted(outside, body):
    report, value = check(body, outside)
    assert (report.verdict, value) == ("clean", ONE)


@pytest.mark.parametrize(
    ("outside", "body"),
    [
        ("", "mov.u32 s, 1; fma.rn.oob.f16x2 r, s, s, s;"),
        (".func f(.param .b8 rest[]) { ret; }", "{ .param .b8 x[4]; call f, (x); }"),
    ],
)
def test_valid_ptx_that_the_engine_lacks_is_unsupported(outside, body):
    assert found(check(body, outside)[0]) == [("unsupported", "warning")]


def test_the_decoder_blames_itself_for_what_the_assembler_accepted(monkeypatch):
    monkeypatch.setattr("redlab.runtime.launch_limits.require_valid", lambda *_: True)
    (finding,) = check("add.u32 r, 1;")[0].findings
    assert finding.message == "the checker cannot run this form of add.u32"


def test_a_parse_error_comes_with_the_assemblers_opinion():
    with pytest.raises(PtxError, match="expected an integer\n.*assembler refuses it: .*mismatch"):
        check("mov.f32 r, 1.0 + 1;")
    with pytest.raises(PtxError, match="nested deeper.*\n.*the limit is redlab's own"):
        check("{" * 70 + "ret;" + "}" * 70)
