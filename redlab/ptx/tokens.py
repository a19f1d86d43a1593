"""Split PTX text into tokens, and walk over them."""

import re
from collections.abc import Iterator

from redlab.errors import PtxError
from redlab.ptx.syntax import PtxLocation, malformed

END = "the end of the text"

FLAGS = re.VERBOSE | re.DOTALL | re.ASCII

# What may lie between two tokens. The debug sections have a reader of their own.
GAP = r"""
    [ \t\n\f\v\xa0]*+ (?:
      (?: //[^\n]* | /\*.*?\*/ | \#[^\n]*
        | \.section\b [^{};]{0,200} \{ (?: [^{}/]+ | //[^\n]* | /\*.*?\*/ | /(?!\*) )*+ \}
      ) [ \t\n\f\v\xa0]*+
    )*+"""
_TOKEN = r"""
    (?:[A-Za-z_$] | %[\w$]) [\w$]* (?:\.[\w$]+ (?:::\w+)*)*
  | \.\d+(?:[eE][-+]?\d+)?\b | \.\w+ (?:::\w+)*
  | \d+\.\d*(?:[eE][-+]?\d+)? | \d+[eE][-+]?\d+ | \d\w*
  | "(?:[^"\\\n]|\\.)*"
  | << | >> | && | \|\| | [<>=!]= | [-+*%~!@|&^,;?:=(){}\[\]<>] | /(?!\*)"""
_NEXT = re.compile(rf"{GAP} ({_TOKEN})?", FLAGS)
_ALL = re.compile(rf"(?: {GAP} (?:{_TOKEN}) )*+ {GAP}", FLAGS)
_PLAIN_REST = re.compile(r"(?: [\w \t,()\[\]]++ | \.\w )*+ ;", FLAGS)


class Tokens:
    """A cursor in PTX text. Tokens are cut only as they are needed, so that `matches` can skip them."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.line = 1  # of the next token; at the end of the text, of the last token
        self._text = text
        # Where the next token starts and ends in the text
        self._start = 0
        self._end = 0
        self._token = END
        self._advance()

    def _advance(self) -> None:
        match = _NEXT.match(self._text, self._end)
        assert match
        if match[1] is None:
            self._require_only_tokens()
            self._token = END
        else:
            start, self._end = match.span(1)
            self.line += self._text.count("\n", self._start, start)
            self._token = match[1]
            self._start = start

    def _jump(self, offset: int) -> None:
        """Move on to the first token after this offset."""
        self.line += self._text.count("\n", self._start, offset)
        self._start = offset
        self._end = offset
        self._advance()

    def _require_only_tokens(self) -> None:
        match = _ALL.match(self._text, self._end)
        assert match
        if stray := self._text[match.end() : match.end() + 1]:
            line = self._text.count("\n", 0, match.end()) + 1
            problem = "unclosed comment" if stray == "/" else f"unexpected character {stray!r}"
            raise malformed(PtxLocation(self.file, line), problem)

    def matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], int]]:
        """Take one match after another. Each comes with the line on which its first group starts."""
        if self._token is END:
            return
        text = self._text
        line = self.line
        offset = self._start
        counted = offset  # the line breaks up to here are in `line`
        while match := pattern.match(text, offset):
            start, offset = match.span(1)
            line += text.count("\n", counted, start)
            counted = start
            yield match, line
        if offset > self._start:
            self._jump(offset)

    @property
    def position(self) -> PtxLocation:
        return PtxLocation(self.file, self.line)

    def peek(self) -> str:
        return self._token

    def peek_second(self) -> str:
        match = _NEXT.match(self._text, self._end)
        return match[1] if match and match[1] else END

    def take(self) -> str:
        token = self._token
        if token is END:
            raise self.error("the text ends in the middle of a statement or function")
        self._advance()
        return token

    def accept(self, token: str) -> bool:
        if self._token != token:
            return False
        self._advance()
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.expected(repr(token))

    def at_name(self) -> bool:
        return is_name(self._token)

    def name(self) -> str:
        if not self.at_name():
            raise self.expected("a name")
        return self.take()

    def skip_line(self) -> None:
        line = self.line
        while self.line == line and self.peek() is not END:
            self._advance()

    def skip_past(self, token: str) -> None:
        if token == ";" and self._token is not END:
            if rest := _PLAIN_REST.match(self._text, self._start):
                self._jump(rest.end())
                return
        while self.take() != token:
            pass

    def skip_parentheses(self) -> None:
        self.expect("(")
        depth = 1
        while depth:
            depth += {"(": 1, ")": -1}.get(self.take(), 0)

    def expected(self, what: str) -> PtxError:
        found = self.peek()
        shown = f"{END} (is it truncated?)" if found is END else repr(found[:40])
        return self.error(f"expected {what}, found {shown}")

    def error(self, problem: str) -> PtxError:
        """An error at the current line, for the caller to raise.

        If a stray character lies anywhere ahead, this raises an error for that instead, since the
        text may not be PTX at all.
        """
        self._require_only_tokens()
        return malformed(self.position, problem)


def is_name(token: str) -> bool:
    return token not in (END, "%") and (token[0].isalpha() or token[0] in "_$%")
