"""A code cell as HTML, highlighted in its language, with an anchor at each line."""

import re
from typing import Any

from markupsafe import Markup
from pygments import formatters, highlight, lexers, token
from pygments.lexer import Lexer, RegexLexer

_FORTRAN = re.compile(r"(?im)^\s*[!c*]\$omp\b|^\s*end\s+(program|subroutine|function|module)\b")


class _MlirLexer(RegexLexer):
    """Pygments has none for MLIR."""

    tokens = {
        "root": [
            (r"//.*", token.Comment),
            (r'"(\\.|[^"\\\n])*"', token.String),
            (r"@[\w$.]+", token.Name.Function),
            (r"[%^#!][\w$.]+", token.Name),
            (r"[a-z_]\w*(\.\w+)+|(module|return)\b", token.Keyword),
            (r"\w+|\s+|.", token.Text),
        ]
    }


def line_anchor(number: int | str, line: int | str) -> str:
    """The id of a line in the cell that has this execution count."""
    return f"In-{number}-line-{line}"


def source_html(cell: Any) -> Markup:
    """The cell's lines, numbered as tracebacks and findings number them."""
    source = re.sub(r"\A\s*\n", "", cell.source).rstrip()  # IPython skips leading blank lines
    first, _, body = source.partition("\n")
    magic = re.match(r"%%(cuda|mlir|openmp|ptx)\b", first)
    if magic:
        lines = [Markup('<span class="cp">{}</span>').format(first)]
        lines += _highlighted(body, _lexer_for(magic[1], body))
    else:
        lines = _highlighted(source, lexers.get_lexer_by_name("ipython3"))
    number = cell.get("execution_count")
    rows = []
    for index, (text, html) in enumerate(zip(source.split("\n"), lines, strict=False), start=1):
        anchor = Markup(' id="{}"').format(line_anchor(number, index)) if number else ""
        # A line that wraps on a phone goes on under its own start.
        indent = len(text) - len(text.lstrip(" "))
        look = Markup(' style="--indent:{}ch"').format(indent) if indent else ""
        rows.append(Markup('<span class="line"{}{}>{}\n</span>').format(anchor, look, html))
    return Markup('<div class="source highlight" data-cell="In [{}]"><pre>{}</pre></div>').format(
        number or " ", Markup().join(rows)
    )


def _lexer_for(magic: str, body: str) -> Lexer:
    if magic == "mlir":
        return _MlirLexer()
    if magic == "openmp":
        return lexers.get_lexer_by_name("fortran" if _FORTRAN.search(body) else "cpp")
    return lexers.get_lexer_by_name(magic)


def _highlighted(text: str, lexer: Lexer) -> list[Markup]:
    lexer.stripnl = False
    html = highlight(text, lexer, formatters.HtmlFormatter(nowrap=True))
    return list(map(Markup, html.split("\n")))
