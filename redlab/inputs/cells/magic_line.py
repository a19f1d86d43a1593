"""Read the line that opens a cell: a variable's name, the magic's options, and a compiler's."""

import argparse
import keyword
import re
import shlex
from collections.abc import Sequence

from IPython.core.error import UsageError

from redlab.errors import RedlabError

# The options of the C and Fortran compilers whose value may be the next word
_TAKES_VALUE = re.compile(
    r"-(?:[DIJUx]|X\w+|mllvm|module-dir|isystem|iquote|idirafter|ccbin|arch|gencode|std"
    r"|-?(?:include|maxrregcount)"
    r"|-(?:(?:un)?define-macro|include-path|(?:pre|system)-include|compiler-(?:bindir|options)"
    r"|gpu-architecture|generate-code|std))"
)


def parse_line(parser: argparse.ArgumentParser, line: str) -> argparse.Namespace:
    """The options that `parser` knows, with `name`, and under `flags` those for the compiler."""
    parser.allow_abbrev = False  # a compiler's option may start like one of ours
    try:
        # The name's place is filled, or argparse would put the FILE of `-include FILE` there.
        given, others = parser.parse_known_args(["", *_with_whole_entries(shlex.split(line))])
    except (ValueError, UsageError) as error:
        # IPython only prints a UsageError, so a batch could not say why its notebook failed.
        raise RedlabError(f"cannot read the options of %%{parser.prog}: {error}") from None
    given.flags = []
    for previous, word in zip(["", *others], others, strict=False):
        if word.startswith("-") or _TAKES_VALUE.fullmatch(previous):
            given.flags.append("-include" if word == "--include" else word)
        elif given.name or not word.isidentifier() or keyword.iskeyword(word):
            raise RedlabError(_stray_word_text(word, given.name))
        else:
            given.name = word
    return given


def _with_whole_entries(words: Sequence[str]) -> list[str]:
    """Join an entry that was written without quotes, as in `--entry sum<float, 256>`."""
    joined: list[str] = []
    for word in words:
        is_in_entry = joined[-2:-1] == ["--entry"] or "".join(joined[-1:]).startswith("--entry=")
        if is_in_entry and _has_open_bracket(joined[-1]):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def _has_open_bracket(text: str) -> bool:
    return text.count("<") > text.count(">") or text.count("(") > text.count(")")


def _stray_word_text(word: str, name: str) -> str:
    problem = f"would be a second name, after {name!r}" if name else "cannot name a variable"
    return (
        f"{word!r} {problem}. Choose a kernel with --entry, and join a compiler's option to its"
        " value, as in -std=c++20"
    )
