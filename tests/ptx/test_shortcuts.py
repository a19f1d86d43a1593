"""The shortcuts must read text exactly as the full grammar does, and must be taken."""

import random
import re

import pytest

from redlab import ptx
from redlab._support.bundle import COMPILER_OUTPUT
from redlab.errors import PtxError
from redlab.ptx import shortcuts, tokens
from tests.support import kernel_text

NEVER = re.compile("(?!)")
EVERY_FORM = kernel_text(
    """
    .loc 1 2 3
    .loc 1 4 5, function_name $L__a, inlined_at 1 2 3
    @!%p1 ld.global.v2.u32 {%r1, _}, [ %a + -8 ];  // a comment
    { .param .b64 q;
      st.param.b64 [q+0], 0x1FU;
      kind: .callprototype ()_ (.param .b64 _);
      call.uni %a,
        (q, 0f3F800000), kind; }
    add.s32 %r1, %tid.x, -10; bar.sync 0; ret;
    """,
    '.file 1 "a.cu"\n.global .s32 table[] = {1, -2, 0x3};',
)
INSERTS = [*';,{}()[]+-!@.:|0 \n_"#`U', "/*", "//", "/*\n*/", "WARP_SZ", "1.5", "::", ".x", "call"]


def outcome(text):
    try:
        return repr(ptx.parse(text))
    except PtxError as error:
        return str(error)


def damaged(count):
    generator = random.Random(0)
    for _ in range(count):
        at = generator.randrange(len(EVERY_FORM))
        yield EVERY_FORM[:at]
        yield EVERY_FORM[:at] + EVERY_FORM[at + 1 :]
        yield EVERY_FORM[:at] + generator.choice(INSERTS) + EVERY_FORM[at:]


@pytest.mark.parametrize(
    "texts",
    [[EVERY_FORM, *damaged(400)], [path.read_text() for path in COMPILER_OUTPUT.rglob("*.ptx")]],
    ids=["damaged", "compiled"],
)
def test_shortcuts_give_the_modules_and_the_errors_of_the_full_grammar(texts, monkeypatch):
    quick = list(map(outcome, texts))
    assert quick[0].startswith("Module(")
    monkeypatch.setattr(shortcuts, "STATEMENT", NEVER)
    monkeypatch.setattr(shortcuts, "_NUMBERS", NEVER)
    monkeypatch.setattr(tokens, "_PLAIN_REST", NEVER)
    for text, expected in zip(texts, quick, strict=True):
        assert outcome(text) == expected, text


def test_usual_statements_and_tables_are_not_cut_into_tokens(monkeypatch):
    cut = []
    advance = tokens.Tokens._advance
    monkeypatch.setattr(tokens.Tokens, "_advance", lambda self: cut.append(advance(self)))

    def tokens_cut(size):
        cut.clear()
        body = ".loc 1 2 3\n.param .b64 q;\n@%p1 st.v2.u32 [%a+4], {%r1, %r2};\n" * size
        ptx.parse(kernel_text(body, f".global .b8 t[] = {{{'1, ' * size}2}};"))
        return len(cut)

    assert tokens_cut(100) == tokens_cut(1)


def test_a_stray_character_is_named_before_an_earlier_error():
    with pytest.raises(PtxError, match="line 3: unexpected character '`'"):
        ptx.parse("nonsense\n\n`")
